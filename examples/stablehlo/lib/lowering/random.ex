defmodule StableHLO.Lowering.Random do
  @moduledoc """
  `rng_bit_generator`, by Threefry-2x32 and Philox-4x32 (Salmon et al., 2011).

  The specification leaves open which element gets which bits. They go where XLA puts them.
  """

  use StableHLO.Lowering.Operators

  @word {:unsigned, 32}
  @long {:unsigned, 64}

  @spec patterns() :: [StableHLO.Lowering.pattern()]
  def patterns, do: [{StableHLO.rng_bit_generator(), &generate/1}]

  defp generate(%{initial_state: state, output: %{element: element} = output} = op) do
    [key, low | rest] = for n <- 0..(hd(state.shape) - 1), do: Tensor.at(state, [n])
    high = List.first(rest, key)
    long? = Element.bits(element) == 64
    threefry? = op.rng_algorithm == :THREE_FRY

    {blocks, place} =
      if threefry? and not long?,
        do: in_pairs(output.shape),
        else: in_order(output.shape, threefry?, long?)

    output =
      Tensor.tabulate(output, fn index ->
        {block, position} = place.(index)
        counter = low + convert(Scalar.new(block, Element.index()), @long)

        words =
          if threefry?,
            do: threefry(halves(key), halves(counter)),
            else:
              philox(halves(key), halves(counter) ++ halves(high + convert(counter < low, @long)))

        items =
          if long?,
            do:
              for(
                [low, high] <- Enum.chunk_every(words, 2),
                do: convert(low, @long) ||| convert(high, @long) <<< 32
              ),
            else: words

        bits =
          Enum.reduce(Enum.with_index(items), hd(items), fn {item, n}, other ->
            select(compare(position, :EQ, n), item, other)
          end)

        Scalar.bitcast(convert(bits, {:unsigned, Element.bits(element)}), element)
      end)

    state = Tensor.put(state, [1], low + blocks)

    [
      if(rest == [] or threefry?,
        do: state,
        else: Tensor.put(state, [2], high + convert(low + blocks < low, @long))
      ),
      output
    ]
  end

  # Both give the number of blocks, and a function from an index to its block and its place there.
  defp in_order(shape, threefry?, long?) do
    each = div(if(threefry?, do: 2, else: 4), if(long?, do: 2, else: 1))

    {div(Enum.product(shape) + each - 1, each),
     &{linear(&1, shape) / each, rem(linear(&1, shape), each)}}
  end

  defp in_pairs([]), do: {1, fn [] -> {0, 0} end}

  defp in_pairs(shape) do
    axis =
      Enum.find_index(shape, &(rem(&1, 2) == 0)) ||
        Enum.find_index(shape, &(&1 == Enum.max(shape)))

    half = List.update_at(shape, axis, &div(&1 + 1, 2))

    {Enum.product(half),
     &{linear(List.update_at(&1, axis, fn at -> at / 2 end), half), rem(Enum.at(&1, axis), 2)}}
  end

  defp linear(index, shape),
    do: Enum.zip_reduce(index, shape, Scalar.new(0, Element.index()), &(&3 * &2 + &1))

  defp halves(long), do: [convert(long, @word), convert(long >>> 32, @word)]

  defp threefry([first, second], [x, y]) do
    key = &Enum.at([first, second, bxor(bxor(first, second), 0x1BD11BDA)], rem(&1, 3))

    for round <- 1..5, reduce: [x + first, y + second] do
      words ->
        [x, y] =
          for turn <- if(rem(round, 2) == 1, do: [13, 15, 26, 6], else: [17, 29, 16, 24]),
              reduce: words do
            [x, y] -> [x + y, bxor(x + y, y <<< turn ||| y >>> (32 - turn))]
          end

        [x + key.(round), y + key.(round + 1) + round]
    end
  end

  defp philox([first, second], counter) do
    for round <- 0..9, reduce: counter do
      [a, b, c, d] ->
        [low, high] = halves(convert(a, @long) * 0xD2511F53)
        [other_low, other_high] = halves(convert(c, @long) * 0xCD9E8D57)
        bump = &rem(round * &1, 2 ** 32)

        [
          bxor(bxor(other_high, b), first + bump.(0x9E3779B9)),
          other_low,
          bxor(bxor(high, d), second + bump.(0xBB67AE85)),
          low
        ]
    end
  end
end
