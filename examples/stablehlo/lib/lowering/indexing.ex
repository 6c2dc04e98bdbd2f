defmodule StableHLO.Lowering.Indexing do
  @moduledoc "The ops whose indices are known only at run time."

  use StableHLO.Lowering.Operators

  import StableHLO.Rule, only: [others: 2, pick: 2]

  alias StableHLO.Slices

  @spec patterns() :: [StableHLO.Lowering.pattern()]
  def patterns do
    [
      {StableHLO.dynamic_slice(), &dynamic_slice/1},
      {StableHLO.dynamic_update_slice(),
       &Tensor.paste(&1.operand, start(&1, &1.update.shape), &1.update)},
      {StableHLO.gather(), &gather/1},
      {StableHLO.scatter(), &scatter/1}
    ]
  end

  defp dynamic_slice(op) do
    start = start(op, op.slice_sizes)

    Tensor.tabulate(
      op.result,
      &Tensor.at(op.operand, Enum.zip_with(start, &1, fn from, step -> from + step end))
    )
  end

  # A slice that would stick out is moved back inside.
  defp start(op, sizes) do
    for {index, whole, size} <- Enum.zip([op.start_indices, op.operand.shape, sizes]),
        do: clamp(convert(Tensor.at(index), Element.index()), whole - size)
  end

  defp clamp(index, most), do: max(min(index, most), 0)

  defp gather(%{operand: operand} = op) do
    addressing = Slices.addressing(op.dimension_numbers)
    room = &(Enum.at(operand.shape, &1) - max(Enum.at(op.slice_sizes, &1), 1))

    if 0 in operand.shape,
      do: Tensor.fill(op.result, 0),
      else:
        Tensor.tabulate(
          op.result,
          &Tensor.at(
            operand,
            address(&1, addressing, operand, op.start_indices, fn start, axis ->
              clamp(start, room.(axis))
            end)
          )
        )
  end

  # An update that falls outside is dropped.
  defp scatter(%{inputs: [first | _] = inputs, updates: updates} = op) do
    addressing = Slices.addressing(op.scatter_dimension_numbers)

    Loops.nest(hd(updates).shape, inputs, fn index, results ->
      target = address(index, addressing, first, op.scatter_indices, fn start, _axis -> start end)

      inside =
        for {at, size} <- Enum.zip(target, first.shape), test <- [at >= 0, at < size], do: test

      Loops.provided(inside, results, fn ->
        old = Enum.map(results, &Tensor.at(&1, target))

        new =
          Tensor.call_on_scalars(
            op.update_computation,
            old ++ Enum.map(updates, &Tensor.at(&1, index))
          )

        Enum.zip_with(results, new, &Tensor.put(&1, target, &2))
      end)
    end)
  end

  # The element of the operand that an index of the gathered or scattered tensor stands for.
  defp address(index, at, operand, indices, bound) do
    batch = pick(index, others(length(index), at.window))

    with_vector =
      &if(at.vector < Tensor.rank(indices), do: List.insert_at(batch, at.vector, &1), else: batch)

    starts =
      for {axis, part} <- Enum.with_index(at.starts),
          do:
            {axis, bound.(convert(Tensor.at(indices, with_vector.(part)), Element.index()), axis)}

    batches = Enum.zip(at.batching, pick(with_vector.(0), at.indices_batching))

    offsets =
      Enum.zip(others(Tensor.rank(operand), at.collapsed ++ at.batching), pick(index, at.window))

    for axis <- others(Tensor.rank(operand), []) do
      for {^axis, term} <- starts ++ batches ++ offsets,
          reduce: Scalar.new(0, Element.index()),
          do: (sum -> sum + term)
    end
  end
end
