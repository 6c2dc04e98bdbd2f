defmodule Beaver.MLIR.Dialect.Func do
  @moduledoc "The ops of MLIR's `func` dialect. See `Beaver.MLIR.Dialect`."

  use Beaver.MLIR.Dialect, dialect: "func"
end
