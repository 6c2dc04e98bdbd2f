defmodule Beaver.SSA do
  @moduledoc """
  An op that is about to be built: what `>>>` hands to the function on its left.
  """

  defstruct [:op, :filler, :ip, :ctx, :loc, :evaluator, arguments: [], results: []]

  @type t :: %__MODULE__{}

  @doc "Builds the op named `op` from `ssa`."
  @spec evaluate(t(), String.t()) :: term()
  def evaluate(%__MODULE__{evaluator: evaluator} = ssa, op), do: evaluator.(%{ssa | op: op})
end
