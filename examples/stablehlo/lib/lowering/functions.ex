defmodule StableHLO.Lowering.Functions do
  @moduledoc """
  Transcendental functions.

  Each is computed in double precision and rounded once, so narrower types get the nearest value.
  """

  use StableHLO.Lowering.Operators

  # `math` lowers these to the C library's own. For the rest it would approximate, so they are called.
  @in_math ~w(exp log sqrt sin cos tan tanh sinh cosh asin acos atan atan2 absf floor)a
  @real [
    acosh: 1,
    asinh: 1,
    atanh: 1,
    cbrt: 1,
    erf: 1,
    erfc: 1,
    expm1: 1,
    hypot: 2,
    lgamma: 1,
    log1p: 1
  ]
  @complex [pow: 2] ++
             for(
               name <-
                 ~w(exp log sqrt sin cos tan tanh sinh cosh asin acos atan asinh acosh atanh)a,
               do: {name, 1}
             )

  @doc "The functions of the C library that lowered code may call, each with its type."
  @spec declarations() :: [{String.t(), Beaver.MLIR.Type.like()}]
  def declarations do
    for {prefix, element, table} <- [
          {"", Element.double(), @real},
          {"c", {:complex, Element.double()}, @complex}
        ],
        {name, arity} <- table,
        type = Element.type(element),
        do: {"#{prefix}#{name}", Beaver.MLIR.Type.function(List.duplicate(type, arity), [type])}
  end

  @doc "Applies a function, by its name in C where it has one."
  @spec compute(atom(), [Scalar.t()]) :: Scalar.t()
  def compute(name, [%{element: element} | _] = arguments) do
    wide =
      if match?({:complex, _}, element), do: {:complex, Element.double()}, else: Element.double()

    convert(wide(name, Enum.map(arguments, &convert(&1, wide))), element)
  end

  defp wide(:rsqrt, [x]), do: 1 / f(:sqrt, x)
  defp wide(:logistic, [x]), do: 1 / (1 + f(:exp, negate(x)))
  defp wide(:quotient, [x, y]), do: x / y
  defp wide(name, [%{element: {:complex, _}} | _] = arguments), do: complex(name, arguments)
  defp wide(:pow, [x, y]), do: Scalar.emit("math.powf", [x, y], x.element)
  defp wide(:erf_inv, [x]), do: erf_inv(x)
  defp wide(:digamma, [x]), do: digamma(x)
  defp wide(:bessel_i1e, [x]), do: bessel_i1e(x)

  defp wide(name, [x | _] = all) when name in @in_math,
    do: Scalar.emit("math.#{name}", all, x.element)

  defp wide(name, arguments), do: call("#{name}", arguments)

  defp complex(:expm1, [z]), do: f(:exp, z) - 1
  defp complex(:log1p, [z]), do: f(:log, z + 1)
  defp complex(:cbrt, [z]), do: f(:exp, f(:log, z) / 3)

  defp complex(:sign, [z]),
    do: select(compare(z, :EQ, 0), z, z / convert(magnitude(z), z.element))

  defp complex(:atan2, [y, x]) do
    i = Scalar.complex(0, Scalar.new(1, Element.double()))
    negate(i) * f(:log, (x + i * y) / f(:sqrt, x * x + y * y))
  end

  defp complex(name, arguments), do: call("c#{name}", arguments)

  @doc "The distance of a complex number from zero."
  @spec magnitude(Scalar.t()) :: Scalar.t()
  def magnitude(z), do: compute(:hypot, [Scalar.real(z), Scalar.imag(z)])

  defp call(name, [x | _] = arguments),
    do: Scalar.emit("func.call", arguments ++ [callee: name], x.element)

  defp f(name, x), do: wide(name, [x])
  defp with_sign_of(magnitude, x), do: Scalar.emit("math.copysign", [magnitude, x], x.element)

  # Winitzki's estimate, then Halley's method. Near 1 the residual comes from erfc, which keeps its digits.
  defp erf_inv(x) do
    size = f(:absf, x)
    log = f(:log1p, negate(size * size))
    half = 2 / (:math.pi() * 0.147) + log / 2
    estimate = f(:sqrt, max(f(:sqrt, half * half - log / 0.147) - half, 0))

    [root] =
      Loops.repeat(4, [estimate], fn _step, [y] ->
        residual = select(size > 0.5, 1 - size - f(:erfc, y), f(:erf, y) - size)
        [y - residual / (2 / :math.sqrt(:math.pi()) * f(:exp, negate(y * y)) + y * residual)]
      end)

    with_sign_of(select(compare(size, :EQ, 1), :infinity, root), x)
  end

  # Reflects to the right, steps up by ten, and sums the asymptotic series there.
  defp digamma(x) do
    right = select(x < 0.5, 1 - x, x)
    far = right + 10
    inverse = 1 / (far * far)

    series =
      List.foldr(
        [1 / 12, -1 / 120, 1 / 252, -1 / 240, 1 / 132, -691 / 32_760, 1 / 12],
        0,
        &((&1 + &2) * inverse)
      )

    value = Enum.reduce(9..0//-1, f(:log, far) - 0.5 / far - series, &(&2 - 1 / (right + &1)))
    fraction = x - f(:floor, x + 0.5)

    reflected =
      select(compare(fraction, :EQ, 0), :nan, value - :math.pi() / f(:tan, :math.pi() * fraction))

    select(x < 0.5, reflected, value)
  end

  # The power series up to 25, and the asymptotic one beyond.
  defp bessel_i1e(x) do
    size = f(:absf, x)

    near =
      series(50, fn k -> size * size / (4 * k * (k + 1)) end) * size / 2 * f(:exp, negate(size))

    far =
      series(20, fn k -> ((2 * k - 1) * (2 * k - 1) - 4) / (8 * k * size) end) /
        f(:sqrt, 2 * :math.pi() * size)

    with_sign_of(select(size > 25, far, near), x)
  end

  # 1 + r(1) + r(1) r(2) + ..., summed from its small end.
  defp series(terms, ratio) do
    one = Scalar.new(1, Element.double())

    hd(
      Loops.repeat(terms, [one], fn step, [sum] ->
        [1 + ratio.(convert(terms - step, one.element)) * sum]
      end)
    )
  end
end
