defmodule Zirium.Setup do
  @moduledoc false
  # What to load into each new context of a test or a batch, as data that can go to another VM.

  alias Beaver.MLIR
  alias Beaver.Slang.Schema

  @defaults [dialects: [], irdl: [], dialect_plugins: [], pass_plugins: [], context: []]

  defstruct @defaults

  @type t :: %__MODULE__{
          dialects: [module()],
          irdl: [{Path.t(), binary()}],
          dialect_plugins: [String.t()],
          pass_plugins: [String.t()],
          context: keyword()
        }

  @spec defaults() :: keyword()
  def defaults, do: @defaults

  @doc "Checks the options, and reads the IRDL files. It loads no plugin."
  @spec new(keyword()) :: t()
  def new(opts) do
    opts = Keyword.merge(@defaults, opts)
    MLIR.Context.with_context(Keyword.put(opts[:context], :plugins, false), & &1)

    schemas = opts[:dialects] |> List.wrap() |> Enum.flat_map(&Schema.with_dependencies/1)

    %__MODULE__{
      dialects: Enum.uniq(for schema <- schemas, do: schema.module),
      irdl: for(path <- List.wrap(opts[:irdl]), do: {path, File.read!(path)}),
      dialect_plugins: List.wrap(opts[:dialect_plugins]),
      pass_plugins: List.wrap(opts[:pass_plugins]),
      context: opts[:context]
    }
  end

  @doc "A new context with everything loaded. Raises what loading does."
  @spec context!(t()) :: MLIR.Context.t()
  def context!(%__MODULE__{} = setup) do
    ctx = MLIR.Context.create(setup.context)
    for plugin <- setup.dialect_plugins, do: MLIR.Plugin.load_dialect!(ctx, plugin)
    for plugin <- setup.pass_plugins, do: MLIR.Plugin.load_pass!(plugin)
    for {path, text} <- setup.irdl, do: irdl!(ctx, path, text)
    for dialect <- setup.dialects, do: Beaver.Slang.load(ctx, dialect)
    ctx
  end

  defp irdl!(ctx, path, text) do
    with {:error, found} <- Zirium.Runtime.Native.irdl_load(ctx, {text, to_string(path)}) do
      raise ArgumentError, MLIR.Diagnostic.format(found, "cannot load #{path}")
    end
  end
end
