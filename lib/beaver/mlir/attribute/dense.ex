defmodule Beaver.MLIR.Attribute.Dense do
  @moduledoc false
  # Dense arrays and elements. Numbers cross as one binary where `Beaver.MLIR.Scalar` knows their
  # type, and as an attribute each otherwise.

  alias Beaver.MLIR
  alias Beaver.MLIR.{Attribute, Buffer, Builtin, Scalar, Type}
  alias Zirium.Runtime.Native

  # A few bytes of IR can describe a splat of any size.
  @most_repeats 2 ** 26

  @spec array([Scalar.real()], module() | Type.like(), MLIR.Context.t()) :: Attribute.t()
  def array(values, element, ctx) do
    type = array_element(element, ctx)
    bytes = Scalar.encode!(Builtin.map!(values, & &1), MLIR.to_string(type))
    Native.attribute_build(ctx, {:dense_array, type, bytes})
  end

  defp array_element(module, ctx) when is_atom(module) do
    case Scalar.parse!(Beaver.Native.type_name(module)) do
      {:float, width} -> Type.f(width, ctx: ctx)
      {:unsigned, width} -> Type.ui(width, ctx: ctx)
      {_signless_or_index, width} -> Type.i(width, ctx: ctx)
    end
  end

  defp array_element(type, ctx), do: Builtin.resolve(type, ctx)

  @spec elements(term(), Type.t()) :: Attribute.t()
  def elements(bytes, type) when is_binary(bytes),
    do: Native.dense_from_bytes(type, bytes)

  def elements(%Buffer{} = buffer, type) do
    if {buffer.shape, to_string(buffer.type)} != {Type.shape(type), element_name(type)} do
      raise ArgumentError,
            "a buffer of #{buffer.type} and shape #{show(buffer.shape)} is not a #{type}"
    end

    elements(buffer.data, type)
  end

  def elements(values, type) do
    {shape, flat} = Scalar.flatten!(values)
    name = element_name(type)

    if shape not in [[], [1], Type.shape(type), [Type.element_count(type)]] do
      raise ArgumentError, "values of shape #{show(shape)} do not make a #{type}"
    end

    if Scalar.parse(name) && Enum.all?(flat, &plain?/1) do
      elements(Scalar.encode!(flat, name), type)
    else
      element = Type.element_type(type)
      Native.dense_from_attributes(type, Enum.map(flat, &attribute(&1, element)))
    end
  end

  defp plain?(value), do: is_number(value) or is_atom(value) or match?({_, _}, value)

  defp attribute(value, element) do
    cond do
      is_binary(value) -> Attribute.string(value, ctx: MLIR.context(element))
      not plain?(value) -> Builtin.resolve(value, MLIR.context(element))
      Type.float?(element) -> Attribute.float(element, value)
      true -> Attribute.integer(element, value)
    end
  end

  @spec values(Attribute.t(), Type.t()) :: term()
  def values(attribute, type) do
    shape = Type.shape(type)

    case stored(attribute, type) do
      [_, _ | _] = all ->
        Scalar.nest(all, shape)

      one_or_none ->
        # Even a shape without elements has its outer lists.
        shape |> Enum.take_while(&(&1 > 0)) |> Enum.product() |> repeats!(type)
        one_or_none |> List.first() |> List.duplicate(Enum.product(shape)) |> Scalar.nest(shape)
    end
  end

  @spec splat(Attribute.t(), Type.t()) :: term()
  def splat(attribute, type) do
    case Enum.dedup(stored(attribute, type)) do
      [one] -> one
      _several -> nil
    end
  end

  @spec buffer(Attribute.t(), Type.t()) :: Buffer.t()
  def buffer(attribute, type) do
    {name, count} = {element_name(type), Type.element_count(type)}
    bytes = Native.dense_bytes(attribute)
    splat? = byte_size(bytes) == Scalar.size(Scalar.parse!(name))
    data = if splat?, do: :binary.copy(bytes, repeats!(count, type)), else: bytes
    Buffer.from_binary(data, Type.shape(type), name)
  end

  @doc "In row-major order. A splat gives a stream."
  @spec flat(Attribute.t(), Type.t()) :: Enumerable.t()
  def flat(attribute, type) do
    with [one] <- stored(attribute, type),
         do: Stream.duplicate(one, Type.element_count(type))
  end

  @doc "What `flat/2` gave, as a list."
  @spec spelt_out!(Enumerable.t(), non_neg_integer(), Attribute.t()) :: list()
  def spelt_out!(list, _count, _attribute) when is_list(list), do: list

  def spelt_out!(stream, count, attribute),
    do: Enum.take(stream, repeats!(count, Attribute.type_of(attribute)))

  @doc "One value for a splat."
  @spec stored(Attribute.t(), Type.t()) :: list()
  def stored(attribute, type) do
    name = element_name(type)

    if Scalar.parse(name),
      do: Scalar.decode(Native.dense_bytes(attribute), name),
      else: Enum.map(Native.dense_attributes(attribute), &Attribute.value/1)
  end

  defp repeats!(count, _type) when count <= @most_repeats, do: count

  defp repeats!(_count, type) do
    raise ArgumentError, "a #{type} is too large to spell out: use splat_value/1"
  end

  defp element_name(type), do: type |> Type.element_type() |> MLIR.to_string()
  defp show(shape), do: inspect(shape, charlists: :as_lists)
end
