defmodule Beaver.MLIR.Buffer do
  @moduledoc """
  The contents of a memref, as `Beaver.MLIR.ExecutionEngine.call/3` takes and returns them.

  `data` holds the elements in row-major order, little-endian and without gaps. `type` is the
  element type as MLIR writes it, and may be given as an atom.

      iex> buffer = Beaver.MLIR.Buffer.new([[1, 2], [3, 4]], :i8)
      %Beaver.MLIR.Buffer{data: <<1, 2, 3, 4>>, shape: [2, 2], type: "i8"}
      iex> Beaver.MLIR.Buffer.to_list(buffer)
      [[1, 2], [3, 4]]
  """

  alias Beaver.MLIR.Scalar

  @enforce_keys [:data, :shape, :type]
  defstruct [:data, :shape, :type]

  @type t :: %__MODULE__{data: binary(), shape: [non_neg_integer()], type: String.t()}
  @type element_type :: atom() | String.t()

  @doc """
  Packs nested lists. A lone value gives rank 0, and a complex number is a pair.

  Raises `ArgumentError` for ragged rows, or a value that the type cannot hold.
  """
  @spec new(list() | Scalar.value(), element_type()) :: t()
  def new(values, type) do
    {shape, flat} = Scalar.flatten!(values)
    from_binary(Scalar.encode!(flat, to_string(type)), shape, type)
  end

  @doc "Wraps packed elements. Raises `ArgumentError` unless their size matches the shape."
  @spec from_binary(binary(), [non_neg_integer()], element_type()) :: t()
  def from_binary(data, shape, type) when is_binary(data) do
    size = size!(shape, type)

    if byte_size(data) != size do
      raise ArgumentError,
            "#{type} elements of shape #{inspect(shape, charlists: :as_lists)} take #{size} bytes, " <>
              "got #{byte_size(data)}"
    end

    %__MODULE__{data: data, shape: shape, type: to_string(type)}
  end

  @doc "A buffer of zeros, for a function that writes into its argument."
  @spec zeros([non_neg_integer()], element_type()) :: t()
  def zeros(shape, type), do: from_binary(:binary.copy(<<0>>, size!(shape, type)), shape, type)

  @doc "The elements as nested lists."
  @spec to_list(t()) :: list() | Scalar.value()
  def to_list(%__MODULE__{} = buffer) do
    buffer.data |> Scalar.decode(to_string(buffer.type)) |> Scalar.nest(buffer.shape)
  end

  defp size!(shape, type) do
    if not (is_list(shape) and Enum.all?(shape, &(is_integer(&1) and &1 >= 0))) do
      raise ArgumentError, "a shape is a list of non-negative integers, got: #{inspect(shape)}"
    end

    Enum.product(shape) * Scalar.size(Scalar.parse!(to_string(type)))
  end
end
