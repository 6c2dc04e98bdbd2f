defmodule Beaver.MLIR.PostDominanceInfo do
  @moduledoc """
  MLIR's post-dominance analysis: `a` post-dominates `b` if control cannot go from `b` to the exit
  without passing `a`. It is used as `Beaver.MLIR.DominanceInfo` is.
  """

  alias Beaver.MLIR
  alias Beaver.MLIR.{Block, Operation, View}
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

  @doc "Whether `a` post-dominates `b`. Each post-dominates itself."
  @spec post_dominates?(t(), place(), place()) :: boolean()
  def post_dominates?(info, a, b), do: Native.dominance_holds(op!(info), a, b, true)

  @doc "Like `post_dominates?/3`, but false of equals."
  @spec properly_post_dominates?(t(), place(), place()) :: boolean()
  def properly_post_dominates?(info, a, b),
    do: post_dominates?(info, a, b) and not MLIR.equal?(a, b)

  defp op!(info), do: View.op!(info, __MODULE__)
end
