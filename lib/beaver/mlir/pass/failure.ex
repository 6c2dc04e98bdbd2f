defmodule Beaver.MLIR.Pass.Failure do
  @moduledoc false
  # What `Beaver.MLIR.Pass.fail!/2` raises, and a pass's runner reports without a stack trace.

  defexception [:location, :message]

  @type t :: %__MODULE__{location: Beaver.MLIR.Location.t(), message: String.t()}
end
