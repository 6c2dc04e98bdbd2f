defmodule StableHLO.Lowering.Element do
  @moduledoc """
  An element type, as data.

  Upstream's integers have no sign, so a lowered value cannot say how to divide or compare it. This
  remembers.
  """

  alias Beaver.MLIR
  alias Beaver.MLIR.Type

  @type real :: {:float, exponent_bits :: pos_integer(), mantissa_bits :: pos_integer()}
  @type t ::
          {:boolean | :signed | :unsigned | :index, pos_integer()} | real() | {:complex, real()}

  @floats [
    {{:float, 8, 23}, :f32},
    {{:float, 11, 52}, :f64},
    {{:float, 5, 10}, :f16},
    {{:float, 8, 7}, :bf16}
  ]

  @doc "The element that a StableHLO type stands for."
  @spec of(Type.t()) :: t()
  def of(type) do
    cond do
      Type.complex?(type) ->
        {:complex, of(Type.element_type(type))}

      Type.float?(type) ->
        Enum.find(Enum.map(@floats, &elem(&1, 0)), &MLIR.equal?(type, type(&1)))

      Type.width(type) == 1 ->
        boolean()

      Type.signedness(type) == :unsigned ->
        {:unsigned, Type.width(type)}

      true ->
        {:signed, Type.width(type)}
    end || raise(ArgumentError, "#{type} is not supported")
  end

  @doc "The type that upstream's ops have for it."
  @spec type(t()) :: Type.like()
  def type({:index, _bits}), do: Type.index()
  def type({:complex, part}), do: Type.complex(type(part))
  def type({_integer, bits}), do: Type.i(bits)

  for {float, name} <- @floats,
      do: def(type(unquote(Macro.escape(float))), do: Type.unquote(name)())

  @spec bits(t()) :: pos_integer()
  def bits({:complex, part}), do: 2 * bits(part)
  def bits({:float, exponent, mantissa}), do: 1 + exponent + mantissa
  def bits({_integer, bits}), do: bits

  @spec boolean() :: t()
  def boolean, do: {:boolean, 1}

  @spec index() :: t()
  def index, do: {:index, 64}

  @spec single() :: real()
  def single, do: {:float, 8, 23}

  @spec double() :: real()
  def double, do: {:float, 11, 52}
end
