defmodule StableHLO.Regions do
  @moduledoc "The rules on what regions take and return. See `StableHLO.Rule`."

  import StableHLO.Rule

  alias Beaver.{MLIR, Walker}
  alias Beaver.MLIR.{Block, Region, Type, Value}

  @spec reduction(map()) :: :ok
  def reduction(%{init_values: scalars} = op) do
    demand(scalars == scalars(op.inputs), "init_values must be a scalar of each input's type")
    signature(op.body, scalars ++ scalars, scalars, "body")
  end

  @spec sort(map()) :: :ok
  def sort(op) do
    rank = length(common_shape(op.inputs, "inputs"))

    demand(
      op.dimension in -rank..(rank - 1)//1,
      "cannot sort dimension #{op.dimension} of #{rank}"
    )

    signature(op.comparator, Enum.flat_map(scalars(op.inputs), &[&1, &1]), [flag()], "comparator")
  end

  @spec while(map()) :: :ok
  def while(op) do
    signature(op.cond, op.operand, [flag()], "cond")
    signature(op.body, op.operand, op.operand, "body")
  end

  @spec branches(map()) :: :ok
  def branches(%{branches: branches} = op) do
    is_if = MLIR.equal?(op.selector, flag())

    demand(
      if(is_if, do: length(branches) == 2, else: branches != []),
      "has the wrong number of branches"
    )

    Enum.each(branches, &signature(&1, [], op.results, "each branch"))
  end

  @doc "Demands that a region takes and returns these types."
  @spec signature(Region.t(), [Type.like()], [Type.like()], String.t()) :: :ok
  def signature(region, inputs, results, name) do
    block = Region.first_block(region)
    types = &Enum.map(&1, fn value -> Value.type(value) end)

    [wanted, found] =
      for {inputs, results} <- [
            {inputs, results},
            {types.(Walker.arguments(block)), types.(Walker.operands(Block.last_op(block)))}
          ],
          do: Type.function(inputs, results, ctx: MLIR.context(region))

    demand(found == wanted, "#{name} must be #{wanted}, but is #{found}")
  end

  @doc "The type of one element of each tensor, as a region takes it."
  @spec scalars([Type.t()]) :: [Type.t()]
  def scalars(tensors), do: Enum.map(tensors, &Type.with_shape(&1, []))

  @doc "`tensor<i1>`."
  @spec flag() :: Type.like()
  def flag, do: Type.ranked_tensor!([], Type.i1())
end
