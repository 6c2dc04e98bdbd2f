defmodule StableHLO.Lowering.Sorting do
  @moduledoc "`sort` and `top_k`, by a stable merge sort of the positions along one dimension."

  use StableHLO.Lowering.Operators

  import StableHLO.Lowering.Elementwise, only: [total_order: 1]

  @spec patterns() :: [StableHLO.Lowering.pattern()]
  def patterns, do: [{StableHLO.sort(), &sort/1}, {CHLO.top_k(), &top_k/1}]

  defp sort(%{inputs: [first | _] = inputs} = op) do
    axis = Integer.mod(op.dimension, Tensor.rank(first))

    order =
      order(first, axis, fn one, other ->
        hd(
          Tensor.call_on_scalars(
            op.comparator,
            Enum.flat_map(inputs, &[Tensor.at(&1, one), Tensor.at(&1, other)])
          )
        )
      end)

    Tensor.tabulate(op.results, fn index ->
      Enum.map(inputs, &Tensor.at(&1, List.replace_at(index, axis, Tensor.at(order, index))))
    end)
  end

  defp top_k(%{operand: operand} = op) do
    key = &total_order(Tensor.at(operand, &1))
    order = order(operand, Tensor.rank(operand) - 1, &(key.(&1) > key.(&2)))

    Tensor.tabulate([op.values, op.indices], fn index ->
      position = Tensor.at(order, index)

      [
        Tensor.at(operand, List.replace_at(index, -1, position)),
        convert(position, op.indices.element)
      ]
    end)
  end

  # For each index, the position along `axis` of the element that belongs there.
  defp order(%{shape: shape} = like, axis, before?) do
    size = Enum.at(shape, axis)
    positions = Tensor.tabulate(%{like | element: Element.index()}, &Enum.at(&1, axis))

    hd(
      Loops.repeat(length(Integer.digits(size - 1, 2)), [positions], fn pass, [runs] ->
        Loops.nest(List.delete_at(shape, axis), [Tensor.empty(runs)], fn row, [merged] ->
          [merge(runs, merged, {size, 1 <<< pass}, &List.insert_at(row, axis, &1), before?)]
        end)
      end)
    )
  end

  # Merges each pair of runs of this width in one row, whose indices `at` gives.
  defp merge(runs, merged, {size, width}, at, before?) do
    [merged, _left] =
      Loops.repeat(size, [merged, Scalar.new(0, Element.index())], fn place, [merged, left] ->
        start = place - rem(place, 2 * width)
        {middle, stop} = {min(start + width, size), min(start + 2 * width, size)}
        left = select(compare(place, :EQ, start), start, left)
        right = middle + (place - left)
        [first, second] = for next <- [left, right], do: Tensor.at(runs, at.(min(next, size - 1)))
        from_right = left >= middle ||| (right < stop &&& before?.(at.(second), at.(first)))

        [
          Tensor.put(merged, at.(place), select(from_right, second, first)),
          select(from_right, left, left + 1)
        ]
      end)

    merged
  end
end
