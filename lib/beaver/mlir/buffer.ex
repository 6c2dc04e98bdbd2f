defmodule Beaver.MLIR.Buffer do
  @moduledoc """
  The contents of a memref, as `Beaver.MLIR.ExecutionEngine.call/4` takes and returns them.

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

  @typedoc "An integer, a float or an `i1`."
  @type scalar :: number() | boolean() | :nan | :infinity | :neg_infinity

  @typedoc "A scalar, or the two parts of a complex number."
  @type element :: scalar() | {scalar(), scalar()}

  @type t :: %__MODULE__{data: binary(), shape: [non_neg_integer()], type: String.t()}
  @type element_type :: atom() | String.t()
  @type nx_type :: {:s | :u | :f | :bf | :c, pos_integer()}

  # Where several have one type in Nx, the first is what it becomes.
  @nx_types for(
              {prefix, kind} <- [i: :s, si: :s, ui: :u],
              bits <- [8, 16, 32, 64],
              do: {"#{prefix}#{bits}", {kind, bits}}
            ) ++
              for(bits <- [16, 32, 64], do: {"f#{bits}", {:f, bits}}) ++
              [{"bf16", {:bf, 16}}, {"complex<f32>", {:c, 64}}, {"complex<f64>", {:c, 128}}] ++
              [{"index", {:s, 64}}, {"i1", {:u, 8}}]

  @doc """
  Packs nested lists. A lone value gives rank 0, and a complex number is a pair.

  Raises `ArgumentError` for ragged rows, or a value that the type cannot hold.
  """
  @spec new(list() | element(), element_type()) :: t()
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
  @spec to_list(t()) :: list() | element()
  def to_list(%__MODULE__{} = buffer) do
    buffer.data |> Scalar.decode(to_string(buffer.type)) |> Scalar.nest(buffer.shape)
  end

  @doc """
  What `Nx.to_binary/1`, `Nx.shape/1` and `Nx.type/1` give, as a buffer.

  Signed integers become signless ones, as `arith` takes them.

      iex> Beaver.MLIR.Buffer.from_nx(<<1, 255>>, {2}, {:s, 8})
      %Beaver.MLIR.Buffer{data: <<1, 255>>, shape: [2], type: "i8"}
  """
  @spec from_nx(binary(), tuple(), nx_type()) :: t()
  def from_nx(data, shape, type) when is_tuple(shape) do
    {name, _type} =
      List.keyfind(@nx_types, type, 1) ||
        raise ArgumentError, "no buffer holds Nx's type #{inspect(type)}"

    from_binary(data, Tuple.to_list(shape), name)
  end

  @doc """
  The binary and the type for `Nx.from_binary/2`, and the shape for `Nx.reshape/2`.

      iex> Beaver.MLIR.Buffer.to_nx(Beaver.MLIR.Buffer.new([[true, false]], :i1))
      {<<1, 0>>, {1, 2}, {:u, 8}}
  """
  @spec to_nx(t()) :: {binary(), shape :: tuple(), nx_type()}
  def to_nx(%__MODULE__{data: data, shape: shape, type: name}) do
    {_name, type} =
      List.keyfind(@nx_types, to_string(name), 0) ||
        raise ArgumentError, "Nx has no type for #{name}"

    {data, List.to_tuple(shape), type}
  end

  defp size!(shape, type) do
    if not (is_list(shape) and Enum.all?(shape, &(is_integer(&1) and &1 >= 0))) do
      raise ArgumentError, "a shape is a list of non-negative integers, got: #{inspect(shape)}"
    end

    Enum.product(shape) * Scalar.size(Scalar.parse!(to_string(type)))
  end
end
