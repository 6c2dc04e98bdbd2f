defmodule Beaver.MLIR.IntRange do
  @moduledoc """
  The values that an integer can have. Its bits have no sign, so there is a range for each reading.

  An `:int_range` callback gets one for each operand. It may answer with one that leaves a reading
  `nil`, which then follows from the other, or with a plain range, which is signed if it starts
  below zero.
  """

  defstruct [:signed, :unsigned]

  @type t :: %__MODULE__{signed: Range.t() | nil, unsigned: Range.t() | nil}

  @typep bounds :: {integer(), integer()} | nil

  @doc false
  @spec decode({bounds(), bounds()} | nil) :: t() | nil
  def decode(nil), do: nil

  def decode({{lowest, highest}, {least, most}}),
    do: %__MODULE__{signed: lowest..highest//1, unsigned: least..most//1}

  @doc false
  @spec encode!(term()) :: {bounds(), bounds()} | nil
  def encode!(nil), do: nil
  def encode!(%__MODULE__{} = range), do: {bounds(range.signed), bounds(range.unsigned)}
  def encode!(%Range{first: first} = range) when first < 0, do: {bounds(range), nil}
  def encode!(range), do: {nil, bounds(range)}

  defp bounds(nil), do: nil
  defp bounds(%Range{first: first, last: last}), do: {first, last}

  defp bounds(other),
    do: raise(ArgumentError, "expected a range, an IntRange or nil, got: #{inspect(other)}")
end
