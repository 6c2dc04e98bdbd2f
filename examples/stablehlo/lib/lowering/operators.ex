defmodule StableHLO.Lowering.Operators do
  @moduledoc """
  Elixir's operators, extended to scalars, so that a lowering reads as the formula that it builds.

  On two numbers each is Elixir's own. `/` on integer scalars rounds toward zero.
  """

  alias StableHLO.Lowering.Scalar

  @arithmetic [
    +: :add,
    -: :subtract,
    *: :multiply,
    /: :quotient,
    rem: :rest,
    min: :smaller,
    max: :larger
  ]
  @bitwise [&&&: :both, |||: :either, bxor: :differing, <<<: :shift_up, >>>: :shift_down]
  @comparisons [<: :LT, <=: :LE, >: :GT, >=: :GE]
  @replaced for {name, _function} <- @arithmetic ++ @comparisons, do: {name, 2}

  defmacro __using__(_options) do
    quote do
      import Kernel, except: unquote(@replaced)
      import StableHLO.Lowering.Operators, warn: false

      import StableHLO.Lowering.Scalar,
        only: [compare: 3, convert: 2, negate: 1, select: 3],
        warn: false

      alias StableHLO.Lowering.{Element, Loops, Scalar, Tensor}, warn: false
    end
  end

  for {home, table} <- [{Kernel, @arithmetic}, {Bitwise, @bitwise}], {name, function} <- table do
    @spec unquote(name)(Scalar.like(), Scalar.like()) :: Scalar.like()
    def unquote(name)(x, y) when is_number(x) and is_number(y),
      do: unquote(home).unquote(name)(x, y)

    def unquote(name)(x, y), do: Scalar.unquote(function)(x, y)
  end

  for {name, direction} <- @comparisons do
    @spec unquote(name)(Scalar.like(), Scalar.like()) :: Scalar.t() | boolean()
    def unquote(name)(x, y) when is_number(x) and is_number(y), do: Kernel.unquote(name)(x, y)
    def unquote(name)(x, y), do: Scalar.compare(x, unquote(direction), y)
  end
end
