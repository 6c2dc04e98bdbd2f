defmodule StableHLO.Lowering.Movement do
  @moduledoc "The ops that make elements, or move them to places that are known beforehand."

  use StableHLO.Lowering.Operators

  alias Beaver.MLIR.Attribute
  alias StableHLO.Lowering.Window

  @spec patterns() :: [StableHLO.Lowering.pattern()]
  def patterns do
    [
      {StableHLO.constant(), &constant/1},
      {StableHLO.iota(), &iota/1},
      {StableHLO.reshape(), &Tensor.reshape(&1.operand, &1.result.shape)},
      {StableHLO.bitcast_convert(), &bitcast(&1.operand, &1.result)},
      {StableHLO.broadcast_in_dim(), &broadcast_in_dim/1},
      {StableHLO.transpose(), &transpose/1},
      {StableHLO.reverse(), &reverse/1},
      {StableHLO.slice(), &slice/1},
      {StableHLO.concatenate(), &concatenate/1},
      {StableHLO.pad(), &pad/1}
    ]
  end

  defp constant(%{value: value, result: %{element: {:unsigned, _}} = result}),
    do:
      Tensor.constant(
        result,
        Attribute.dense_elements(Attribute.to_buffer(value).data, Tensor.type(result))
      )

  defp constant(op), do: Tensor.constant(op.result, op.value)

  defp iota(%{result: result} = op),
    do: Tensor.tabulate(result, &convert(Enum.at(&1, op.iota_dimension), result.element))

  # The narrower tensor has one more dimension, along which the low bits come first.
  defp bitcast(%{element: element} = operand, %{element: element}), do: operand

  defp bitcast(%{element: from} = operand, %{element: to} = result) do
    {given, wanted} = {Element.bits(from), Element.bits(to)}
    {narrow, wide} = {min(given, wanted), {:unsigned, max(given, wanted)}}
    read = &convert(bits_of(Tensor.at(operand, &1)), wide)

    Tensor.tabulate(result, fn index ->
      bits =
        if given > wanted do
          read.(Enum.drop(index, -1)) >>> convert(List.last(index) * narrow, wide)
        else
          pieces =
            if given == wanted,
              do: [[]],
              else: for(piece <- 0..(div(wanted, given) - 1), do: [piece])

          Enum.reduce(Enum.with_index(pieces, &(read.(index ++ &1) <<< (&2 * narrow))), &|||/2)
        end

      from_bits(convert(bits, {:unsigned, wanted}), to)
    end)
  end

  defp bits_of(%{element: {:complex, part} = complex} = z) do
    [low, high] =
      for it <- [Scalar.real(z), Scalar.imag(z)],
          do: convert(bits_of(it), {:unsigned, Element.bits(complex)})

    low ||| high <<< Element.bits(part)
  end

  defp bits_of(x), do: Scalar.bitcast(x, {:unsigned, Element.bits(x.element)})

  defp from_bits(bits, {:complex, part}) do
    half = &from_bits(convert(&1, {:unsigned, Element.bits(part)}), part)
    Scalar.complex(half.(bits), half.(bits >>> Element.bits(part)))
  end

  defp from_bits(bits, element), do: Scalar.bitcast(bits, element)

  defp broadcast_in_dim(op),
    do:
      read(
        op,
        for(
          {size, axis} <- Enum.zip(op.operand.shape, op.broadcast_dimensions),
          do: if(size == 1, do: 0, else: {:dim, axis})
        )
      )

  defp transpose(%{permutation: permutation} = op),
    do: read(op, for({_from, axis} <- Enum.sort(Enum.with_index(permutation)), do: {:dim, axis}))

  defp reverse(op) do
    read(
      op,
      for {size, axis} <- Enum.with_index(op.operand.shape) do
        if axis in op.dimensions,
          do: {:add, {:mul, {:dim, axis}, -1}, size - 1},
          else: {:dim, axis}
      end
    )
  end

  defp slice(op) do
    Tensor.tabulate(op.result, fn index ->
      Tensor.at(
        op.operand,
        for(
          {at, start, step} <- Enum.zip([index, op.start_indices, op.strides]),
          do: start + at * step
        )
      )
    end)
  end

  defp read(op, index), do: Tensor.map(op.result, [{op.operand, index}], &hd/1)

  defp concatenate(%{dimension: axis} = op) do
    {result, _offset} =
      Enum.reduce(op.inputs, {Tensor.empty(op.result), 0}, fn input, {result, offset} ->
        start =
          for other <- 0..(Tensor.rank(input) - 1), do: if(other == axis, do: offset, else: 0)

        {Tensor.paste(result, start, input), offset + Enum.at(input.shape, axis)}
      end)

    result
  end

  defp pad(%{operand: operand} = op) do
    axes = Enum.zip_with(op.edge_padding_low, op.interior_padding, &%{low: &1, base: &2 + 1})

    Tensor.tabulate(op.result, fn index ->
      {source, inside} = Window.unpad(index, axes, operand.shape)

      hd(
        Loops.provided(inside, [Tensor.at(op.padding_value)], fn ->
          [Tensor.at(operand, source)]
        end)
      )
    end)
  end
end
