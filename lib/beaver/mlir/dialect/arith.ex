defmodule Beaver.MLIR.Dialect.Arith do
  @moduledoc "The ops of MLIR's `arith` dialect. See `Beaver.MLIR.Dialect`."

  use Beaver.MLIR.Dialect, dialect: "arith"
end
