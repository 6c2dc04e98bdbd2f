defmodule Beaver.MLIR.LogicalResult do
  @moduledoc """
  Success or failure, with no further detail.
  """

  @enforce_keys [:success?]
  defstruct @enforce_keys

  @type t :: %__MODULE__{success?: boolean()}

  @doc "A success, or a failure if `success?` is false."
  @spec new(boolean()) :: t()
  def new(success?) when is_boolean(success?), do: %__MODULE__{success?: success?}

  @doc "Whether it is a success."
  @spec success?(t()) :: boolean()
  def success?(%__MODULE__{success?: success?}), do: success?

  @doc "Whether it is a failure."
  @spec failure?(t()) :: boolean()
  def failure?(result), do: not success?(result)
end
