defmodule StableHLO.Windows do
  @moduledoc "The rules of reductions, and of the ops that slide a window. See `StableHLO.Rule`."

  import StableHLO.Rule

  alias Beaver.MLIR.{Attribute, Type}
  alias StableHLO.Regions

  @typedoc "A window in one dimension. `base` dilates the input, and `dilation` the window."
  @type axis :: %{
          size: integer(),
          stride: integer(),
          low: integer(),
          high: integer(),
          base: integer(),
          dilation: integer()
        }

  @doc "The window of an op, from its sizes and whichever of the other attributes it has."
  @spec axes([integer()], map()) :: [axis()]
  def axes(sizes, op) do
    ones = Enum.map(sizes, fn _size -> 1 end)

    lists = [
      strides: op.window_strides || ones,
      padding:
        if(op.padding, do: pairs(op.padding), else: Enum.map(sizes, fn _size -> [0, 0] end)),
      base_dilations: op[:base_dilations] || op[:lhs_dilation] || ones,
      window_dilations: op[:window_dilations] || op[:rhs_dilation] || ones
    ]

    lengths(lists, length(sizes))

    for {size, stride, [low, high], base, dilation} <- Enum.zip([sizes | Keyword.values(lists)]) do
      demand(
        Enum.min([size, stride, base, dilation]) > 0,
        "a window's sizes, strides and dilations must be positive"
      )

      %{size: size, stride: stride, low: low, high: high, base: base, dilation: dilation}
    end
  end

  defp pairs(padding) do
    demand(match?([_, 2], shape(Attribute.type_of(padding))), "padding must be a list of pairs")
    Attribute.value(padding)
  end

  # How many windows there are in each dimension.
  defp positions(shape, axes) do
    lengths([window: axes], length(shape))

    for {size, axis} <- Enum.zip(shape, axes) do
      room = axis.low + dilated(size, axis.base) + axis.high - dilated(axis.size, axis.dilation)
      if room < 0, do: 0, else: div(room, axis.stride) + 1
    end
  end

  @doc "The length of a dimension once its elements are `step` apart."
  @spec dilated(non_neg_integer(), pos_integer()) :: non_neg_integer()
  def dilated(0, _step), do: 0
  def dilated(size, step), do: (size - 1) * step + 1

  @spec reduce(map()) :: [Type.t()]
  def reduce(op) do
    shape = common_shape(op.inputs, "inputs")
    dimensions(op.dimensions, length(shape), "dimensions")
    Enum.map(op.inputs, &Type.with_shape(&1, pick(shape, others(length(shape), op.dimensions))))
  end

  @spec reduce_window(map()) :: [Type.t()]
  def reduce_window(op) do
    shape = positions(common_shape(op.inputs, "inputs"), axes(op.window_dimensions, op))
    Enum.map(op.inputs, &Type.with_shape(&1, shape))
  end

  @spec select_and_scatter(map()) :: :ok
  def select_and_scatter(%{init_value: scalar} = op) do
    windows = positions(shape(op.operand), axes(op.window_dimensions, op))

    demand(
      shape(op.source) == windows,
      "source must have the shape #{show(windows)}, one for each window"
    )

    Regions.signature(op.select, [scalar, scalar], [Regions.flag()], "select")
    Regions.signature(op.scatter, [scalar, scalar], [scalar], "scatter")
  end

  @spec convolution(map()) :: Type.t()
  def convolution(
        %{lhs: lhs, rhs: rhs, feature_group_count: groups, batch_group_count: batches} = op
      ) do
    layout = Beaver.Slang.fields(op.dimension_numbers)
    lengths([{:"the kernel's shape", shape(rhs)} | Map.to_list(layout)], rank(lhs))
    [batch, features | space] = pick(shape(lhs), layout.input)
    [outputs, inputs | sizes] = pick(shape(rhs), layout.kernel)

    demand(min(groups, batches) == 1, "both group counts must be positive, and one of them 1")

    demand(
      features == inputs * groups,
      "#{features} input features are not #{groups} group(s) of #{inputs}"
    )

    demand(
      rem(batch, batches) + rem(outputs, groups * batches) == 0,
      "the batch and the output features must divide into groups"
    )

    lengths([window_reversal: op.window_reversal || sizes], length(sizes))

    sizes = [div(batch, batches), outputs | positions(space, axes(sizes, op))]

    Type.with_shape(
      lhs,
      for({_place, size} <- Enum.sort(Enum.zip(layout.output, sizes)), do: size)
    )
  end
end
