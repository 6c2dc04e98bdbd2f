defmodule Beaver.MLIR.Attribute.Affine do
  @moduledoc false
  # Affine expressions as Elixir data. Maps are built from text, so MLIR's parser checks them.

  alias Beaver.MLIR.{Attribute, Builtin}

  @operators %{add: "+", mul: "*", mod: "mod", floor_div: "floordiv", ceil_div: "ceildiv"}

  @spec text(non_neg_integer(), non_neg_integer(), [Attribute.affine_expr()]) :: String.t()
  def text(dims, symbols, results) do
    list = &(&1 |> Builtin.map!(fn expression -> print(expression) end) |> Enum.intersperse(", "))
    inputs = ["(", list.(dims(dims)), ")[", list.(variables(:symbol, symbols)), "]"]
    IO.iodata_to_binary(["affine_map<", inputs, " -> (", list.(results), ")>"])
  end

  @spec dims(non_neg_integer()) :: [Attribute.affine_expr()]
  def dims(count), do: variables(:dim, count)

  @doc "Reads terms in which each operator comes before its operands."
  @spec expression(list()) :: Attribute.affine_expr()
  def expression(terms) do
    [expression] =
      List.foldr(terms, [], fn
        operator, [left, right | rest] when is_atom(operator) -> [{operator, left, right} | rest]
        operand, stack -> [operand | stack]
      end)

    expression
  end

  defp variables(kind, count) when is_integer(count) and count >= 0 do
    for position <- 0..(count - 1)//1, do: {kind, position}
  end

  defp variables(kind, count) do
    raise ArgumentError, "expected a number of #{kind}s, got: #{inspect(count)}"
  end

  defp print({:dim, position}) when is_integer(position), do: "d#{position}"
  defp print({:symbol, position}) when is_integer(position), do: "s#{position}"
  defp print(constant) when is_integer(constant), do: "#{constant}"

  defp print({operator, left, right}) when is_map_key(@operators, operator) do
    ["(", print(left), " ", @operators[operator], " ", print(right), ")"]
  end

  defp print(other) do
    raise ArgumentError,
          "expected {:dim, i}, {:symbol, i}, an integer, or {operator, left, right} with one of " <>
            "#{inspect(Map.keys(@operators))}, got: #{inspect(other)}"
  end
end
