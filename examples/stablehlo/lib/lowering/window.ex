defmodule StableHLO.Lowering.Window do
  @moduledoc "Finds elements through padding and dilation, without making the padded tensor."

  use StableHLO.Lowering.Operators

  @typedoc "An index, and the conditions under which it is an element and not padding."
  @type place :: {[Scalar.t()], inside :: [Scalar.t()]}

  @doc "Where an index of the padded tensor is in the original, whose shape is given."
  @spec unpad([Scalar.t()], [map()], [non_neg_integer()]) :: place()
  def unpad(index, axes, shape) do
    places =
      for {position, axis, size} <- Enum.zip([index, axes, shape]) do
        shifted = position - axis.low
        inside = [shifted >= 0, shifted < StableHLO.Windows.dilated(size, axis.base)]
        {shifted / axis.base, [compare(rem(shifted, axis.base), :EQ, 0) | inside]}
      end

    {Enum.map(places, &elem(&1, 0)), Enum.flat_map(places, &elem(&1, 1))}
  end

  @doc "Where the element at `offset` of the window at `position` is."
  @spec locate([Scalar.t()], [Scalar.t()], [StableHLO.Windows.axis()], [non_neg_integer()]) ::
          place()
  def locate(position, offset, axes, shape) do
    index =
      for {at, within, axis} <- Enum.zip([position, offset, axes]),
          do: at * axis.stride + within * axis.dilation

    unpad(index, axes, shape)
  end
end
