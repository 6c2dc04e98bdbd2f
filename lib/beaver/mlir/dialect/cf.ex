defmodule Beaver.MLIR.Dialect.CF do
  @moduledoc "The ops of MLIR's `cf` dialect. See `Beaver.MLIR.Dialect`."

  use Beaver.MLIR.Dialect, dialect: "cf", except: ["cond_br"]

  alias Beaver.MLIR.{Block, Value}
  alias Beaver.SSA

  @doc "Builds `cf.cond_br` from a condition and two destinations: blocks, or `{block, values}`."
  @spec cond_br(SSA.t()) :: term()
  def cond_br(%SSA{arguments: [%Value{} = condition, yes, no | rest]} = ssa) do
    case {destination(yes), destination(no)} do
      {{yes, yes_values}, {no, no_values}} ->
        operands = [
          condition: condition,
          trueDestOperands: yes_values,
          falseDestOperands: no_values
        ]

        SSA.evaluate(%{ssa | arguments: [yes, no, operands | rest]}, cond_br())

      _spelt_out ->
        SSA.evaluate(ssa, cond_br())
    end
  end

  def cond_br(ssa), do: SSA.evaluate(ssa, cond_br())

  defp destination(%Block{} = block), do: {block, []}
  defp destination({%Block{}, _values} = destination), do: destination
  defp destination(_other), do: nil
end
