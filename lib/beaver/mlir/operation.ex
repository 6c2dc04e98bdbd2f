defmodule Beaver.MLIR.Operation do
  @moduledoc """
  An op: its parts, its place, and changes to both.

  `op[:name]` or `op["name"]` gives an attribute, or `nil`.

  An index out of range, and any change that would leave IR pointing at nothing, raises
  `ArgumentError`. Inside a pattern, changes made here are reported to its driver.
  """

  use Zirium.Runtime.Handle

  @behaviour Access

  alias Beaver.{Changeset, Deferred, MLIR, Options, Walker}
  alias Beaver.MLIR.{Attribute, Block, IRMapping, Location, OpOperand, Region, Value}
  alias Zirium.Runtime.Native

  @type name :: String.t() | atom()

  @doc """
  Makes an op. One from a changeset is detached; one from a `Beaver.SSA` is also inserted.

  A detached op is freed with the IR whose values it uses, or with its last handle if it uses none.
  In a callback it is freed on return.
  """
  @spec create(Changeset.t() | Beaver.SSA.t()) :: t()
  def create(%Changeset{} = changeset), do: Changeset.Builder.create(changeset)

  def create(%{__struct__: Beaver.SSA} = ssa) do
    op =
      %Changeset{name: ssa.op, context: ssa.ctx, location: ssa.loc}
      |> Changeset.add_argument(ssa.arguments)
      |> Changeset.add_argument(List.wrap(ssa.filler))
      |> Changeset.add_result(ssa.results)
      |> create()

    case ssa.ip do
      nil -> :ok
      %Block{} = block -> Block.append(block, op)
      rewriter -> MLIR.RewriterBase.insert(rewriter, op)
    end

    op
  end

  @doc "The op that a module is. An op is given back as it is."
  @spec from_module(MLIR.ir()) :: t()
  def from_module(%{__struct__: kind} = ir) when kind in [MLIR.Module, __MODULE__] do
    %{ir | __struct__: __MODULE__}
  end

  def from_module(other) do
    raise MLIR.HandleError, reason: :wrong_kind, expected: MLIR.Module, handle: other
  end

  @doc "The full name, such as `\"arith.addi\"`."
  @spec name(MLIR.ir()) :: String.t()
  def name(op), do: Native.op_name(op)

  @doc "The op's location."
  @spec location(MLIR.ir()) :: Location.t()
  def location(op), do: Native.op_location(op)

  @doc "Whether the op is of a kind that ends a block."
  @spec terminator?(MLIR.ir()) :: boolean()
  def terminator?(op), do: Native.op_is_terminator(op)

  @doc "See `Beaver.MLIR.Context.infer_type?/2`."
  @spec infer_type?(MLIR.ir()) :: boolean()
  def infer_type?(op), do: MLIR.Context.infer_type?(MLIR.context(op), name(op))

  @doc "See `Beaver.MLIR.Context.infer_shaped?/2`."
  @spec infer_shaped?(MLIR.ir()) :: boolean()
  def infer_shaped?(op), do: MLIR.Context.infer_shaped?(MLIR.context(op), name(op))

  @doc "The result at `index`."
  @spec result(t(), non_neg_integer()) :: Value.t()
  def result(op, index), do: Native.op_result(op, index)

  @doc "The value of the operand at `index`."
  @spec operand(t(), non_neg_integer()) :: Value.t()
  def operand(op, index), do: Native.op_operand(op, index)

  @doc "The operand at `index`, as a use."
  @spec op_operand(t(), non_neg_integer()) :: OpOperand.t()
  def op_operand(op, index), do: Native.op_use(op, index)

  @doc "The region at `index`."
  @spec region(MLIR.ir(), non_neg_integer()) :: Region.t()
  def region(op, index), do: Native.op_region(op, index)

  @doc "The successor at `index`."
  @spec successor(t(), non_neg_integer()) :: Block.t()
  def successor(op, index), do: Native.op_successor(op, index)

  @doc "The results, as a walker."
  @spec results(MLIR.ir()) :: Walker.t()
  defdelegate results(op), to: Walker

  @doc "The operands' values, as a walker."
  @spec operands(MLIR.ir()) :: Walker.t()
  defdelegate operands(op), to: Walker

  @doc "The regions, as a walker."
  @spec regions(MLIR.ir()) :: Walker.t()
  defdelegate regions(op), to: Walker

  @doc "The successors, as a walker."
  @spec successors(MLIR.ir()) :: Walker.t()
  defdelegate successors(op), to: Walker

  @doc "The attributes by name, inherent and discardable alike."
  @spec attributes(MLIR.ir()) :: %{String.t() => Attribute.t()}
  def attributes(op), do: Map.new(Native.op_attributes(op))

  @doc "The block that holds the op, or `nil` if it is detached."
  @spec block(MLIR.ir()) :: Block.t() | nil
  def block(op), do: Native.op_block(op)

  @doc "The op around this one, or `nil`."
  @spec parent(MLIR.ir()) :: t() | nil
  def parent(op), do: Native.op_parent(op)

  @doc "The next op in the block, or `nil`."
  @spec next(MLIR.ir()) :: t() | nil
  def next(op), do: Native.op_next(op)

  @doc "The previous op in the block, or `nil`."
  @spec previous(MLIR.ir()) :: t() | nil
  def previous(op), do: Native.op_previous(op)

  @doc "Every op beneath this one, parents first; with `name`, only the ops of that name."
  @spec descendants(MLIR.ir(), String.t() | nil) :: [t()]
  def descendants(op, name \\ nil), do: Native.op_descendants(op, name)

  @doc """
  Sets an attribute to an attribute, a type, a deferred one of either, or text to parse.
  """
  @spec set_attribute(MLIR.ir(), name(), term()) :: :ok
  def set_attribute(op, name, value) do
    attribute = Changeset.Builder.attribute(value, MLIR.context(op))
    Native.op_set_attribute(op, {Options.name!(name), attribute})
  end

  @doc "Removes an attribute, if the op has it."
  @spec remove_attribute(MLIR.ir(), name()) :: :ok
  def remove_attribute(op, name), do: Native.op_remove_attribute(op, Options.name!(name))

  @doc "Sets the op's location."
  @spec set_location(MLIR.ir(), Deferred.t(Location.t())) :: :ok
  def set_location(op, location) do
    Native.op_set_location(op, Deferred.create(location, MLIR.context(op)))
  end

  @doc "Makes the operand at `index` use `value`."
  @spec set_operand(t(), non_neg_integer(), Value.t()) :: :ok
  def set_operand(op, index, value), do: Native.op_set_operand(op, index, value)

  @doc "Replaces all operands. Their number may change."
  @spec set_operands(t(), Enumerable.t()) :: :ok
  def set_operands(op, values), do: Native.op_set_operands(op, Enum.to_list(values))

  @doc "Makes the successor at `index` be `block`."
  @spec set_successor(t(), non_neg_integer(), Block.t()) :: :ok
  def set_successor(op, index, block), do: Native.op_set_successor(op, index, block)

  @doc "Puts the op just before `other`, wherever it is now."
  @spec move_before(MLIR.ir(), t()) :: :ok
  def move_before(op, other), do: Native.op_move(op, other, false)

  @doc "Puts the op just after `other`, wherever it is now."
  @spec move_after(MLIR.ir(), t()) :: :ok
  def move_after(op, other), do: Native.op_move(op, other, true)

  @doc "Takes the op out of its block, to be inserted elsewhere."
  @spec detach(MLIR.ir()) :: :ok
  def detach(op), do: Native.op_detach(op)

  @doc "Erases the op and all beneath it. Nothing outside it may still use its values."
  @spec erase(MLIR.ir()) :: :ok
  def erase(op), do: Native.op_erase(op)

  @doc "The same as `erase/1`."
  @spec destroy(MLIR.ir()) :: :ok
  def destroy(op), do: erase(op)

  @doc """
  A detached copy of the op.

  ## Options

    * `:mapping` - a `Beaver.MLIR.IRMapping`. The copy uses mapped values and blocks in place of
      the originals, and what it defines is added to the mapping
    * `:regions` - `false` leaves the copy's regions empty
  """
  @spec clone(MLIR.ir(), keyword()) :: t()
  def clone(op, opts \\ []) do
    opts = Options.validate!(opts, [mapping: nil, regions: true], "clone")
    mapping = opts[:mapping]
    regions? = Options.boolean!(opts, :regions)

    known =
      if mapping, do: IRMapping.pairs(mapping, Native.op_used_from_outside(op)), else: {[], []}

    {copy, originals, copies} = Native.op_clone(op, known, regions?, mapping != nil)

    for {from, to} <- Enum.zip(originals, copies), not is_struct(from, Region) do
      IRMapping.map(mapping, from, to)
    end

    copy
  end

  @doc """
  Whether two ops have the same structure, regions included, as MLIR's `OperationEquivalence` says.

  What they use from outside must be the same values, in any order if the op is commutative. The
  options are booleans: `:ignore_locations`, `:ignore_discardable_attributes`, `:ignore_properties`,
  and `:ignore_commutativity`, which makes the order count.
  """
  @spec equivalent?(MLIR.ir(), MLIR.ir(), keyword()) :: boolean()
  def equivalent?(a, b, opts \\ []), do: Native.op_is_equivalent(a, b, equivalence(opts))

  @doc "A number that ops share if they are `equivalent?/3` under these options, within one VM."
  @spec structural_hash(MLIR.ir(), keyword()) :: non_neg_integer()
  def structural_hash(op, opts \\ []), do: Native.op_structural_hash(op, equivalence(opts))

  defp equivalence(opts) do
    flags =
      ~w(ignore_locations ignore_discardable_attributes ignore_properties ignore_commutativity)a

    opts = Options.validate!(opts, Enum.map(flags, &{&1, false}), "operation equivalence")
    Map.new(flags, &{&1, Options.boolean!(opts, &1)})
  end

  @doc "Runs `fun` with the op's `Beaver.MLIR.SymbolTable`, which lasts until it returns."
  @doc beaver: true
  @spec with_symbol_table(MLIR.ir(), (MLIR.SymbolTable.t() -> result)) :: result when result: var
  def with_symbol_table(op, fun), do: MLIR.View.lend(MLIR.SymbolTable.create(op), fun)

  @doc "Fetches an attribute by atom or string."
  @impl Access
  @spec fetch(MLIR.ir(), name()) :: {:ok, Attribute.t()} | :error
  def fetch(op, name) do
    name = if is_atom(name) and name != nil, do: name, else: Options.name!(name)

    case Native.op_attribute(op, name) do
      nil -> :error
      attribute -> {:ok, attribute}
    end
  end

  @impl Access
  def get_and_update(op, name, update) do
    case update.(op[name]) do
      {got, value} ->
        set_attribute(op, name, value)
        {got, op}

      :pop ->
        pop(op, name)
    end
  end

  @impl Access
  def pop(op, name) do
    attribute = op[name]
    remove_attribute(op, name)
    {attribute, op}
  end
end
