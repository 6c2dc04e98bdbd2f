defmodule Beaver.Slang.Fields do
  @moduledoc false
  # What the generated accessors call.

  alias Zirium.Native

  @spec fetch!(Beaver.Slang.subject(), String.t(), String.t() | nil) :: Beaver.Slang.field()
  def fetch!(subject, name, owner), do: Native.call(:declared_field, {subject, name, owner})
end
