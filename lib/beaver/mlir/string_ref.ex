defmodule Beaver.MLIR.StringRef do
  @moduledoc """
  A string, as the functions of `Beaver.MLIR.CAPI` take it. Everything else takes binaries.
  """

  @enforce_keys [:data]
  defstruct @enforce_keys

  @type t :: %__MODULE__{data: binary()}

  @doc "Wraps a string, or an atom's name."
  @spec create(String.t() | atom() | t()) :: t()
  def create(string), do: %__MODULE__{data: Beaver.Options.name!(string)}

  defimpl String.Chars do
    def to_string(%{data: data}), do: data
  end
end
