defmodule StableHLO.Lowering.Algebra do
  @moduledoc "Products, convolutions, triangular systems and Fourier transforms."

  use StableHLO.Lowering.Operators

  import StableHLO.Rule, only: [others: 2, pick: 2]

  alias Beaver.Slang
  alias StableHLO.Lowering.{Functions, Window}

  @spec patterns() :: [StableHLO.Lowering.pattern()]
  def patterns do
    [
      {StableHLO.dot_general(), &dot_general/1},
      {StableHLO.convolution(), &convolution/1},
      {StableHLO.triangular_solve(), &triangular_solve/1},
      {StableHLO.fft(), &fft/1}
    ]
  end

  # As in XLA, floats of 16 bits are summed in 32.
  defp accumulator({:float, _, _} = float),
    do: Enum.max_by([Element.single(), float], &Element.bits/1)

  defp accumulator(element), do: element

  defp add_product(sum, x, y), do: sum + convert(x, sum.element) * convert(y, sum.element)

  defp converted(%{element: element} = tensor, element), do: tensor

  defp converted(tensor, element),
    do: Tensor.map(%{tensor | element: element}, [tensor], &convert(hd(&1), element))

  # Puts each item at the position that is paired with it.
  defp placed(positions, items),
    do: for({_at, item} <- List.keysort(Enum.zip(positions, items), 0), do: item)

  # The loops are the batch, the rows, the sum, then the columns, so that the innermost is contiguous.
  defp dot_general(%{lhs: lhs, rhs: rhs, result: result} = op) do
    dot = Slang.fields(op.dot_dimension_numbers)
    left = dot.lhs_batching_dimensions ++ dot.lhs_contracting_dimensions
    right = dot.rhs_batching_dimensions ++ dot.rhs_contracting_dimensions
    {free_left, free_right} = {others(Tensor.rank(lhs), left), others(Tensor.rank(rhs), right)}

    {[batch, rows, summed, columns], _count} =
      Enum.map_reduce(
        [dot.lhs_batching_dimensions, free_left, dot.lhs_contracting_dimensions, free_right],
        0,
        fn group, first ->
          {Enum.with_index(group, fn _axis, n -> first + n end), first + length(group)}
        end
      )

    inputs = [
      {lhs, Tensor.dimensions(placed(left ++ free_left, batch ++ summed ++ rows))},
      {rhs, Tensor.dimensions(placed(right ++ free_right, batch ++ summed ++ columns))}
    ]

    zeros = Tensor.fill(%{result | element: accumulator(result.element)}, 0)
    output = {zeros, Tensor.dimensions(batch ++ rows ++ columns)}

    [sums] =
      Tensor.generic(inputs, [output], summed, fn [x, y], [sum] -> [add_product(sum, x, y)] end)

    converted(sums, result.element)
  end

  defp convolution(%{lhs: lhs, rhs: rhs, result: result} = op) do
    layout = Slang.fields(op.dimension_numbers)
    [batches, _features | space] = pick(lhs.shape, layout.input)
    [outputs, inputs | sizes] = pick(rhs.shape, layout.kernel)
    axes = StableHLO.Windows.axes(sizes, op)
    reversed = op.window_reversal || Enum.map(sizes, fn _size -> false end)

    Tensor.tabulate(result, fn index ->
      [batch, output | position] = pick(index, layout.output)
      group = &(output / div(outputs, &1))
      batch = batch + group.(op.batch_group_count) * div(batches, op.batch_group_count)
      first = group.(op.feature_group_count) * inputs

      [sum] =
        Loops.nest(sizes, [Scalar.new(0, accumulator(result.element))], fn offset, sum ->
          {place, inside} = Window.locate(position, offset, axes, space)

          tap =
            for {at, size, back?} <- Enum.zip([offset, sizes, reversed]),
                do: if(back?, do: size - 1 - at, else: at)

          Loops.provided(inside, sum, fn ->
            Loops.repeat(inputs, sum, fn input, [sum] ->
              x = Tensor.at(lhs, placed(layout.input, [batch, first + input | place]))
              [add_product(sum, x, Tensor.at(rhs, placed(layout.kernel, [output, input | tap])))]
            end)
          end)
        end)

      convert(sum, result.element)
    end)
  end

  # Substitutes. `x A = b` is solved as `A' x' = b'`, and an upper triangle from its far end.
  defp triangular_solve(%{a: a, b: b} = op) do
    {batch, [size, _size]} = Enum.split(a.shape, -2)
    flipped? = op.left_side == (op.transpose_a != :NO_TRANSPOSE)
    turned = &if(&2, do: Enum.reverse(&1), else: &1)
    nth = &if(op.lower == flipped?, do: size - 1 - &1, else: &1)
    solution = converted(b, accumulator(b.element))
    [_size, columns] = turned.(Enum.take(b.shape, -2), not op.left_side)

    [solution] =
      Loops.nest(batch ++ [columns, size], [solution], fn index, [x] ->
        {batch, [column, row]} = Enum.split(index, -2)
        unknown = &(batch ++ turned.([nth.(&1), column], not op.left_side))

        coefficient = fn other ->
          entry =
            convert(Tensor.at(a, batch ++ turned.([nth.(row), nth.(other)], flipped?)), x.element)

          if op.transpose_a == :ADJOINT, do: Scalar.conjugate(entry), else: entry
        end

        [rest] =
          Loops.repeat(row, [Tensor.at(x, unknown.(row))], fn known, [rest] ->
            [rest - coefficient.(known) * Tensor.at(x, unknown.(known))]
          end)

        [
          Tensor.put(
            x,
            unknown.(row),
            if(op.unit_diagonal, do: rest, else: rest / coefficient.(row))
          )
        ]
      end)

    converted(solution, b.element)
  end

  # The transform by its definition, one dimension at a time, in double precision.
  defp fft(%{result: result, fft_length: lengths} = op) do
    axes = Enum.take(others(Tensor.rank(result), []), -length(lengths))

    Enum.zip(axes, lengths)
    |> Enum.reduce(converted(op.operand, {:complex, Element.double()}), fn {axis, length},
                                                                           tensor ->
      transform(tensor, axis, length, Enum.at(result.shape, axis), op.fft_type in [:IFFT, :IRFFT])
    end)
    |> converted(result.element)
  end

  defp transform(tensor, axis, length, outputs, inverse?) do
    {given, turn} =
      {Enum.at(tensor.shape, axis), if(inverse?, do: 2, else: -2) * :math.pi() / length}

    Tensor.tabulate(%{tensor | shape: List.replace_at(tensor.shape, axis, outputs)}, fn index ->
      [sum] =
        Loops.repeat(length, [Scalar.new(0, tensor.element)], fn step, [sum] ->
          # The spectrum of real numbers is given by half, which the rest mirrors.
          stored =
            Tensor.at(
              tensor,
              List.replace_at(index, axis, select(step < given, step, length - step))
            )

          angle = convert(rem(step * Enum.at(index, axis), length), Element.double()) * turn

          root =
            Scalar.complex(Functions.compute(:cos, [angle]), Functions.compute(:sin, [angle]))

          [sum + select(step < given, stored, Scalar.conjugate(stored)) * root]
        end)

      if inverse?, do: sum / length, else: sum
    end)
  end
end
