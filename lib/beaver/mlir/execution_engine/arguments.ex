defmodule Beaver.MLIR.ExecutionEngine.Arguments do
  @moduledoc false
  # Converts between Elixir values and the bytes that a compiled function takes and gives.

  alias Beaver.MLIR.{Buffer, ExecutionEngine, Scalar, Type}

  @typedoc "A scalar's type, or a memref's element type and shape."
  @type parameter :: String.t() | {String.t(), Type.shape()}

  @spec encode!([ExecutionEngine.argument()], [parameter()], String.t()) :: list()
  def encode!(arguments, parameters, function) do
    if not is_list(arguments) or length(arguments) != length(parameters) do
      raise ArgumentError,
            "\"#{function}\" takes #{length(parameters)} arguments (#{names(parameters)}), " <>
              "got: #{inspect(arguments, charlists: :as_lists)}"
    end

    for {{argument, parameter}, position} <-
          arguments |> Enum.zip(parameters) |> Enum.with_index(1) do
      try do
        encode(argument, parameter)
      rescue
        error in ArgumentError ->
          message = "argument #{position} of \"#{function}\": #{error.message}"
          reraise ArgumentError, message, __STACKTRACE__
      end
    end
  end

  @doc "What an Elixir function gave compiled code: anything for no result, and a list for several."
  @spec encode_results!(term(), [parameter()]) :: list()
  def encode_results!(_ignored, []), do: []
  def encode_results!(result, [parameter]), do: [encode(result, parameter)]

  def encode_results!(results, parameters) when length(results) == length(parameters),
    do: Enum.zip_with(results, parameters, &encode/2)

  def encode_results!(other, parameters),
    do: raise(ArgumentError, "expected a list of (#{names(parameters)}), got: #{inspect(other)}")

  @spec decode(list(), [parameter()]) :: [ExecutionEngine.result()]
  def decode(results, parameters) do
    Enum.zip_with(results, parameters, fn
      {data, shape}, {element, _declared} -> %Buffer{data: data, shape: shape, type: element}
      bytes, type -> hd(Scalar.decode(bytes, type))
    end)
  end

  @spec read_back([ExecutionEngine.argument()], [binary()]) :: [Buffer.t()]
  def read_back(arguments, contents) do
    Enum.zip_with(for({:inout, buffer} <- arguments, do: buffer), contents, &%{&1 | data: &2})
  end

  @doc "A box fits a type of its own width. Its signedness is the caller's reading of the bits."
  @spec check_boxes!([Beaver.Native.box()], [parameter()], String.t()) :: :ok
  def check_boxes!(boxes, parameters, what) do
    given = Enum.map(boxes, &box_type/1)

    if Enum.map(given, &storage/1) != Enum.map(parameters, &storage/1) do
      raise ArgumentError, "#{what} are (#{names(parameters)}), got boxes for (#{names(given)})"
    end

    :ok
  end

  defp box_type(%module{ref: _}), do: Beaver.Native.type_name(module)
  defp box_type(other), do: raise(ArgumentError, "expected a box, got: #{inspect(other)}")

  defp storage({_element, _shape} = memref), do: memref

  defp storage(type) do
    with {kind, width} when kind != :float <- Scalar.parse!(type), do: width
  end

  defp encode({:inout, %Buffer{} = buffer}, {_element, _shape} = memref) do
    put_elem(encode(buffer, memref), 2, true)
  end

  defp encode(%Buffer{} = buffer, {element, _shape} = memref) do
    if to_string(buffer.type) != element do
      raise ArgumentError, "expected a #{name(memref)}, got a buffer of #{buffer.type}"
    end

    {buffer.data, buffer.shape, false}
  end

  defp encode(other, {_element, _shape} = memref) do
    raise ArgumentError,
          "expected a Beaver.MLIR.Buffer for #{name(memref)}, got: #{inspect(other)}"
  end

  defp encode(value, type), do: Scalar.encode!([value], type)

  defp names(parameters), do: Enum.map_join(parameters, ", ", &name/1)

  defp name({element, shape}) do
    "memref<#{Enum.map_join(shape, &if(&1 == :dynamic, do: "?x", else: "#{&1}x"))}#{element}>"
  end

  defp name(type), do: type
end
