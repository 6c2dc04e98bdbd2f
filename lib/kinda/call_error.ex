defmodule Kinda.CallError do
  @moduledoc """
  Raised by `Beaver.MLIR.TypeConverter.destroy/1` while a pattern still uses the converter.

  It has this name so that programs written for Beaver can rescue it.
  """

  defexception [:message]

  @type t :: %__MODULE__{message: String.t()}
end
