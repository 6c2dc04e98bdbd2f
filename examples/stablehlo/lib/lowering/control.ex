defmodule StableHLO.Lowering.Control do
  @moduledoc "Loops and branches, whose regions move into the ops of `scf`, and calls."

  use Beaver

  alias Beaver.MLIR.{Block, ConversionPatternRewriter, Operation, Region}
  alias Beaver.MLIR.Dialect.{Func, SCF}
  alias StableHLO.Lowering.{Element, Loops, Scalar, Tensor}

  @spec patterns() :: [StableHLO.Lowering.pattern()]
  def patterns do
    [
      {StableHLO.while(),
       &moved(SCF.while(), Loops.values(&1.operand), [&1.cond, &1.body], &1.results)},
      {StableHLO.either(),
       &moved(SCF.if(), Tensor.at(&1.selector).value, &1.branches, &1.results)},
      {StableHLO.switch(), &switch/1},
      {StableHLO.return(), &return/1},
      {StableHLO.optimization_barrier(), & &1.operand},
      {StableHLO.custom_call(), &custom_call/1}
    ]
  end

  # The last branch also takes each index that has none.
  defp switch(op) do
    {cases, default} = Enum.split(op.branches, -1)
    index = Scalar.convert(Tensor.at(op.selector), Element.index())

    numbers =
      MLIR.Attribute.dense_array(Enum.with_index(cases, fn _region, n -> n end), MLIR.Type.i64())

    moved(SCF.index_switch(), [index.value, cases: numbers], default ++ cases, op.results)
  end

  defp moved(name, arguments, regions, results) do
    mlir do
      homes = for _region <- regions, do: Region.create(Beaver.Env.context())
      built = Beaver.SSA.op(name, arguments, homes) >>> {:op, Loops.types(results)}

      for {region, home} <- Enum.zip(regions, homes) do
        ConversionPatternRewriter.inline_region_before(Beaver.Env.ip(), region, home)
        ConversionPatternRewriter.convert_region_types(Beaver.Env.ip(), home)
      end

      Loops.results(built, results)
    end
  end

  defp return(%{op: op, values: values}) do
    {parent, block} = {Operation.parent(op), Operation.block(op)}

    mlir do
      if Operation.name(parent) == SCF.while() and
           MLIR.equal?(Block.region(block), Operation.region(parent, 0)),
         do: SCF.condition(Tensor.at(hd(values)).value, Beaver.Walker.arguments(block)) >>> [],
         else: SCF.yield(Loops.values(values)) >>> []
    end

    []
  end

  defp custom_call(op) do
    mlir do
      Loops.results(
        Func.call(Loops.values(op.inputs), callee: op.call_target_name) >>>
          {:op, Loops.types(op.results)},
        op.results
      )
    end
  end
end
