defmodule StableHLO.Lowering.Scalar do
  @moduledoc """
  One element at run time, and the arithmetic that `arith` and `complex` have for it.

  Each function builds its ops where the running pattern is. Where one takes two scalars, either may
  be an Elixir number, which gets the other's type.
  """

  use Beaver

  alias StableHLO.Lowering.Element

  @enforce_keys [:value, :element]
  defstruct @enforce_keys

  @type t :: %__MODULE__{value: MLIR.Value.t(), element: Element.t()}
  @type like :: t() | number() | :nan | :infinity

  @doc "Builds an op of one result. Scalars among the arguments stand for their values."
  @spec emit(String.t(), list(), Element.t()) :: t()
  def emit(name, arguments, element) do
    arguments = Enum.map(arguments, &with(%__MODULE__{value: value} <- &1, do: value))

    mlir do: %__MODULE__{
           value: Beaver.SSA.op(name, arguments) >>> Element.type(element),
           element: element
         }
  end

  @doc "Makes a constant of a number. A scalar stays as it is."
  @spec new(like(), Element.t()) :: t()
  def new(%__MODULE__{} = scalar, _element), do: scalar
  def new(number, {:complex, part}), do: complex(new(number, part), 0)

  def new(number, element) do
    make =
      if elem(element, 0) == :float, do: &MLIR.Attribute.float/2, else: &MLIR.Attribute.integer/2

    emit("arith.constant", [value: make.(Element.type(element), number)], element)
  end

  # The ops for booleans, signed and unsigned integers, floats and complex numbers.
  for {name, ops} <- [
        add: ~w(arith.ori arith.addi arith.addi arith.addf complex.add),
        subtract: ~w(arith.xori arith.subi arith.subi arith.subf complex.sub),
        multiply: ~w(arith.andi arith.muli arith.muli arith.mulf complex.mul),
        quotient: ~w(arith.divui arith.divsi arith.divui arith.divf complex.div),
        rest: ~w(arith.remui arith.remsi arith.remui arith.remf),
        larger: ~w(arith.ori arith.maxsi arith.maxui arith.maximumf),
        smaller: ~w(arith.andi arith.minsi arith.minui arith.minimumf),
        both: ~w(arith.andi arith.andi arith.andi),
        either: ~w(arith.ori arith.ori arith.ori),
        differing: ~w(arith.xori arith.xori arith.xori),
        shift_up: ~w(arith.shli arith.shli arith.shli),
        shift_down: ~w(arith.shrui arith.shrui arith.shrui)
      ] do
    kinds =
      Map.new(
        [index: Enum.at(ops, 1)] ++ Enum.zip(~w(boolean signed unsigned float complex)a, ops)
      )

    @doc "Builds `#{Enum.at(ops, 1)}`, or its twin for the scalars' type."
    @spec unquote(name)(like(), like()) :: t()
    def unquote(name)(x, y) do
      [%{element: element} | _] = pair = alike(x, y)

      case Map.fetch(unquote(Macro.escape(kinds)), elem(element, 0)) do
        {:ok, op} -> emit(op, pair, element)
        :error -> raise ArgumentError, "this op is not defined for #{elem(element, 0)} elements"
      end
    end
  end

  @doc "Compares. Only `:NE` holds of NaN, and complex numbers are in the order of their parts."
  @spec compare(like(), :EQ | :NE | :GE | :GT | :LE | :LT, like()) :: t()
  def compare(x, direction, y) do
    [x, y] = alike(x, y)
    test = &emit(&1, [x, y, predicate: String.downcase("#{&2}#{direction}")], Element.boolean())

    case elem(x.element, 0) do
      :complex ->
        select(
          compare(real(x), :EQ, real(y)),
          compare(imag(x), direction, imag(y)),
          compare(real(x), direction, real(y))
        )

      :float ->
        test.("arith.cmpf", if(direction == :NE, do: "u", else: "o"))

      _integer when direction in [:EQ, :NE] ->
        test.("arith.cmpi", "")

      kind ->
        test.("arith.cmpi", if(kind in [:signed, :index], do: "s", else: "u"))
    end
  end

  @spec select(t(), like(), like()) :: t()
  def select(condition, yes, no) do
    [%{element: element} | _] = pair = alike(yes, no)
    emit("arith.select", [condition | pair], element)
  end

  @spec negate(t()) :: t()
  def negate(%{element: {:float, _, _}} = x), do: emit("arith.negf", [x], x.element)
  def negate(%{element: {:complex, _}} = x), do: emit("complex.neg", [x], x.element)
  def negate(x), do: subtract(0, x)

  @doc "Flips each bit."
  @spec invert(t()) :: t()
  def invert(x), do: differing(x, -1)

  @spec complex(like(), like()) :: t()
  def complex(real, imag) do
    [%{element: part} | _] = pair = alike(real, imag)
    emit("complex.create", pair, {:complex, part})
  end

  @spec real(t()) :: t()
  def real(%{element: {:complex, part}} = z), do: emit("complex.re", [z], part)
  def real(x), do: x

  @spec imag(t()) :: t()
  def imag(%{element: {:complex, part}} = z), do: emit("complex.im", [z], part)
  def imag(x), do: new(0, x.element)

  @spec conjugate(t()) :: t()
  def conjugate(%{element: {:complex, _}} = z), do: complex(real(z), negate(imag(z)))
  def conjugate(x), do: x

  @doc "The same bits, as another type of that width."
  @spec bitcast(t(), Element.t()) :: t()
  def bitcast(%{element: element} = x, element), do: x
  def bitcast(x, element), do: emit("arith.bitcast", [x], element)

  @doc "The nearest value of another type. A float saturates as an integer, and NaN gives 0."
  @spec convert(t(), Element.t()) :: t()
  def convert(%{element: element} = x, element), do: x
  def convert(x, {:complex, part}), do: complex(convert(real(x), part), convert(imag(x), part))
  def convert(%{element: {:complex, _}} = z, element), do: convert(real(z), element)
  def convert(x, {:boolean, 1}), do: compare(x, :NE, 0)

  def convert(%{element: {:index, _}} = x, to),
    do: convert(emit("arith.index_cast", [x], {:signed, 64}), to)

  def convert(x, {:index, _} = index) do
    within = if x.element == {:unsigned, 64}, do: smaller(x, 2 ** 62), else: x
    emit("arith.index_cast", [convert(within, {:signed, 64})], index)
  end

  def convert(%{element: {:float, _, _} = from} = x, {:float, _, _} = to) do
    cond do
      Element.bits(from) < Element.bits(to) -> emit("arith.extf", [x], to)
      Element.bits(from) > Element.bits(to) -> emit("arith.truncf", [x], to)
      true -> x |> convert(Element.single()) |> convert(to)
    end
  end

  def convert(%{element: {:float, _, _}} = x, {kind, bits} = to) do
    x = convert(x, Element.double())

    {op, least} =
      if kind == :signed, do: {"arith.fptosi", -(2 ** (bits - 1))}, else: {"arith.fptoui", 0}

    whole = select(compare(x, :GE, least + 2 ** bits), least + 2 ** bits - 1, emit(op, [x], to))
    select(compare(x, :NE, x), 0, select(compare(x, :LE, least), least, whole))
  end

  def convert(%{element: {kind, _}} = x, {:float, _, _} = to),
    do: emit(if(kind == :signed, do: "arith.sitofp", else: "arith.uitofp"), [x], to)

  def convert(%{element: {kind, from}} = x, {_kind, bits} = to) do
    cond do
      from == bits -> %{x | element: to}
      from > bits -> emit("arith.trunci", [x], to)
      true -> emit(if(kind == :signed, do: "arith.extsi", else: "arith.extui"), [x], to)
    end
  end

  defp alike(%__MODULE__{element: element} = x, y), do: [x, new(y, element)]
  defp alike(x, %__MODULE__{element: element} = y), do: [new(x, element), y]
  defp alike(x, y), do: [new(x, Element.index()), new(y, Element.index())]
end
