defmodule Zirium.CLI do
  @moduledoc false
  # What the Mix tasks share: arguments, the standard streams and the way to fail.

  alias Zirium.{AtomicFile, SourceReport}

  @spec parse!([String.t()], String.t(), keyword(), keyword()) :: {keyword(), [String.t()]}
  def parse!(argv, task, switches, aliases \\ []) do
    OptionParser.parse!(argv, strict: switches, aliases: aliases)
  rescue
    error in OptionParser.ParseError -> usage!(task, error.message)
  end

  @spec usage!(String.t(), String.t()) :: no_return()
  def usage!(task, message), do: Mix.raise("#{message}\nSee: mix help #{task}")

  @doc "Ends the task with status 1, when the reasons have been printed."
  @spec fail() :: no_return()
  def fail, do: exit({:shutdown, 1})

  @doc "Compiles and configures the project, with Mix's messages kept off standard output."
  @spec prepare_project() :: :ok
  def prepare_project do
    leader = Process.group_leader()
    Process.group_leader(self(), Process.whereis(:standard_error))

    try do
      if Mix.Project.get(), do: Mix.Task.run("app.config")
      :ok
    after
      Process.group_leader(self(), leader)
    end
  end

  @doc "Runs a script, unless it has been run."
  @spec require!(Path.t()) :: :ok
  def require!(path) do
    if not File.regular?(path), do: Mix.raise("cannot --require #{path}: there is no such file")
    _modules = Code.require_file(path)
    :ok
  end

  @doc "The module of a name such as `MyApp.Dialect`, which must exist."
  @spec module!(String.t()) :: module()
  def module!(name) do
    module = if name =~ ~r/\A[A-Z][\w.]{0,240}\z/, do: Module.concat([name])
    if module && Code.ensure_loaded?(module), do: module, else: Mix.raise(no_module(name))
  end

  defp no_module(name) do
    app = Mix.Project.config()[:app]
    known = Enum.map((app && Application.spec(app, :modules)) || [], &inspect/1)
    "there is no module #{name}#{hint(name, known)}"
  end

  @doc "A question that names the nearest choice, if one is near."
  @spec hint(String.t(), [String.t()]) :: String.t()
  def hint(name, choices) do
    nearest = Enum.max_by(choices, &String.jaro_distance(&1, name), fn -> "" end)
    if String.jaro_distance(nearest, name) > 0.8, do: ". Did you mean #{nearest}?", else: ""
  end

  @doc "Whether standard error is a terminal."
  @spec terminal?() :: boolean()
  def terminal? do
    System.get_env("TERM") != "dumb" and match?({:ok, _}, :io.columns(:standard_error))
  end

  @spec color?() :: boolean()
  def color?, do: System.get_env("NO_COLOR", "") == "" and terminal?()

  @doc "Prints MLIR's diagnostics on standard error, with their source lines."
  @spec report([Beaver.MLIR.Diagnostic.t()]) :: :ok
  def report(diagnostics) do
    IO.write(:stderr, SourceReport.render(SourceReport.detach(diagnostics), color: color?()))
  end

  @doc "Writes a file atomically, or standard output for `\"-\"`."
  @spec write(Path.t(), binary()) :: :ok | {:error, Exception.t()}
  def write("-", bytes) do
    if String.valid?(bytes) and encoding() != :latin1,
      do: IO.write(bytes),
      else: as_bytes(fn -> IO.binwrite(bytes) end)

    :ok
  end

  def write(path, bytes), do: AtomicFile.write(path, bytes)

  @spec read_standard_input() :: binary()
  def read_standard_input, do: as_bytes(fn -> IO.iodata_to_binary(read_to_end()) end)

  @spec unwrap(:ok | {:ok, value} | {:error, Exception.t()}) :: value | :ok when value: var
  def unwrap(:ok), do: :ok
  def unwrap({:ok, value}), do: value
  def unwrap({:error, exception}), do: Mix.raise(Exception.message(exception))

  defp encoding, do: Keyword.get(:io.getopts(), :encoding, :unicode)

  # In Latin-1 each byte is a character, so the device lets anything through.
  defp as_bytes(work) do
    encoding = encoding()
    _ = :io.setopts(encoding: :latin1)
    result = work.()
    _ = :io.setopts(encoding: encoding)
    result
  end

  # `IO.binread/2` sends a prompt that the `StringIO` of Elixir 1.14 crashes on.
  defp read_to_end do
    case :io.request(:standard_io, {:get_chars, :latin1, [], 65_536}) do
      :eof -> []
      {:error, reason} -> Mix.raise("cannot read standard input: #{inspect(reason)}")
      piece -> [piece | read_to_end()]
    end
  end
end
