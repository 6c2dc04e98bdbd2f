defmodule Zirium.DialectRegistry do
  @moduledoc """
  Says how ops with custom syntax are written. Generic ops need no registry.

  A registry is plain data: it belongs to no context, compares with `==`, and can be sent to
  another node. `docs/registries.md` describes shapes, formats and the JSON form.

      iex> alias Zirium.DialectRegistry
      iex> registry = DialectRegistry.with_operation_shapes!(%{"kiln.fire" => :call_like})
      iex> DialectRegistry.call_target_attribute(registry, "kiln.fire")
      "callee"

  A function that can fail returns `{:error, %Zirium.DialectRegistry.Error{}}`, and has a twin
  ending in `!` that raises it.
  """

  alias Beaver.Options
  alias Beaver.Slang.Syntax
  alias Zirium.DialectRegistry.{Error, JSON}
  alias Zirium.Runtime.Native

  @enforce_keys [:snapshot]
  defstruct [:snapshot]

  @typedoc "A registry. Its field is private."
  @type t :: %__MODULE__{snapshot: binary()}

  @type result :: {:ok, t()} | {:error, Error.t()}
  @type name :: String.t() | atom()

  @typedoc "JSON text, or the same as a map. Atoms stand for strings."
  @type config :: map() | binary()

  @typedoc "Op names, each with the name of a shape."
  @type shapes :: %{name() => name()} | [{name(), name()}]

  @type limit :: {:max_depth | :max_files | :max_edges | :max_bytes, non_neg_integer()}

  @limits [max_depth: nil, max_files: nil, max_edges: nil, max_bytes: nil]

  @doc "No custom syntax at all."
  @spec empty() :: t()
  def empty, do: %__MODULE__{snapshot: "[]"}

  @doc "`builtin.module`, `func.func`, `func.call` and `func.return`."
  @spec core() :: t()
  def core, do: from_name!("core")

  @doc "The core with `arith.constant`, `arith.addi`, `cf.br` and `cf.cond_br`."
  @spec baseline() :: t()
  def baseline, do: from_name!("baseline")

  @doc "The names that `from_name/1` takes."
  @spec preset_names() :: [String.t()]
  def preset_names, do: Native.registry_presets()

  @doc "A preset: `stablehlo`, or any dialect of MLIR. It includes the core."
  @spec from_name(name()) :: result()
  def from_name(name), do: built(Native.registry_named(Options.name!(name)))

  @doc "Builds one configuration, or combines a list of them. It reads no files."
  @spec from_config(config() | [config()]) :: result()
  def from_config(configs) when is_list(configs) do
    texts = Enum.map(configs, &if(is_binary(&1), do: {:ok, &1}, else: JSON.encode(&1)))

    case List.keyfind(texts, :error, 0) do
      nil -> built(Native.registry_from_configs(Keyword.values(texts)))
      {:error, culprit} -> refuse(:invalid, "invalid registry: #{inspect(culprit)} is not JSON")
    end
  end

  def from_config(config), do: from_config([config])

  @doc """
  Loads a JSON file, or a list of them, with all that they import.

  | Limit | Default | Counts |
  |---|---|---|
  | `:max_depth` | 64 | imports in a chain |
  | `:max_files` | 1,024 | distinct files |
  | `:max_edges` | 4,096 | entries in all `imports` lists |
  | `:max_bytes` | 16 MiB | bytes of all files |
  """
  @spec from_file(Path.t() | [Path.t()], [limit()]) :: result()
  def from_file(paths, limits \\ []) do
    paths =
      if is_list(paths) and not match?([c | _] when is_integer(c), paths),
        do: paths,
        else: [paths]

    load(nil, Enum.map(paths, &Path.absname/1), limits, "from_file")
  end

  @doc """
  Loads a resource, or a list of them, from an application's `priv` or from a zip archive.

  Resources have `/`-separated names, and imports cannot leave the package. An archive is read in
  place. The limits are those of `from_file/2`.
  """
  @spec from_package_resources(atom() | Path.t(), String.t() | [String.t()], [limit()]) ::
          result()
  def from_package_resources(package, resources, limits \\ [])

  def from_package_resources(application, resources, limits) when is_atom(application) do
    case :code.priv_dir(application) do
      {:error, _} -> refuse(:io, "there is no application #{inspect(application)}")
      directory -> from_package_resources(directory, resources, limits)
    end
  end

  def from_package_resources(archive, resources, limits),
    do: load(Path.absname(archive), List.wrap(resources), limits, "from_package_resources")

  @doc """
  The core, with every op of a Slang dialect that has a format.

  MLIR reads and prints those ops, so lower with a `:ctx` that has the dialect loaded.
  """
  @spec from_dialect(module()) :: t()
  def from_dialect(module), do: merge!(core(), native(Syntax.op_names(module)))

  @doc false
  # Ops that MLIR reads and prints itself.
  @spec native([String.t()]) :: t()
  def native(op_names) do
    {:ok, registry} = built(Native.registry_native(op_names))
    registry
  end

  @doc false
  # Whatever the context can read by itself stays readable, unless the registry describes it.
  @spec with_ops_of(t(), Beaver.MLIR.Context.t()) :: t()
  def with_ops_of(registry, ctx) do
    described = MapSet.new(operation_names(registry))

    op_names =
      for dialect <- Beaver.MLIR.Context.dialects(ctx),
          op <- Beaver.MLIR.Dialect.Registry.ops(dialect, ctx: ctx),
          name = "#{dialect}.#{op}",
          name not in described,
          do: name

    merge!(registry, native(op_names))
  end

  @doc """
  The formats of a Slang dialect as registry JSON, for reading its text without the dialect.

  A format that a registry cannot express is left out: one with a region, a successor, an optional
  group, or a type that only its constraints know.
  """
  @spec export(module()) :: String.t()
  def export(module), do: Syntax.export(module)

  @doc "The core, with a shape for each of these ops."
  @spec with_operation_shapes(shapes()) :: result()
  def with_operation_shapes(shapes), do: extend_operation_shapes(core(), shapes)

  @doc "A registry that also has a shape for each of these ops."
  @spec extend_operation_shapes(t(), shapes()) :: result()
  def extend_operation_shapes(registry, shapes) do
    entries = Enum.map(shapes, fn {name, shape} -> %{name: name, shape: shape} end)

    with {:ok, added} <- from_config(%{builtins: [], operation_shapes: entries}),
         do: merge(registry, added)
  end

  @doc "Both registries together. An op that is in both must be defined alike."
  @spec merge(t(), t()) :: result()
  def merge(first, second), do: built(Native.registry_merge(snapshot(first), snapshot(second)))

  for {name, arities} <- [
        from_name: [1],
        from_config: [1],
        from_file: [1, 2],
        from_package_resources: [2, 3],
        with_operation_shapes: [1],
        extend_operation_shapes: [2],
        merge: [2]
      ],
      arity <- arities do
    arguments = Macro.generate_arguments(arity, __MODULE__)

    @doc "Like `#{name}/#{Enum.max(arities)}`, but raises `Zirium.DialectRegistry.Error`."
    @spec unquote(:"#{name}!")(unquote_splicing(List.duplicate(quote(do: term()), arity))) :: t()
    def unquote(:"#{name}!")(unquote_splicing(arguments)) do
      case unquote(name)(unquote_splicing(arguments)) do
        {:ok, registry} -> registry
        {:error, error} -> raise error
      end
    end
  end

  @doc "The names of all registered ops, sorted."
  @spec operation_names(t()) :: [String.t()]
  def operation_names(registry), do: Native.registry_names(snapshot(registry))

  @doc "The name of an op's shape, if a single shape is all that it has."
  @spec operation_shape(t(), name()) :: String.t() | nil
  def operation_shape(registry, name), do: only(registry, name, :shape)

  @doc "An op's format as it was configured, if a single format is all that it has."
  @spec operation_format(t(), name()) :: String.t() | nil
  def operation_format(registry, name), do: only(registry, name, :format)

  @doc "An op's alternatives in order, if it has them."
  @spec operation_alternatives(t(), name()) :: [{:shape | :format, String.t()}] | nil
  def operation_alternatives(registry, name) do
    case entry(registry, name) do
      {[_, _ | _] = alternatives, _target} -> alternatives
      _other -> nil
    end
  end

  @doc "The attribute that names an op's callee, if it is a direct call."
  @spec call_target_attribute(t(), name()) :: String.t() | nil
  def call_target_attribute(registry, name), do: registry |> entry(name) |> elem(1)

  @doc "The JSON Schema of a registry file, as JSON text."
  @spec json_schema() :: String.t()
  def json_schema, do: Native.registry_json_schema()

  @doc false
  @spec snapshot(t()) :: binary()
  def snapshot(%__MODULE__{snapshot: snapshot}), do: snapshot
  def snapshot(other), do: raise(ArgumentError, "expected a registry, got: #{inspect(other)}")

  defp only(registry, name, kind) do
    case entry(registry, name) do
      {[{^kind, text}], _target} -> text
      _other -> nil
    end
  end

  defp entry(registry, name),
    do: Native.registry_entry(snapshot(registry), Options.name!(name))

  defp load(package, roots, limits, owner) do
    limits = Options.validate!(limits, @limits, owner)

    for {name, value} <- limits, not (is_nil(value) or (is_integer(value) and value >= 0)) do
      raise ArgumentError, "#{inspect(name)} must be a count, got: #{inspect(value)}"
    end

    built(Native.registry_load(package, roots, Map.new(limits)))
  end

  defp built({:ok, snapshot}), do: {:ok, %__MODULE__{snapshot: snapshot}}
  defp built(error), do: error

  defp refuse(reason, message), do: {:error, %Error{reason: reason, message: message}}

  defimpl Inspect do
    def inspect(registry, opts) do
      names = Zirium.DialectRegistry.operation_names(registry)

      Inspect.Algebra.concat([
        "#Zirium.DialectRegistry<",
        Inspect.Algebra.to_doc(names, opts),
        ">"
      ])
    end
  end
end
