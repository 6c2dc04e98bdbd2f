defmodule Beaver.Slang.Fields do
  @moduledoc false
  # What the generated accessors call.

  alias Zirium.Runtime.Native

  @spec fetch!(Beaver.Slang.subject(), String.t(), String.t() | nil) :: Beaver.Slang.field()
  def fetch!(subject, name, owner), do: Native.declared_field(subject, name, owner)
end
