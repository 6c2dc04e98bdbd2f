defmodule StableHLO.Lowering.Reductions do
  @moduledoc "The ops that fold a region over many elements, which they do in row-major order."

  use StableHLO.Lowering.Operators

  import StableHLO.Rule, only: [others: 2]

  alias StableHLO.Lowering.Window
  alias StableHLO.Windows

  @spec patterns() :: [StableHLO.Lowering.pattern()]
  def patterns do
    [
      {StableHLO.reduce(), &reduce/1},
      {StableHLO.reduce_window(), &reduce_window/1},
      {StableHLO.select_and_scatter(), &select_and_scatter/1}
    ]
  end

  defp reduce(%{inputs: [first | _] = inputs} = op) do
    kept = Tensor.dimensions(others(Tensor.rank(first), op.dimensions))
    starts = Enum.zip_with(op.results, op.init_values, &{Tensor.fill(&1, Tensor.at(&2)), kept})

    Tensor.generic(
      for(it <- inputs, do: {it, Tensor.dimensions(it)}),
      starts,
      op.dimensions,
      fn next, so_far ->
        Tensor.call_on_scalars(op.body, so_far ++ next)
      end
    )
  end

  # Padding and holes count, as the initial value.
  defp reduce_window(%{inputs: [first | _] = inputs} = op) do
    axes = Windows.axes(op.window_dimensions, op)
    initial = Enum.map(op.init_values, &Tensor.at/1)

    Tensor.tabulate(op.results, fn position ->
      Loops.nest(op.window_dimensions, initial, fn offset, so_far ->
        {index, inside} = Window.locate(position, offset, axes, first.shape)
        next = Loops.provided(inside, initial, fn -> Enum.map(inputs, &Tensor.at(&1, index)) end)
        Tensor.call_on_scalars(op.body, so_far ++ next)
      end)
    end)
  end

  defp select_and_scatter(op) do
    Loops.nest(op.source.shape, [Tensor.fill(op.result, Tensor.at(op.init_value))], fn position,
                                                                                       [result] ->
      [found | index] = selected(op, position)

      Loops.provided([found], [result], fn ->
        [sum] =
          Tensor.call_on_scalars(op.scatter, [
            Tensor.at(result, index),
            Tensor.at(op.source, position)
          ])

        [Tensor.put(result, index, sum)]
      end)
    end)
  end

  # Whether the window has any element, then the index of the one that `select` prefers.
  defp selected(%{operand: operand} = op, position) do
    axes = Windows.axes(op.window_dimensions, op)

    Loops.nest(op.window_dimensions, [Scalar.new(0, Element.boolean()) | position], fn offset,
                                                                                       [
                                                                                         found
                                                                                         | best
                                                                                       ] = so_far ->
      {index, inside} = Window.locate(position, offset, axes, operand.shape)

      Loops.provided(inside, so_far, fn ->
        [stays] =
          Loops.provided([found], [found], fn ->
            Tensor.call_on_scalars(op.select, [
              Tensor.at(operand, best),
              Tensor.at(operand, index)
            ])
          end)

        [Scalar.new(1, Element.boolean()) | Enum.zip_with(best, index, &select(stays, &1, &2))]
      end)
    end)
  end
end
