defmodule Beaver.MLIR.Identifier do
  @moduledoc """
  The name of an op's attribute. `to_string/1` gives its text.
  """

  @enforce_keys [:name]
  defstruct @enforce_keys

  @type t :: %__MODULE__{name: String.t()}

  defimpl String.Chars do
    def to_string(%{name: name}), do: name
  end
end
