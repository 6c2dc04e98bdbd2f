defmodule Beaver.MLIR.Scalar do
  @moduledoc false
  # Numbers as MLIR stores them: little-endian, and padded to whole bytes.

  import Bitwise

  @type t ::
          {:signless | :signed | :unsigned, pos_integer()}
          | {:float, 16 | 32 | 64}
          | :bf16
          | {:complex, t()}
  @type real :: Beaver.MLIR.Buffer.scalar()
  @type value :: Beaver.MLIR.Buffer.element()

  @non_finite [:nan, :infinity, :neg_infinity]

  @doc "Reads a type's name, such as `\"ui8\"`. Gives nil for one whose bits we cannot convert."
  @spec parse(String.t()) :: t() | nil
  def parse("index"), do: {:signed, 64}
  def parse("bf16"), do: :bf16
  def parse("f" <> bits) when bits in ~w(16 32 64), do: {:float, String.to_integer(bits)}
  def parse("i" <> bits), do: integer(:signless, bits)
  def parse("si" <> bits), do: integer(:signed, bits)
  def parse("ui" <> bits), do: integer(:unsigned, bits)

  def parse("complex<" <> rest) do
    if part = parse(String.trim_trailing(rest, ">")), do: {:complex, part}
  end

  def parse(_other), do: nil

  defp integer(signedness, digits) do
    case Integer.parse(digits) do
      {bits, ""} when bits > 0 -> {signedness, bits}
      _other -> nil
    end
  end

  @spec parse!(String.t()) :: t()
  def parse!(name) do
    parse(name) ||
      raise ArgumentError,
            "#{name} is not one of iN, siN, uiN, index, f16, bf16, f32, f64 or complex<...>"
  end

  @doc "The bytes of one value."
  @spec size(t()) :: pos_integer()
  def size(:bf16), do: 2
  def size({:complex, part}), do: 2 * size(part)
  def size({_kind, bits}), do: div(bits + 7, 8)

  @doc "The values one after another. Raises `ArgumentError` for one that the type cannot hold."
  @spec encode!([value()], String.t()) :: binary()
  def encode!(values, name) do
    type = parse!(name)

    for value <- values, into: <<>> do
      encode(value, type) || raise ArgumentError, "#{inspect(value)} does not fit in #{name}"
    end
  end

  @spec decode(binary(), String.t()) :: [value()]
  def decode(bytes, name) do
    type = parse!(name)
    size = size(type)
    for <<one::binary-size(size) <- bytes>>, do: decode_one(one, type)
  end

  @doc "The shape of nested lists, and their values in row-major order."
  @spec flatten!(value() | list()) :: {[non_neg_integer()], [term()]}
  def flatten!([]), do: {[0], []}

  def flatten!(rows) when is_list(rows) do
    {shapes, values} = rows |> Enum.map(&flatten!/1) |> Enum.unzip()

    case Enum.uniq(shapes) do
      [shape] ->
        {[length(rows) | shape], Enum.concat(values)}

      several ->
        raise ArgumentError,
              "the rows have different shapes: #{inspect(several, charlists: :as_lists)}"
    end
  end

  def flatten!(value), do: {[], [value]}

  @doc "The reverse of `flatten!/1`."
  @spec nest([term()], [non_neg_integer()]) :: term()
  def nest([value], []), do: value
  def nest(values, [_length]), do: values
  def nest([], [0 | _rest]), do: []
  def nest([], [rows | rest]), do: List.duplicate(nest([], rest), rows)

  def nest(values, [_rows | rest]),
    do: values |> Enum.chunk_every(Enum.product(rest)) |> Enum.map(&nest(&1, rest))

  defp encode({real, imaginary}, {:complex, part}) do
    with first when is_binary(first) <- encode(real, part),
         second when is_binary(second) <- encode(imaginary, part),
         do: first <> second
  end

  defp encode(_value, {:complex, _part}), do: nil

  defp encode(value, {:float, bits}) when value in @non_finite, do: non_finite(value, bits)

  defp encode(value, {:float, bits})
       when is_number(value) and abs(value) <= 1.7976931348623157e308 do
    bytes = <<value::float-little-size(bits)>>
    if is_float(decode_one(bytes, {:float, bits})), do: bytes
  end

  defp encode(_value, {:float, _bits}), do: nil

  defp encode(value, :bf16) do
    with <<bits::little-32>> <- encode(value, {:float, 32}) do
      # To the nearest, and a tie to the even one.
      bytes = <<(bits + 0x7FFF + (bits >>> 16 &&& 1)) >>> 16::little-16>>
      if is_float(decode_one(bytes, :bf16)) == is_number(value), do: bytes
    end
  end

  defp encode(value, {:signless, 1}) when is_boolean(value), do: if(value, do: <<1>>, else: <<0>>)

  defp encode(value, {signedness, bits} = type) when is_integer(value) do
    lowest = if signedness == :unsigned, do: 0, else: -(1 <<< (bits - 1))
    beyond = 1 <<< if(signedness == :signed, do: bits - 1, else: bits)
    padded = 8 * size(type)
    if value >= lowest and value < beyond, do: <<value &&& (1 <<< bits) - 1::little-size(padded)>>
  end

  defp encode(_value, _type), do: nil

  defp decode_one(bytes, {:complex, part}) do
    half = size(part)

    {decode_one(binary_part(bytes, 0, half), part),
     decode_one(binary_part(bytes, half, half), part)}
  end

  defp decode_one(bytes, :bf16), do: decode_one(<<0, 0>> <> bytes, {:float, 32})

  defp decode_one(bytes, {:float, bits}) do
    case bytes do
      <<value::float-little-size(bits)>> -> value
      _non_finite -> Enum.find([:infinity, :neg_infinity], :nan, &(non_finite(&1, bits) == bytes))
    end
  end

  defp decode_one(<<byte>>, {:signless, 1}), do: (byte &&& 1) == 1

  defp decode_one(bytes, {signedness, bits}) do
    value = :binary.decode_unsigned(bytes, :little) &&& (1 <<< bits) - 1

    if signedness != :unsigned and value >>> (bits - 1) == 1,
      do: value - (1 <<< bits),
      else: value
  end

  defp non_finite(value, bits) do
    fraction = %{16 => 10, 32 => 23, 64 => 52}[bits]
    infinity = (1 <<< (bits - 1)) - (1 <<< fraction)
    extra = %{infinity: 0, neg_infinity: 1 <<< (bits - 1), nan: 1 <<< (fraction - 1)}
    <<infinity + extra[value]::little-size(bits)>>
  end
end
