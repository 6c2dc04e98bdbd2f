defmodule Zirium.Pipeline.Setup do
  @moduledoc false
  # What to load into each new context of a pipeline, and the passes that its text may name.

  alias Beaver.MLIR
  alias Beaver.Slang.Schema
  alias Zirium.Pipeline.SourceReport
  alias Zirium.Runtime.Native

  @defaults [
    dialects: [],
    passes: [],
    irdl: [],
    dialect_plugins: [],
    pass_plugins: [],
    context: []
  ]

  defstruct @defaults

  @type t :: %__MODULE__{
          dialects: [module()],
          passes: [module()],
          irdl: [{Path.t(), binary()}],
          dialect_plugins: [String.t()],
          pass_plugins: [String.t()],
          context: keyword()
        }

  @spec defaults() :: keyword()
  def defaults, do: @defaults

  @doc "Checks the options, reads the IRDL files, and adds all to `base`. It loads no plugin."
  @spec new(keyword(), t()) :: t()
  def new(opts, base \\ %__MODULE__{}) do
    opts = Keyword.merge(@defaults, opts)
    MLIR.Context.with_context(Keyword.put(opts[:context], :plugins, false), & &1)

    schemas = opts[:dialects] |> List.wrap() |> Enum.flat_map(&Schema.with_dependencies/1)

    passes = Enum.uniq(base.passes ++ List.wrap(opts[:passes]))
    MLIR.Pass.Named.known!(passes)

    %__MODULE__{
      passes: passes,
      dialects: Enum.uniq(base.dialects ++ Enum.map(schemas, & &1.module)),
      irdl: base.irdl ++ for(path <- List.wrap(opts[:irdl]), do: {path, File.read!(path)}),
      dialect_plugins: base.dialect_plugins ++ List.wrap(opts[:dialect_plugins]),
      pass_plugins: base.pass_plugins ++ List.wrap(opts[:pass_plugins]),
      context: Keyword.merge(base.context, opts[:context])
    }
  end

  @doc "A new context with everything loaded. A plugin or a Slang dialect that does not load raises."
  @spec context(t()) :: {:ok, MLIR.Context.t()} | {:error, String.t(), [Zirium.Diagnostic.t()]}
  def context(%__MODULE__{} = setup) do
    ctx = MLIR.Context.create(setup.context)
    for plugin <- setup.dialect_plugins, do: MLIR.Plugin.load_dialect!(ctx, plugin)
    for plugin <- setup.pass_plugins, do: MLIR.Plugin.load_pass!(plugin)

    with nil <- Enum.find_value(setup.irdl, &irdl_error(ctx, &1)) do
      for dialect <- setup.dialects, do: Beaver.Slang.load(ctx, dialect)
      {:ok, ctx}
    end
  end

  @spec context!(t()) :: MLIR.Context.t()
  def context!(setup) do
    case context(setup) do
      {:ok, ctx} -> ctx
      {:error, summary, found} -> raise ArgumentError, MLIR.Diagnostic.format(found, summary)
    end
  end

  @doc "Destroys a context, unless a step or a crash has."
  @spec release(MLIR.Context.t()) :: :ok
  def release(ctx), do: if(MLIR.stale?(ctx), do: :ok, else: MLIR.Context.destroy(ctx))

  defp irdl_error(ctx, {path, text}) do
    case Native.irdl_load(ctx, {text, to_string(path)}) do
      {:ok, _names} -> nil
      {:error, found} -> {:error, "cannot load #{path}", SourceReport.detach(found)}
    end
  end
end
