defmodule StableHLO.Lowering.Elementwise do
  @moduledoc "The ops that compute each element by itself. Where `arith` is undefined, they are not."

  use StableHLO.Lowering.Operators

  alias StableHLO.Lowering.Functions

  @spec patterns() :: [StableHLO.Lowering.pattern()]
  def patterns do
    plain = for {op, formula} <- formulas() ++ functions(), do: {op, &each(&1, formula)}

    plain ++
      [
        {StableHLO.convert(), fn op -> each(op, &convert(&1, op.result.element)) end},
        {StableHLO.compare(), fn op -> each(op, &comparison(op, &1, &2)) end},
        {StableHLO.reduce_precision(),
         fn op -> each(op, &reduce_precision(&1, op.exponent_bits, op.mantissa_bits)) end}
      ]
  end

  defp each(op, formula), do: Tensor.map(op.result, op.operands, &apply(formula, &1))

  defp formulas do
    [
      {StableHLO.abs(), &absolute/1},
      {StableHLO.add(), &Scalar.add/2},
      {StableHLO.and(), &Scalar.both/2},
      {StableHLO.ceil(), &math("ceil", &1)},
      {StableHLO.clamp(), &minimum(maximum(&2, &1), &3)},
      {StableHLO.complex(), &Scalar.complex/2},
      {StableHLO.count_leading_zeros(), &math("ctlz", &1)},
      {StableHLO.divide(), &divide/2},
      {StableHLO.floor(), &math("floor", &1)},
      {StableHLO.imag(), &Scalar.imag/1},
      {StableHLO.is_finite(), &(absolute(&1) < :infinity)},
      {StableHLO.maximum(), &maximum/2},
      {StableHLO.minimum(), &minimum/2},
      {StableHLO.multiply(), &Scalar.multiply/2},
      {StableHLO.negate(), &negate/1},
      {StableHLO.not(), &Scalar.invert/1},
      {StableHLO.or(), &Scalar.either/2},
      {StableHLO.popcnt(), &math("ctpop", &1)},
      {StableHLO.power(), &power/2},
      {StableHLO.real(), &Scalar.real/1},
      {StableHLO.remainder(), &remainder/2},
      {StableHLO.round_nearest_afz(), &math("round", &1)},
      {StableHLO.round_nearest_even(), &math("roundeven", &1)},
      {StableHLO.select(), &select/3},
      {StableHLO.shift_left(), &select(within_width?(&2), &1 <<< &2, 0)},
      {StableHLO.shift_right_arithmetic(), &shift_right_arithmetic/2},
      {StableHLO.shift_right_logical(), &select(within_width?(&2), &1 >>> &2, 0)},
      {StableHLO.sign(), &sign/1},
      {StableHLO.subtract(), &Scalar.subtract/2},
      {StableHLO.xor(), &Scalar.differing/2},
      {StableHLO.atan2(), &Functions.compute(:atan2, [&1, &2])},
      {CHLO.conj(), &Scalar.conjugate/1},
      {CHLO.next_after(), &next_after/2},
      {CHLO.square(), &(&1 * &1)}
    ]
  end

  defp functions do
    renamed = [
      cosine: :cos,
      sine: :sin,
      exponential: :exp,
      exponential_minus_one: :expm1,
      log_plus_one: :log1p
    ]

    for {dialect, ops} <- [
          {StableHLO, Keyword.keys(renamed) ++ ~w(cbrt log logistic rsqrt sqrt tan tanh)a},
          {CHLO,
           ~w(acos acosh asin asinh atan atanh bessel_i1e cosh digamma erf erf_inv erfc lgamma sinh tan)a}
        ],
        op <- ops,
        do: {apply(dialect, op, []), &Functions.compute(Keyword.get(renamed, op, op), [&1])}
  end

  defp math(name, x), do: Scalar.emit("math.#{name}", [x], x.element)

  defp absolute(%{element: {:complex, _}} = z), do: Functions.magnitude(z)
  defp absolute(%{element: {:float, _, _}} = x), do: math("absf", x)
  defp absolute(x), do: select(x < 0, negate(x), x)

  defp sign(%{element: {:complex, _}} = z), do: Functions.compute(:sign, [z])
  defp sign(x), do: select(x > 0, 1, select(x < 0, -1, x))

  defp maximum(%{element: {:complex, _}} = x, y), do: select(x > y, x, y)
  defp maximum(x, y), do: max(x, y)

  defp minimum(%{element: {:complex, _}} = x, y), do: select(x < y, x, y)
  defp minimum(x, y), do: min(x, y)

  # As in XLA, dividing by zero sets every bit and leaves the dividend, and an overflow wraps round.
  defp divide(%{element: {:complex, _}} = x, y), do: Functions.compute(:quotient, [x, y])
  defp divide(%{element: {:float, _, _}} = x, y), do: x / y
  defp divide(x, y), do: select(compare(y, :EQ, 0), -1, x / safe_divisor(x, y))

  defp remainder(%{element: {:float, _, _}} = x, y), do: rem(x, y)
  defp remainder(x, y), do: select(compare(y, :EQ, 0), x, rem(x, safe_divisor(x, y)))

  defp safe_divisor(%{element: {:signed, bits}} = x, y),
    do:
      select(
        compare(y, :EQ, 0) ||| (compare(x, :EQ, 1 <<< (bits - 1)) &&& compare(y, :EQ, -1)),
        1,
        y
      )

  defp safe_divisor(_x, y), do: max(y, 1)

  defp power(%{element: {kind, bits}} = x, y) when is_integer(bits) do
    [product | _] =
      Loops.repeat(bits, [Scalar.new(1, x.element), x, y], fn _bit, [product, square, rest] ->
        [
          select(compare(rest &&& 1, :EQ, 1), product * square, product),
          square * square,
          rest >>> 1
        ]
      end)

    if kind == :signed,
      do: select(y < 0 &&& compare(absolute(x), :NE, 1), 0, product),
      else: product
  end

  defp power(x, y), do: Functions.compute(:pow, [x, y])

  defp within_width?(%{element: {_kind, bits}} = amount),
    do: convert(amount, {:unsigned, bits}) < bits

  defp shift_right_arithmetic(%{element: {_kind, bits}} = x, amount),
    do:
      Scalar.emit("arith.shrsi", [x, select(within_width?(amount), amount, bits - 1)], x.element)

  defp comparison(%{compare_type: :TOTALORDER} = op, x, y),
    do: compare(total_order(x), op.comparison_direction, total_order(y))

  defp comparison(op, x, y), do: compare(x, op.comparison_direction, y)

  @doc "A key that orders all floats: -NaN, -infinity, ..., -0, +0, ..., infinity, NaN."
  @spec total_order(Scalar.t()) :: Scalar.t()
  def total_order(%{element: {:float, _, _} = float} = x) do
    bits = Scalar.bitcast(x, {:signed, Element.bits(float)})
    select(bits < 0, bxor(bits, 2 ** (Element.bits(float) - 1) - 1), bits)
  end

  def total_order(x), do: x

  defp next_after(%{element: float} = x, y) do
    [from, to] = for it <- [x, y], do: Scalar.bitcast(it, {:signed, Element.bits(float)})
    stepped = select(compare(x < y, :EQ, x > 0), from + 1, from - 1)
    least = (to &&& 1 <<< (Element.bits(float) - 1)) ||| 1
    next = Scalar.bitcast(select(compare(x, :EQ, 0), least, stepped), float)
    select(compare(x, :NE, x) ||| compare(y, :NE, y), :nan, select(compare(x, :EQ, y), y, next))
  end

  defp reduce_precision(
         %{element: {:float, exponent, mantissa} = float} = x,
         exponent_bits,
         mantissa_bits
       ) do
    bits =
      x |> Scalar.bitcast({:unsigned, Element.bits(float)}) |> round_off(mantissa - mantissa_bits)

    bits =
      if exponent_bits < exponent, do: clip(bits, float, 2 ** (exponent_bits - 1) - 1), else: bits

    select(compare(x, :NE, x), x, Scalar.bitcast(bits, float))
  end

  # To the nearest, and a tie to the even one.
  defp round_off(bits, count) do
    if count > 0,
      do: (bits + (2 ** (count - 1) - 1) + (bits >>> count &&& 1)) >>> count <<< count,
      else: bits
  end

  # What is too large for the narrower exponent becomes infinite, and what is too small zero.
  defp clip(bits, {:float, exponent, mantissa}, reach) do
    {bias, infinity} = {2 ** (exponent - 1) - 1, (2 ** exponent - 1) <<< mantissa}
    {sign, scale} = {bits &&& 1 <<< (exponent + mantissa), (bits &&& infinity) >>> mantissa}
    select(scale > bias + reach, sign ||| infinity, select(scale <= bias - reach, sign, bits))
  end
end
