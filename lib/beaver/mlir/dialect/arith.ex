defmodule Beaver.MLIR.Dialect.Arith do
  @moduledoc "The ops of MLIR's `arith` dialect. See `Beaver.MLIR.Dialect`."

  use Beaver.MLIR.Dialect, dialect: "arith", except: ["constant"]

  alias Beaver.MLIR.Attribute
  alias Beaver.SSA

  @doc "Builds `arith.constant` from `value: attribute`, or from a boolean."
  @spec constant(SSA.t()) :: term()
  def constant(%SSA{arguments: [value | rest]} = ssa) when is_boolean(value) do
    constant(%{ssa | arguments: [{:value, Attribute.bool(value)} | rest]})
  end

  def constant(ssa), do: SSA.evaluate(ssa, constant())
end
