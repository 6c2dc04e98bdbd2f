defmodule Beaver.MLIR.Conversion.Switch do
  @moduledoc false
  # The 1:N conversion of `cf.switch`, which upstream's structural patterns lack.

  alias Beaver.{Changeset, Walker}
  alias Beaver.MLIR.{Attribute, Block, Operation, Value}
  alias Beaver.MLIR.ConversionPatternRewriter, as: Rewriter

  @spec convert(Operation.t(), [[Value.t()]], Rewriter.t()) :: :ok | :no_match
  def convert(op, operands, rewriter) do
    region = Block.region(Operation.block(op))

    with [[flag] | forwarded] <- operands,
         true <- convertible?(Enum.to_list(Walker.blocks(region)), rewriter) do
      [1, default_size, _cases] = Attribute.value(op[:operandSegmentSizes])
      sizes = [default_size | Attribute.value(op[:case_operand_segments])]
      {groups, []} = Enum.map_reduce(sizes, forwarded, &Enum.split(&2, &1))

      Rewriter.convert_region_types(rewriter, region)
      converted = Rewriter.insert(rewriter, rebuild(op, flag, Enum.map(groups, &Enum.concat/1)))
      Rewriter.replace_op(rewriter, op, converted)
    else
      _other -> :no_match
    end
  end

  # All the region's blocks are converted at once, so whatever leads to them must follow suit.
  defp convertible?([entry | others], rewriter) do
    converted = &Rewriter.convert_type(rewriter, Value.type(&1))

    Enum.all?(Walker.arguments(entry), &(converted.(&1) == [Value.type(&1)])) and
      Enum.all?(others, fn block ->
        Enum.all?(Walker.arguments(block), converted) and
          Enum.all?(Block.predecessors(block), &(Operation.name(Block.last_op(&1)) =~ ~r/^cf\./))
      end)
  end

  defp rebuild(op, flag, [default | cases]) do
    sizes = Attribute.dense_array(Enum.map(cases, &length/1), Beaver.Native.I32)

    attributes =
      Operation.attributes(op)
      |> Map.delete("operandSegmentSizes")
      |> Map.put("case_operand_segments", sizes)

    %Changeset{name: "cf.switch", location: Operation.location(op)}
    |> Changeset.add_argument(
      flag: flag,
      defaultOperands: default,
      caseOperands: Enum.concat(cases)
    )
    |> Changeset.add_argument([Operation.successors(op) | Map.to_list(attributes)])
    |> Operation.create()
  end
end
