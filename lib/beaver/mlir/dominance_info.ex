defmodule Beaver.MLIR.DominanceInfo do
  @moduledoc """
  MLIR's dominance analysis: `a` dominates `b` if control cannot reach `b` without passing `a`.

  A question is about two ops or two blocks of the same IR, which need not verify.
  """

  alias Beaver.MLIR
  alias Beaver.MLIR.{Block, Operation, Value, View}
  alias Zirium.Runtime.Native

  @derive {Inspect, only: []}
  defstruct [:op, :destroyed]

  @type t :: %__MODULE__{}
  @type place :: Operation.t() | Block.t()

  @doc "The analysis of the IR that `ir` is in."
  @spec create(MLIR.ir()) :: t()
  def create(ir), do: View.new(__MODULE__, ir)

  @doc "Ends the analysis. May be repeated."
  @spec destroy(t()) :: :ok
  def destroy(info), do: View.destroy(info, __MODULE__)

  @doc "Runs `fun` with an analysis that lasts until it returns."
  @spec with_info(MLIR.ir(), (t() -> result)) :: result when result: var
  def with_info(ir, fun), do: View.lend(create(ir), fun)

  @doc "Gives `info`. Its answers follow changes to the IR without this."
  @spec invalidate(t()) :: t()
  def invalidate(info) do
    op!(info)
    info
  end

  @doc "Whether `a` dominates `b`. Each dominates itself, and what is inside it."
  @spec dominates?(t(), place(), place()) :: boolean()
  def dominates?(info, a, b), do: Native.dominance_holds(op!(info), a, b, false)

  @doc "Like `dominates?/3`, but false of equals."
  @spec properly_dominates?(t(), place(), place()) :: boolean()
  def properly_dominates?(info, a, b), do: dominates?(info, a, b) and not MLIR.equal?(a, b)

  @doc "Whether `op` defines the value, or may use it."
  @spec value_dominates?(t(), Value.t(), Operation.t()) :: boolean()
  def value_dominates?(info, value, op),
    do: value_properly_dominates?(info, value, op) or MLIR.equal?(Value.definer(value), op)

  @doc "Whether `op` may use the value."
  @spec value_properly_dominates?(t(), Value.t(), Operation.t()) :: boolean()
  def value_properly_dominates?(info, value, op),
    do: Native.dominance_of_value(op!(info), value, op)

  @doc "The last block that control passes on every way to both, or `nil`."
  @spec nearest_common_dominator(t(), Block.t(), Block.t()) :: Block.t() | nil
  def nearest_common_dominator(info, a, b), do: Native.dominance_common(op!(info), a, b)

  @doc "Whether control can reach the block from the entry of its region."
  @spec reachable_from_entry?(t(), Block.t()) :: boolean()
  def reachable_from_entry?(info, block), do: Native.dominance_reaches(op!(info), block)

  defp op!(info), do: View.op!(info, __MODULE__)
end
