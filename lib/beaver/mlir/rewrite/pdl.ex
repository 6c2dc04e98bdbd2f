defmodule Beaver.MLIR.Rewrite.PDL do
  @moduledoc false
  # Patterns from `Beaver.Pattern.defpat/2`, which emit PDL into a block.

  alias Beaver.MLIR

  @type emitter :: (MLIR.Context.t(), MLIR.Block.t() -> term())
  @type entry :: {:pdl, emitter()}

  @doc "A module that holds the pattern."
  @spec build(entry(), MLIR.Context.t()) :: MLIR.Module.t()
  def build({:pdl, emit}, ctx) do
    module = MLIR.Module.empty(MLIR.Location.unknown(ctx: ctx))
    emit.(ctx, MLIR.Module.body(module))
    module
  end
end
