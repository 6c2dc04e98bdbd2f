defmodule Beaver.MLIR.Utilities do
  @moduledoc """
  Upstream's changes to one loop, call or block, for a pass or any other code.

  Handles outside the op that is changed stay valid. After `{:error, text}` the IR is as it was.
  See [Analyses](analyses.md#utilities).
  """

  alias Beaver.MLIR.{Analysis, Block, IRMapping, Operation, RewriterBase, Value}
  alias Beaver.Walker
  alias Zirium.Runtime.Native

  @type result :: :ok | {:error, String.t()}

  @doc """
  Unrolls an `scf.for` or an `affine.for`, in full or by a factor. Not for use in a pattern.

  A factor may leave a second loop for the remaining trips. The handles of the loop and of all in it
  go stale, so unroll inner loops first.
  """
  @spec unroll(Operation.t(), pos_integer() | :full) :: result()
  def unroll(loop, factor \\ :full)
  def unroll(loop, :full), do: attempt(fn -> Native.loop_unroll(loop, nil) end)

  def unroll(loop, factor) when is_integer(factor) and factor > 0,
    do: attempt(fn -> Native.loop_unroll(loop, factor) end)

  def unroll(_loop, other) do
    raise ArgumentError, "the factor must be a positive integer or :full, got: #{inspect(other)}"
  end

  @doc "Replaces a call with a copy of its callee's body. Not for use in a pattern."
  @spec inline_call(Operation.t()) :: result()
  def inline_call(call), do: attempt(fn -> Native.call_inline(call) end)

  @doc """
  Copies the ops of `block` to an insertion point, with `arguments` in place of its own.

  The terminator is left out, and the result is what it would have been given. This is how a lowering
  applies a region, such as the body of a reduction. It works in a pattern, and in a block that is
  still being built.
  """
  @spec apply_block(Block.t(), [Value.t()], Block.t() | RewriterBase.rewriter()) :: [Value.t()]
  def apply_block(block, arguments, ip) do
    own = Enum.to_list(Walker.arguments(block))
    last = Block.terminator(block) || raise(ArgumentError, "the block has no terminator")

    if length(own) != length(arguments),
      do:
        raise(
          ArgumentError,
          "the block takes #{length(own)} argument(s), got #{length(arguments)}"
        )

    IRMapping.with_mapping(fn mapping ->
      Enum.zip_with(own, arguments, &IRMapping.map(mapping, &1, &2))

      for op <- Enum.drop(Walker.operations(block), -1) do
        copy = Operation.clone(op, mapping: mapping)
        if is_struct(ip, Block), do: Block.append(ip, copy), else: RewriterBase.insert(ip, copy)
      end

      for value <- Walker.operands(last), do: IRMapping.lookup(mapping, value) || value
    end)
  end

  @doc "Reorders a block so that each op follows those that it uses. A terminator stays last."
  @spec sort_topologically(Block.t()) :: result()
  def sort_topologically(block) do
    ops = Enum.to_list(Walker.operations(block))
    ops = if Block.terminator(block), do: Enum.drop(ops, -1), else: ops

    case Analysis.topological_order(ops) do
      {:ok, sorted} -> arrange(sorted, ops)
      {:error, :cycle} -> {:error, "the ops of the block use each other in a cycle"}
    end
  end

  # Moves only the ops that are out of place, so that a driver sees no change in a sorted block.
  defp arrange(sorted, ops, moved \\ MapSet.new())
  defp arrange([], _ops, _moved), do: :ok
  defp arrange([%{id: id} | sorted], [%{id: id} | ops], moved), do: arrange(sorted, ops, moved)

  defp arrange([next | later] = sorted, [first | rest] = ops, moved) do
    if first.id in moved do
      arrange(sorted, rest, moved)
    else
      Operation.move_before(next, first)
      arrange(later, ops, MapSet.put(moved, next.id))
    end
  end

  defp attempt(change) do
    change.()
  rescue
    error in ArgumentError -> {:error, error.message}
  end
end
