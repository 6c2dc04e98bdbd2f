defmodule Beaver.MLIR.ODS.TableGen do
  @moduledoc false
  # The records of a `.td` file, as `llvm-tblgen --dump-json` gives them.

  alias Zirium.Runtime.Toolchain

  @typedoc "A record's fields by name. A field that refers to a record holds a `t:ref/0`."
  @type entry :: %{String.t() => term()}
  @type ref :: %{String.t() => String.t()}
  @type t :: %{String.t() => term()}

  @doc "Reads a file, which may include those beside it, in `include_dirs`, and of MLIR."
  @spec read(Path.t(), [Path.t()]) :: {:ok, t()} | {:error, String.t()}
  def read(path, include_dirs \\ []) do
    includes = [Path.dirname(path) | include_dirs] ++ [Toolchain.include_dir()]

    with {:ok, tblgen} <- Toolchain.tool("llvm-tblgen") do
      arguments = [tblgen, Path.expand(path) | Enum.map(includes, &"-I=#{&1}")]
      {answer, 0} = System.cmd(native("zirium_tablegen"), arguments)

      case :erlang.binary_to_term(answer) do
        %{} = records -> {:ok, records}
        message -> {:error, message}
      end
    end
  end

  @doc "The records that derive from a class, sorted by name."
  @spec instances(t(), String.t()) :: [entry()]
  def instances(records, class),
    do: for(name <- records["!instanceof"][class] || [], do: Map.fetch!(records, name))

  @doc "The record that a field refers to, or `nil` if it is unset."
  @spec get(t(), ref() | nil) :: entry() | nil
  def get(records, %{"def" => name}), do: Map.fetch!(records, name)
  def get(_records, nil), do: nil

  @spec is?(entry(), String.t()) :: boolean()
  def is?(record, class), do: class in record["!superclasses"]

  @doc """
  What `all/1` of the first of the `readers` finds in the installed files whose generated header
  matches `pattern` and has `marker`. It is kept under `name` until MLIR or a reader changes.
  """
  @spec installed(String.t(), {String.t(), String.t()}, [module(), ...]) :: [term()]
  def installed(name, {pattern, marker}, [reader | _] = readers) do
    # A bundle brings what is kept, so the key depends on neither Elixir's version nor any place.
    code = for module <- [__MODULE__ | readers], do: String.split(source(module))
    key = :erlang.md5([Toolchain.version(), pattern, marker | code])
    cache = native(name)

    case File.read(cache) do
      {:ok, <<^key::binary-size(16), kept::binary>>} ->
        :erlang.binary_to_term(kept)

      _stale ->
        items = pattern |> sources(marker) |> read_all(reader)

        if items == [],
          do: raise("#{Toolchain.include_dir()} has no header like #{pattern}.h.inc")

        unfinished = "#{cache}.#{System.pid()}.part"
        File.write!(unfinished, [key, :erlang.term_to_binary(items, [:compressed])])
        File.rename!(unfinished, cache)
        items
    end
  end

  defp source(module),
    do: File.read!(Path.expand("../../../#{Macro.underscore(module)}.ex", __DIR__))

  # Most `.td` files are fragments. MLIR generated a header beside each one that it compiled.
  defp sources(pattern, marker) do
    root = Toolchain.include_dir()

    for header <- :filelib.wildcard(~c"#{pattern}.h.inc", to_charlist(root)),
        String.contains?(File.read!(Path.join(root, header)), marker),
        do: String.replace_suffix(to_string(header), ".h.inc", ".td")
  end

  defp read_all(paths, reader) do
    read = fn path ->
      with {:ok, records} <- read(Path.join(Toolchain.include_dir(), path)),
           do: {:ok, reader.all(records)}
    end

    paths
    |> Task.async_stream(read, timeout: :infinity)
    |> Enum.flat_map(fn
      {:ok, {:ok, items}} -> items
      {:ok, {:error, message}} -> raise "the installed MLIR's TableGen cannot be read: #{message}"
    end)
  end

  defp native(name), do: Application.app_dir(:zirium, ["priv", "native", name])
end
