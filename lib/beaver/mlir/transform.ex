defmodule Beaver.MLIR.Transform do
  @moduledoc """
  MLIR's general passes and those of its dialects, one function each, named after the flag.

  `canonicalize()` gives the pass, and `canonicalize(ir_or_composer)` appends it to a pipeline.
  Both take the pass's options as a last argument. The passes that lower one dialect to another
  are in `Beaver.MLIR.Conversion`.
  """

  use Beaver.MLIR.Pass.Functions, :transforms
end
