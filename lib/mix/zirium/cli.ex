defmodule Mix.Zirium.CLI do
  @moduledoc false
  # What the Mix tasks share: arguments, the standard streams and the way to fail.

  alias Zirium.Document.AtomicFile
  alias Zirium.Pipeline.SourceReport

  # The VM's own answer to these is to stop with status 0.
  @signals [sigterm: 128 + 15, sigquit: 128 + 3]

  @doc "Runs a task's work. A mistake of the user's fails without a stack trace, and so does a signal."
  @spec run((() -> result)) :: result when result: var
  def run(work) do
    _ = :logger.add_primary_filter(__MODULE__, {&__MODULE__.divert/2, nil})
    on_signal(&System.halt/1, work)
  rescue
    error in [ArgumentError, Beaver.MLIR.Plugin.Error, Zirium.DialectRegistry.Error] ->
      Mix.raise(error.message)
  after
    :logger.remove_primary_filter(__MODULE__)
  end

  @doc "Prints what Zirium logs on standard error. The log would go into the task's output."
  @spec divert(:logger.log_event(), nil) :: :stop | :ignore
  def divert(%{meta: %{application: :zirium}, level: level, msg: {:string, text}}, nil) do
    IO.puts(:stderr, ["#{level}: ", text])
    :stop
  end

  def divert(_event, nil), do: :ignore

  @doc "Calls `stop` with an exit status if a signal asks the VM to end during `work`."
  @spec on_signal((pos_integer() -> term()), (() -> result)) :: result when result: var
  def on_signal(stop, work) do
    traps =
      for {signal, status} <- @signals do
        {:ok, id} = System.trap_signal(signal, fn -> with _ <- stop.(status), do: :ok end)
        {signal, id}
      end

    try do
      work.()
    after
      for {signal, id} <- traps do
        :ok = System.untrap_signal(signal, id)
        # Removing the last trap leaves the signal to the system, and no longer to the VM.
        :os.set_signal(signal, :handle)
      end
    end
  end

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

  @doc "Whether standard error is a terminal."
  @spec terminal?() :: boolean()
  def terminal? do
    System.get_env("TERM") != "dumb" and match?({:ok, _}, :io.columns(:standard_error))
  end

  @spec color?() :: boolean()
  def color?, do: System.get_env("NO_COLOR", "") == "" and terminal?()

  @doc "Prints MLIR's diagnostics on standard error, with their source lines."
  @spec report([Beaver.MLIR.Diagnostic.any_form()]) :: :ok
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
