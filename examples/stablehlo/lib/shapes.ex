defmodule StableHLO.Shapes do
  @moduledoc "The rules of the ops that have no slices, windows or regions. See `StableHLO.Rule`."

  import StableHLO.Rule

  alias Beaver.MLIR.Type

  @spec select(map()) :: :ok
  def select(op), do: scalar_or_like(op.pred, op.result, "pred")

  @spec clamp(map()) :: :ok
  def clamp(op) do
    scalar_or_like(op.min, op.operand, "min")
    scalar_or_like(op.max, op.operand, "max")
  end

  defp scalar_or_like(type, other, name),
    do:
      demand(
        shape(type) in [[], shape(other)],
        "#{name} must be a scalar, or of the result's shape"
      )

  @spec reduce_precision(map()) :: :ok
  def reduce_precision(op),
    do:
      demand(
        op.exponent_bits >= 1 and op.mantissa_bits >= 0,
        "needs an exponent bit, and no negative count"
      )

  @spec iota(map()) :: :ok
  def iota(op), do: dimensions([op.iota_dimension], rank(op.result), "iota_dimension")

  @spec bitcast_convert(map()) :: :ok
  def bitcast_convert(%{operand: operand, result: result}) do
    [narrow, wide] = Enum.sort_by([operand, result], &bits/1)
    extra = if bits(narrow) == bits(wide), do: [], else: [div(bits(wide), bits(narrow))]
    demand(complex?(operand) == complex?(result), "cannot cast between real and complex numbers")

    demand(
      shape(narrow) == shape(wide) ++ extra and rem(bits(wide), bits(narrow)) == 0,
      "#{narrow} does not have the bits of #{wide}"
    )
  end

  defp complex?(tensor), do: Type.complex?(Type.element_type(tensor))

  defp bits(type) do
    element = Type.element_type(type)
    if Type.complex?(element), do: 2 * bits(element), else: Type.width(element)
  end

  @spec reshape(map()) :: :ok
  def reshape(op) do
    [from, to] = for type <- [op.operand, op.result], do: Enum.product(shape(type))
    demand(from == to, "cannot make #{to} element(s) of #{from}")
  end

  @spec broadcast_in_dim(map()) :: :ok
  def broadcast_in_dim(%{broadcast_dimensions: places} = op) do
    lengths([broadcast_dimensions: places], rank(op.operand))
    dimensions(places, rank(op.result), "broadcast_dimensions")

    Enum.zip_with(shape(op.operand), pick(shape(op.result), places), fn from, to ->
      demand(from in [1, to], "cannot broadcast a dimension of #{from} to #{to}")
    end)

    :ok
  end

  @spec transpose(map()) :: Type.t()
  def transpose(%{operand: operand, permutation: permutation}) do
    lengths([permutation: permutation], rank(operand))
    dimensions(permutation, rank(operand), "permutation")
    Type.with_shape(operand, pick(shape(operand), permutation))
  end

  @spec reverse(map()) :: :ok
  def reverse(op), do: dimensions(op.dimensions, rank(op.operand), "dimensions")

  @spec concatenate(map()) :: Type.t()
  def concatenate(%{inputs: inputs, dimension: axis}) do
    for input <- inputs, do: dimensions([axis], rank(input), "dimension")
    total = Enum.sum(for input <- inputs, do: Enum.at(shape(input), axis))

    types =
      Enum.uniq(
        for it <- inputs, do: Type.with_shape(it, List.replace_at(shape(it), axis, total))
      )

    demand(length(types) == 1, "needs one or more inputs that differ only in dimension #{axis}")
    hd(types)
  end

  @spec pad(map()) :: Type.t()
  def pad(%{edge_padding_low: lows, edge_padding_high: highs, interior_padding: gaps} = op) do
    lengths([low: lows, high: highs, interior: gaps], rank(op.operand))

    sizes =
      for {size, low, high, gap} <- Enum.zip([shape(op.operand), lows, highs, gaps]),
          do: low + size + max(size - 1, 0) * gap + high

    demand(
      Enum.all?(gaps ++ sizes, &(&1 >= 0)),
      "neither interior padding nor a size can be negative"
    )

    Type.with_shape(op.operand, sizes)
  end

  @spec dot_general(map()) :: Type.t()
  def dot_general(%{lhs: lhs, rhs: rhs} = op) do
    dot = Beaver.Slang.fields(op.dot_dimension_numbers)

    {batch, summed, rows} =
      sides(lhs, dot.lhs_batching_dimensions, dot.lhs_contracting_dimensions)

    {rhs_batch, rhs_summed, columns} =
      sides(rhs, dot.rhs_batching_dimensions, dot.rhs_contracting_dimensions)

    demand(batch == rhs_batch, "batches of #{show(batch)} and #{show(rhs_batch)} do not agree")
    demand(summed == rhs_summed, "cannot contract #{show(summed)} with #{show(rhs_summed)}")
    Type.with_shape(lhs, batch ++ rows ++ columns)
  end

  defp sides(type, batching, contracting) do
    dimensions(batching ++ contracting, rank(type), "the batching and contracting dimensions")
    sizes = &pick(shape(type), &1)
    {sizes.(batching), sizes.(contracting), sizes.(others(rank(type), batching ++ contracting))}
  end

  @spec triangular_solve(map()) :: :ok
  def triangular_solve(%{a: a, b: b} = op) do
    demand(rank(b) >= 2, "b must be a matrix, or a batch of them")
    {batch, [rows, columns]} = Enum.split(shape(b), -2)
    size = if op.left_side, do: rows, else: columns

    demand(
      shape(a) == batch ++ [size, size],
      "a must have the shape #{show(batch ++ [size, size])}"
    )
  end

  @spec fft(map()) :: Type.t()
  def fft(%{operand: operand, fft_type: kind, fft_length: sizes}) do
    demand(
      length(sizes) in 1..min(3, rank(operand))//1,
      "transforms one to three of the operand's dimensions"
    )

    demand(Enum.all?(sizes, &(&1 >= 0)), "a length cannot be negative")
    demand(complex?(operand) == (kind != :RFFT), "only RFFT takes real numbers")
    {batch, given} = Enum.split(shape(operand), -length(sizes))
    halved = List.update_at(sizes, -1, &if(&1 == 0, do: 0, else: div(&1, 2) + 1))

    demand(
      given == if(kind == :IRFFT, do: halved, else: sizes),
      "#{show(given)} does not suit the length #{show(sizes)}"
    )

    element = Type.element_type(operand)

    case kind do
      :RFFT -> Type.ranked_tensor!(batch ++ halved, Type.complex(element))
      :IRFFT -> Type.ranked_tensor!(batch ++ sizes, Type.element_type(element))
      _complex -> operand
    end
  end

  @spec top_k(map()) :: [Type.t()]
  def top_k(%{operand: operand, k: k}) do
    demand(
      k in 0..List.last(shape(operand), -1)//1,
      "k must be from 0 to the size of the last dimension"
    )

    values = Type.with_shape(operand, List.replace_at(shape(operand), -1, k))
    [values, Type.with_element_type(values, Type.i32())]
  end
end
