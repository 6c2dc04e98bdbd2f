defmodule Beaver.MLIR.RewriterBase do
  @moduledoc """
  Changes IR at an insertion point, and tells the driver at work on it.

  Every function here also takes a `Beaver.MLIR.PatternRewriter` or a
  `Beaver.MLIR.ConversionPatternRewriter`. A pattern's rewriter starts just before its op.
  """

  use Zirium.Runtime.Handle, printable: false

  alias Beaver.MLIR
  alias Beaver.MLIR.{Block, Context, Operation, Region, Value}
  alias Zirium.Runtime.Native

  @type rewriter :: t() | MLIR.PatternRewriter.t() | MLIR.ConversionPatternRewriter.t()

  @type position ::
          {:before | :after, Operation.t()}
          | {:after | :after_value, Value.t()}
          | {:start | :end, Block.t()}
          | :clear
          | :current

  @typedoc "An op, whose results are meant; one value; or several."
  @type replacement :: Operation.t() | Value.t() | Enumerable.t()

  @doc """
  A rewriter for use outside patterns, as in a pass. That of an op inserts just before the op, and
  that of a context has no insertion point.
  """
  @spec create(Context.t() | Operation.t()) :: t()
  def create(%{__struct__: Operation} = op) do
    rewriter = create(MLIR.context(op))
    set_insertion_point_before(rewriter, op)
    rewriter
  end

  def create(ctx), do: Native.rewriter_create(ctx)

  @doc "The rewriter's context."
  @spec context(rewriter()) :: Context.t()
  def context(rewriter), do: MLIR.context(rewriter)

  @doc "Sets the insertion point."
  @spec set_insertion_point(rewriter(), position()) :: :ok
  def set_insertion_point(rewriter, :clear), do: Native.rewriter_set_point(rewriter, nil)

  def set_insertion_point(rewriter, :current),
    do: set_insertion_point(rewriter, insertion_point(rewriter))

  def set_insertion_point(rewriter, {:after_value, value}),
    do: set_insertion_point(rewriter, {:after, value})

  def set_insertion_point(rewriter, {side, _anchor} = position)
      when side in [:before, :after, :start, :end] do
    Native.rewriter_set_point(rewriter, position)
  end

  def set_insertion_point(_rewriter, other) do
    raise ArgumentError,
          "expected {:before, op}, {:after, op}, {:start, block}, {:end, block} or :clear, " <>
            "got: #{inspect(other)}"
  end

  @doc "Leaves the rewriter with no insertion point."
  @spec clear_insertion_point(rewriter()) :: :ok
  def clear_insertion_point(rewriter), do: set_insertion_point(rewriter, :clear)

  @doc "Inserts just before `op` from now on."
  @spec set_insertion_point_before(rewriter(), Operation.t()) :: :ok
  def set_insertion_point_before(rewriter, op), do: set_insertion_point(rewriter, {:before, op})

  @doc "Inserts just after `op` from now on."
  @spec set_insertion_point_after(rewriter(), Operation.t()) :: :ok
  def set_insertion_point_after(rewriter, op), do: set_insertion_point(rewriter, {:after, op})

  @doc "Inserts just after the definition of `value` from now on."
  @spec set_insertion_point_after_value(rewriter(), Value.t()) :: :ok
  def set_insertion_point_after_value(rewriter, value) do
    set_insertion_point(rewriter, {:after, value})
  end

  @doc "Inserts at the start of `block` from now on."
  @spec set_insertion_point_to_start(rewriter(), Block.t()) :: :ok
  def set_insertion_point_to_start(rewriter, block) do
    set_insertion_point(rewriter, {:start, block})
  end

  @doc "Inserts at the end of `block` from now on."
  @spec set_insertion_point_to_end(rewriter(), Block.t()) :: :ok
  def set_insertion_point_to_end(rewriter, block),
    do: set_insertion_point(rewriter, {:end, block})

  @doc "The insertion point, in the form that `set_insertion_point/2` takes."
  @spec insertion_point(rewriter()) :: position()
  def insertion_point(rewriter) do
    case Native.rewriter_point(rewriter) do
      nil -> :clear
      {block, nil} -> {:end, block}
      {_block, next} -> {:before, next}
    end
  end

  @doc "The same as `insertion_point/1`."
  @doc beaver: true
  @spec save_insertion_point(rewriter()) :: position()
  def save_insertion_point(rewriter), do: insertion_point(rewriter)

  @doc "The same as `set_insertion_point/2`."
  @doc beaver: true
  @spec restore_insertion_point(rewriter(), position()) :: :ok
  def restore_insertion_point(rewriter, saved), do: set_insertion_point(rewriter, saved)

  @doc "The block of the insertion point, or `nil`."
  @spec insertion_block(rewriter()) :: Block.t() | nil
  def insertion_block(rewriter) do
    with {block, _next} <- Native.rewriter_point(rewriter), do: block
  end

  @doc "The same as `insertion_block/1`."
  @spec block(rewriter()) :: Block.t() | nil
  def block(rewriter), do: insertion_block(rewriter)

  @doc "The op just after the insertion point, or `nil`."
  @spec operation_after_insertion(rewriter()) :: Operation.t() | nil
  def operation_after_insertion(rewriter) do
    with {_block, next} <- Native.rewriter_point(rewriter), do: next
  end

  @doc """
  Runs `fun`, at `position` if one is given, and then restores the insertion point.

  If `fun` erased the op or block that the point was at, the point stays where `fun` left it.
  """
  @spec with_insertion_point(rewriter(), position() | nil, (() -> result)) :: result
        when result: var
  def with_insertion_point(rewriter, position \\ nil, fun) do
    saved = insertion_point(rewriter)
    if position, do: set_insertion_point(rewriter, position)

    try do
      fun.()
    after
      if saved == :clear or not MLIR.stale?(elem(saved, 1)) do
        set_insertion_point(rewriter, saved)
      end
    end
  end

  @doc "Inserts a detached op, and gives it."
  @spec insert(rewriter(), Operation.t()) :: Operation.t()
  def insert(rewriter, op) do
    Native.rewriter_insert(rewriter, op)
    op
  end

  @doc "Inserts a copy of `op`, and gives it. Takes the options of `Operation.clone/2`."
  @spec clone(rewriter(), Operation.t(), keyword()) :: Operation.t()
  def clone(rewriter, op, opts \\ []), do: insert(rewriter, Operation.clone(op, opts))

  @doc "Inserts a copy of `op` whose regions are empty, and gives it."
  @spec clone_without_regions(rewriter(), Operation.t()) :: Operation.t()
  def clone_without_regions(rewriter, op), do: clone(rewriter, op, regions: false)

  @doc "Makes a block just before `block`, moves the insertion point into it, and gives it."
  @spec create_block_before(rewriter(), Block.t(), [Block.argument()]) :: Block.t()
  def create_block_before(rewriter, block, arguments \\ []) do
    new_block(rewriter, block, arguments)
  end

  @doc "Makes a block at the end of `region`, moves the insertion point into it, and gives it."
  @spec create_block(rewriter(), Region.t(), [Block.argument()]) :: Block.t()
  def create_block(rewriter, region, arguments \\ []), do: new_block(rewriter, region, arguments)

  defp new_block(rewriter, destination, arguments) do
    block = Block.create(arguments, ctx: context(rewriter))
    move_blocks(rewriter, block, destination, false)
    set_insertion_point_to_end(rewriter, block)
    block
  end

  @doc "Copies the blocks of `region` to just before a block, or to the end of a region."
  @spec clone_region_before(rewriter(), Region.t(), Block.t() | Region.t()) :: :ok
  def clone_region_before(rewriter, region, destination) do
    move_blocks(rewriter, region, destination, true)
  end

  @doc "Moves the blocks of `region` to just before a block, or to the end of a region."
  @spec inline_region_before(rewriter(), Region.t(), Block.t() | Region.t()) :: :ok
  def inline_region_before(rewriter, region, destination) do
    move_blocks(rewriter, region, destination, false)
  end

  @doc "Moves `block` to just before another, or to the end of a region."
  @spec move_block_before(rewriter(), Block.t(), Block.t() | Region.t()) :: :ok
  def move_block_before(rewriter, block, destination) do
    move_blocks(rewriter, block, destination, false)
  end

  defp move_blocks(rewriter, source, destination, copy?) do
    Native.region_move_blocks(checked(rewriter, source), destination, copy?)
  end

  @doc "Moves the ops of `source` to just before `op`, with `values` for its arguments."
  @spec inline_block_before(rewriter(), Block.t(), Operation.t(), Enumerable.t()) :: :ok
  def inline_block_before(rewriter, source, op, values \\ []) do
    Native.rewriter_inline_block(rewriter, source, op, Enum.to_list(values))
  end

  @doc "Moves the ops of `source` to the end of `destination`, with `values` for its arguments."
  @spec merge_blocks(rewriter(), Block.t(), Block.t(), Enumerable.t()) :: :ok
  def merge_blocks(rewriter, source, destination, values \\ []) do
    Native.rewriter_inline_block(rewriter, source, destination, Enum.to_list(values))
  end

  @doc "Moves `op` and the ops after it into a new block that follows theirs, and gives that."
  @spec split_block_before(rewriter(), Operation.t()) :: Block.t()
  def split_block_before(rewriter, op), do: Native.block_split(checked(rewriter, op))

  @doc "Moves `op` to just before `other`."
  @spec move_op_before(rewriter(), Operation.t(), Operation.t()) :: :ok
  def move_op_before(rewriter, op, other), do: Native.op_move(checked(rewriter, op), other, false)

  @doc "Moves `op` to just after `other`."
  @spec move_op_after(rewriter(), Operation.t(), Operation.t()) :: :ok
  def move_op_after(rewriter, op, other), do: Native.op_move(checked(rewriter, op), other, true)

  @doc """
  Redirects the uses of `op`'s results, and erases it.

  The counts must agree, and so must the types, except in a conversion.
  """
  @spec replace_op(rewriter(), Operation.t(), replacement()) :: :ok
  def replace_op(rewriter, op, %kind{} = replacement) when kind in [Operation, Value] do
    Native.rewriter_replace_op(rewriter, op, replacement)
  end

  def replace_op(rewriter, op, values) do
    Native.rewriter_replace_op(rewriter, op, values(values))
  end

  @doc "`replace_op/3` with a list of values."
  @spec replace_op_with_values(rewriter(), Operation.t(), Enumerable.t()) :: :ok
  def replace_op_with_values(rewriter, op, values), do: replace_op(rewriter, op, values)

  @doc "`replace_op/3` with the results of another op."
  @spec replace_op_with_operation(rewriter(), Operation.t(), Operation.t()) :: :ok
  def replace_op_with_operation(rewriter, op, other), do: replace_op(rewriter, op, other)

  @doc "Erases `op`. Its results must be unused, except in a conversion."
  @spec erase_op(rewriter(), Operation.t()) :: :ok
  def erase_op(rewriter, op), do: Native.rewriter_erase_op(rewriter, op)

  @doc "Erases `block` and its ops."
  @spec erase_block(rewriter(), Block.t()) :: :ok
  def erase_block(rewriter, block), do: Native.block_erase(checked(rewriter, block))

  @doc "Redirects the uses of a value, of several, or of an op's results. Erases nothing."
  @spec replace(rewriter(), replacement(), replacement()) :: :ok
  def replace(rewriter, from, to) do
    Enum.each(pairs(from, to), fn {old, new} ->
      Native.value_replace_uses(checked(rewriter, old), new)
    end)
  end

  @doc "`replace/3` for one value."
  @spec replace_all_uses_with(rewriter(), Value.t(), Value.t()) :: :ok
  def replace_all_uses_with(rewriter, from, to), do: replace(rewriter, from, to)

  @doc "`replace/3` for lists of values."
  @spec replace_all_value_range_uses_with(rewriter(), Enumerable.t(), Enumerable.t()) :: :ok
  def replace_all_value_range_uses_with(rewriter, from, to), do: replace(rewriter, from, to)

  @doc "`replace/3` from an op to a list of values."
  @spec replace_all_op_uses_with_value_range(rewriter(), Operation.t(), Enumerable.t()) :: :ok
  def replace_all_op_uses_with_value_range(rewriter, op, to), do: replace(rewriter, op, to)

  @doc "`replace/3` from one op to another."
  @spec replace_all_op_uses_with_operation(rewriter(), Operation.t(), Operation.t()) :: :ok
  def replace_all_op_uses_with_operation(rewriter, op, to), do: replace(rewriter, op, to)

  @doc "Redirects the uses of `op`'s results by the ops that are directly in `block`."
  @spec replace_op_uses_within_block(rewriter(), Operation.t(), replacement(), Block.t()) :: :ok
  def replace_op_uses_within_block(rewriter, op, values, block) do
    Enum.each(pairs(op, values), fn {from, to} ->
      Native.value_replace_some_uses(checked(rewriter, from), to, [], block)
    end)
  end

  @doc "Redirects the uses of `from`, but for those by one op or a list of ops."
  @spec replace_all_uses_except(rewriter(), Value.t(), Value.t(), Operation.t() | [Operation.t()]) ::
          :ok
  def replace_all_uses_except(rewriter, from, to, except) do
    Native.value_replace_some_uses(checked(rewriter, from), to, List.wrap(except), nil)
  end

  @doc "Announces changes to `op` in place. Zirium's own setters need no announcing."
  @spec start_op_modification(rewriter(), Operation.t()) :: :ok
  def start_op_modification(rewriter, op), do: modification(rewriter, op, :start)

  @doc "Ends a modification of `op`, and keeps it."
  @spec finalize_op_modification(rewriter(), Operation.t()) :: :ok
  def finalize_op_modification(rewriter, op), do: modification(rewriter, op, :finalize)

  @doc "Ends a modification of `op` that changed nothing."
  @spec cancel_op_modification(rewriter(), Operation.t()) :: :ok
  def cancel_op_modification(rewriter, op), do: modification(rewriter, op, :cancel)

  defp modification(rewriter, op, step) do
    Native.rewriter_modification(rewriter, op, step)
  end

  defp checked(rewriter, ir) do
    Native.rewriter_check(rewriter, ir)
    ir
  end

  defp pairs(from, to) do
    {from, to} = {values(from), values(to)}

    if length(from) != length(to) do
      raise ArgumentError, "cannot replace #{length(from)} values with #{length(to)}"
    end

    Enum.zip(from, to)
  end

  defp values(%{__struct__: Operation} = op), do: Enum.to_list(Operation.results(op))
  defp values(%{__struct__: Beaver.Walker} = walker), do: Enum.to_list(walker)
  defp values(list) when is_list(list), do: list
  defp values(value), do: [value]
end
