defmodule Beaver.Slang.Fields do
  @moduledoc false
  # What the generated accessors call.

  alias Zirium.Runtime.Native

  @spec fetch!(Beaver.Slang.subject(), String.t(), String.t() | nil) :: Beaver.Slang.field()
  def fetch!(subject, name, owner), do: read(Native.declared_field(subject, name, owner))

  @doc "A part as the native side gives it."
  @spec read(term()) :: Beaver.Slang.field()
  def read({:plain, attribute}), do: Beaver.MLIR.Attribute.value(attribute)
  def read(part), do: part
end
