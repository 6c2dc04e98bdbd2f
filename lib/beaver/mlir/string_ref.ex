defmodule Beaver.MLIR.StringRef do
  @moduledoc """
  A string, as the functions of `Beaver.MLIR.CAPI` take it. Everything else takes binaries.
  """

  @enforce_keys [:data]
  defstruct @enforce_keys

  @type t :: %__MODULE__{data: binary()}

  @doc "Wraps a string, or the text of anything that has one."
  @spec create(String.Chars.t()) :: t()
  def create(string), do: %__MODULE__{data: Beaver.Options.text!(string)}

  @doc "The number of bytes."
  @spec length(t()) :: non_neg_integer()
  def length(string), do: byte_size(Beaver.Options.name!(string))

  defimpl String.Chars do
    def to_string(%{data: data}), do: data
  end
end
