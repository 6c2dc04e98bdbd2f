defmodule Beaver.MLIR.FrozenRewritePatternSet do
  @moduledoc """
  Patterns that can be applied many times, and keep their states in between.

  They are destructed on `destroy/1`, or when the set is garbage collected.
  """

  alias Beaver.MLIR.Ledger
  alias Beaver.MLIR.Rewrite.Set

  @derive {Inspect, only: []}
  defstruct [:ctx, :ledger, :host, :live]

  @type t :: %__MODULE__{}

  @doc "Destructs the patterns. It does nothing to a set that is gone already."
  @spec destroy(t()) :: :ok
  def destroy(set), do: Set.destroy(Ledger.holder!(set, [__MODULE__]))

  @doc "The same as `destroy/1`."
  @spec threaded_destroy(Beaver.MLIR.Context.t(), t()) :: :ok
  def threaded_destroy(_ctx, set), do: destroy(set)
end
