defmodule Beaver.MLIR.IRDL do
  @moduledoc """
  Loads and translates dialects that are written in IRDL, MLIR's own definition language.

  A schema is checked whole before any of it is registered. `docs/irdl.md` lists where this loader
  differs from upstream's.
  """

  require Logger

  alias Beaver.{MLIR, Options}
  alias Beaver.MLIR.IRDL.{Import, TableGen}
  alias Zirium.Runtime.{Native, Toolchain}

  @typedoc "IRDL as text or bytecode, as a module, or as one `irdl.dialect` op."
  @type source :: binary() | MLIR.Module.t() | MLIR.Operation.t()

  @type result(value) :: {:ok, value} | {:error, [MLIR.Diagnostic.t()]}

  @doc """
  Registers each dialect of a schema in one context, and gives their names.

  On an error none is registered. A dialect that is loaded already, with the same definition, is
  left as it is. Constraints may refer to the dialects of the same schema and of earlier loads.
  """
  @spec load(MLIR.Context.t(), source()) :: result([String.t()])
  def load(ctx, source), do: Native.irdl_load(ctx, input(source))

  @doc "Like `load/2`, from a file."
  @spec load_file(MLIR.Context.t(), Path.t()) :: result([String.t()])
  def load_file(ctx, path) do
    case File.read(path) do
      {:ok, source} -> Native.irdl_load(ctx, {source, to_string(path)})
      {:error, reason} -> error(ctx, path, "cannot read the file: #{:file.format_error(reason)}")
    end
  end

  @doc """
  Translates a schema, or a Slang module, to C++ as `mlir-translate --irdl-to-cpp` does.

  Upstream translates only names and counts. A warning is logged for each definition that says
  more, and what upstream cannot translate at all, such as `irdl.is`, is an error.

  ## Options

    * `:skeleton` - leave out what cannot be translated, with a warning for each (`false`)
    * `:ctx` - the context in which to read text, or build a Slang module's schema (a new one)
  """
  @spec to_cpp(source() | module(), skeleton: boolean(), ctx: MLIR.Context.t()) ::
          result(String.t())
  def to_cpp(source, options \\ []) do
    options = Options.validate!(options, [skeleton: false, ctx: nil], "IRDL.to_cpp")

    ctx =
      if is_struct(source), do: MLIR.context(source), else: options[:ctx] || MLIR.Context.create()

    source = if is_atom(source), do: Beaver.Slang.Loader.irdl(ctx, source), else: source
    skeleton? = Options.boolean!(options, :skeleton)

    with {:ok, {code, warnings}} <- Native.irdl_to_cpp(ctx, input(source), skeleton?) do
      if warnings != [], do: Logger.warning(MLIR.Diagnostic.format(warnings, "IRDL.to_cpp:"))
      {:ok, code}
    end
  end

  @doc """
  Reads one dialect of a TableGen file, or of a list of them, and says what of it only C++ can do.

  The schema accepts all the IR that the dialect's C++ build does: what cannot be carried over is
  left unchecked, and listed. See `Beaver.MLIR.IRDL.Import`.

  ## Options

    * `:dialect` - the dialect's name (that of the only dialect with ops)
    * `:as` - another name for it, such as for one that MLIR has already
    * `:include_dirs` - where to find includes, besides the file's folder and MLIR's (`[]`)
  """
  @spec import_tablegen(Path.t() | [Path.t()],
          dialect: String.t(),
          as: String.t(),
          include_dirs: [Path.t()]
        ) ::
          result(Import.t())
  def import_tablegen(path, options \\ []) do
    defaults = [dialect: nil, as: nil, include_dirs: []]
    options = Options.validate!(options, defaults, "IRDL.import_tablegen")
    names = for key <- [:dialect, :as], do: {key, options[key] && Options.name!(options[key])}

    # A charlist is one path.
    paths = if is_list(path) and not is_integer(List.first(path)), do: path, else: [path]

    with {:error, message} <- TableGen.import(paths, names ++ options),
         do: error(List.first(paths), message)
  end

  @doc """
  Gives one dialect of a TableGen file as IRDL text.

  ## Options

    * `:dialect` - the dialect's name (required)
    * `:predicates` - `:drop` gives the schema of `import_tablegen/2`, which can be loaded. `:keep`
      gives the output of `tblgen-to-irdl`, whose `irdl.c_pred`s cannot (`:keep`)
    * `:include_dirs` - as for `import_tablegen/2`
    * `:as` - as for `import_tablegen/2`, with `predicates: :drop`
  """
  @spec from_tablegen(Path.t(), keyword()) :: result(String.t())
  def from_tablegen(path, options) do
    defaults = [dialect: nil, as: nil, include_dirs: [], predicates: :keep]
    options = Options.validate!(options, defaults, "IRDL.from_tablegen")
    options[:dialect] || raise ArgumentError, "IRDL.from_tablegen needs the :dialect option"

    case Keyword.pop!(options, :predicates) do
      {:drop, options} ->
        with {:ok, import} <- import_tablegen(path, options), do: {:ok, import.irdl}

      {:keep, options} ->
        if options[:as], do: raise(ArgumentError, ":as needs predicates: :drop")
        with {:error, message} <- upstream_irdl(path, options), do: error(path, message)

      {other, _options} ->
        raise ArgumentError, ":predicates must be :keep or :drop, got: #{inspect(other)}"
    end
  end

  defp upstream_irdl(path, options) do
    includes = [Path.dirname(path) | options[:include_dirs]] ++ [Toolchain.include_dir()]

    flags = [
      "--gen-dialect-irdl-defs",
      "--dialect=#{options[:dialect]}" | Enum.map(includes, &"-I=#{&1}")
    ]

    with {:ok, tool} <- Toolchain.tool("tblgen-to-irdl"),
         {:ok, text} <- run(tool, flags ++ [Path.expand(path)]),
         :ok <- check_not_empty(text, options[:dialect]),
         do: {:ok, text}
  end

  defp input(source) when is_binary(source), do: {source, "-"}
  defp input(ir), do: ir

  # The schema goes to a file, so that the tool's warnings cannot mix with it.
  defp run(tool, arguments) do
    name = "zirium-#{System.pid()}-#{System.unique_integer([:positive])}.irdl.mlir"
    output = Path.join(System.tmp_dir!(), name)

    try do
      case System.cmd(tool, ["-o=#{output}" | arguments], stderr_to_stdout: true) do
        {_warnings, 0} -> {:ok, File.read!(output)}
        {errors, _status} -> {:error, "tblgen-to-irdl failed: #{String.trim(errors)}"}
      end
    after
      File.rm(output)
    end
  end

  defp check_not_empty(text, dialect) do
    if text =~ ~r/^\s*"?irdl\.(operation|type|attribute)\b/m,
      do: :ok,
      else: {:error, "the file defines nothing in a dialect named #{inspect(dialect)}"}
  end

  defp error(path, message), do: error(MLIR.Context.create(all_dialects: false), path, message)

  defp error(ctx, path, message) do
    {:error,
     [{:error, MLIR.Location.file(name: to_string(path), line: 0, ctx: ctx), message, []}]}
  end
end
