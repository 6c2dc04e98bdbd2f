defmodule Beaver.Slang.Successors do
  @moduledoc false
  # Lets `op(flag, {yes, [a]}, {no, []})` say which operands go to which successor. A changeset
  # flattens such operands, which would leave their segment sizes open.

  alias Beaver.MLIR.{Block, Value}

  @doc """
  Names the operands, if the arguments are one value for each plain operand and one destination for
  each successor. `forwarded` has, for each successor, the operand group that it takes, or `nil`.
  """
  @spec name_operands(Beaver.SSA.t(), [String.t()], [String.t() | nil]) :: Beaver.SSA.t()
  def name_operands(%Beaver.SSA{arguments: arguments} = ssa, operands, forwarded) do
    {values, rest} = Enum.split_with(arguments, &is_struct(&1, Value))
    {destinations, rest} = Enum.split_with(rest, &destination/1)
    {blocks, passed} = destinations |> Enum.map(&destination/1) |> Enum.unzip()
    plain = operands -- forwarded
    groups = Enum.zip(forwarded, passed)

    if length(values) == length(plain) and length(blocks) == length(forwarded) and
         Enum.any?(passed, &(&1 != [])) and Enum.all?(groups, &(elem(&1, 0) || elem(&1, 1) == [])) do
      named = Enum.zip(plain, values) ++ Enum.filter(groups, &elem(&1, 0))
      %{ssa | arguments: blocks ++ named ++ rest}
    else
      ssa
    end
  end

  def name_operands(other, _operands, _forwarded), do: other

  defp destination(%Block{} = block), do: {block, []}
  defp destination({%Block{}, _values} = destination), do: destination
  defp destination(_other), do: nil
end
