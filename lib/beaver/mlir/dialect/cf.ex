defmodule Beaver.MLIR.Dialect.CF do
  @moduledoc "The ops of MLIR's `cf` dialect. See `Beaver.MLIR.Dialect`."

  use Beaver.MLIR.Dialect, dialect: "cf"
end
