defmodule Beaver.MLIR.ShapedType do
  @moduledoc """
  Beaver's accessors of tensors, memrefs and vectors. `Beaver.MLIR.Type` has shorter ones.

  Each raises `ArgumentError` for another type, and those about dimensions for an unranked one.
  """

  alias Beaver.MLIR.{Builtin, Type}

  @dynamic Bitwise.bsl(-1, 63)

  @doc "The number of dimensions."
  @spec rank(Type.t()) :: non_neg_integer()
  def rank(type), do: length(shape!(type))

  @doc "The size of one dimension."
  @spec dim_size(Type.t(), non_neg_integer()) :: non_neg_integer() | :dynamic
  def dim_size(type, index), do: Builtin.at!(shape!(type), index, "dimension", type)

  @doc "Whether the dimension is `?`."
  @spec dynamic_dim?(Type.t(), non_neg_integer()) :: boolean()
  def dynamic_dim?(type, index), do: dim_size(type, index) == :dynamic

  @doc "Whether the dimension's size is known."
  @spec static_dim?(Type.t(), non_neg_integer()) :: boolean()
  def static_dim?(type, index), do: not dynamic_dim?(type, index)

  @doc "See `Beaver.MLIR.Type.static_shape?/1`."
  @spec static?(Type.t()) :: boolean()
  def static?(type), do: Type.static_shape?(shaped!(type))

  @doc "See `Beaver.MLIR.Type.element_type/1`."
  @spec element_type(Type.t()) :: Type.t()
  def element_type(type), do: Type.element_type(shaped!(type))

  @doc "The number of elements of a static shape."
  @spec num_elements(Type.t()) :: non_neg_integer()
  def num_elements(type) do
    Type.element_count(shaped!(type)) ||
      raise ArgumentError, "cannot count the elements of a dynamic shaped type: #{type}"
  end

  @doc "The integer by which MLIR means `:dynamic`. Constructors take either."
  @spec dynamic_size() :: neg_integer()
  def dynamic_size, do: @dynamic

  @doc "The same as `dynamic_size/0`."
  @spec dynamic_stride_or_offset() :: neg_integer()
  def dynamic_stride_or_offset, do: @dynamic

  @doc "Whether it is `:dynamic` or `dynamic_size/0`."
  @spec dynamic_stride_or_offset?(integer() | :dynamic) :: boolean()
  def dynamic_stride_or_offset?(number), do: number in [:dynamic, @dynamic]

  @doc "The opposite of `dynamic_stride_or_offset?/1`."
  @spec static_stride_or_offset?(integer() | :dynamic) :: boolean()
  def static_stride_or_offset?(number), do: not dynamic_stride_or_offset?(number)

  defp shaped!(type),
    do: if(Type.shaped?(type), do: type, else: raise(ArgumentError, "not a shaped type: #{type}"))

  defp shape!(type), do: Type.shape(shaped!(type)) || raise(ArgumentError, "#{type} has no rank")
end
