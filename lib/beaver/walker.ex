defmodule Beaver.Walker do
  @moduledoc """
  The parts of ops, blocks, regions and values, as enumerables; and walks over whole trees.

  A walker reads its container each time it is enumerated, and all at once, so the IR may change
  during the enumeration. `walker[index]` gives one element, or `nil`, without that cost. Attributes enumerate as
  `{identifier, attribute}`, and are indexed by name.
  """

  @behaviour Access

  alias Beaver.MLIR
  alias Beaver.MLIR.{Block, Identifier, Operation, Region, Value}
  alias Beaver.Walker.Traversal
  alias Zirium.Runtime.Native

  @enforce_keys [:container, :part]
  defstruct @enforce_keys

  @type t :: %__MODULE__{container: struct(), part: atom()}

  @typedoc "What a walk visits."
  @type element ::
          MLIR.ir()
          | Region.t()
          | Block.t()
          | {Identifier.t(), MLIR.Attribute.t()}
          | {:operand | :result | :argument, Value.t()}
          | {:successor, Block.t()}

  @op_parts [:operands, :results, :regions, :successors]
  @linked %{blocks: Region, operations: Block, uses: Value}

  for part <- [:attributes | @op_parts] do
    @doc "The #{part} of an op."
    @spec unquote(part)(MLIR.ir()) :: t()
    def unquote(part)(op), do: %__MODULE__{container: op, part: unquote(part)}
  end

  @doc "The blocks of a region."
  @spec blocks(Region.t()) :: t()
  def blocks(region), do: %__MODULE__{container: region, part: :blocks}

  @doc "The ops of a block."
  @spec operations(Block.t()) :: t()
  def operations(block), do: %__MODULE__{container: block, part: :operations}

  @doc "The arguments of a block."
  @spec arguments(Block.t()) :: t()
  def arguments(block), do: %__MODULE__{container: block, part: :arguments}

  @doc "The uses of a value, each a `Beaver.MLIR.OpOperand`."
  @spec uses(Value.t()) :: t()
  def uses(value), do: %__MODULE__{container: value, part: :uses}

  @doc """
  Calls `fun` on `root` and on everything beneath it, each before its parts.

  The parts of an op come in this order: operands, attributes, results, regions, successors. The
  walk goes into what `fun` returns, and leaves out what has been erased.
  """
  @spec prewalk(element(), (element() -> term())) :: term()
  def prewalk(root, fun), do: elem(prewalk(root, nil, &{fun.(&1), &2}), 0)

  @doc "Like `prewalk/2`, with an accumulator. `fun` and the walk both give `{element, acc}`."
  @spec prewalk(element(), acc, (element(), acc -> {term(), acc})) :: {term(), acc} when acc: var
  def prewalk(root, acc, fun), do: traverse(root, acc, fun, &{&1, &2})

  @doc "Like `prewalk/2`, but each element comes after its parts."
  @spec postwalk(element(), (element() -> term())) :: term()
  def postwalk(root, fun), do: elem(postwalk(root, nil, &{fun.(&1), &2}), 0)

  @doc "Like `postwalk/2`, with an accumulator."
  @spec postwalk(element(), acc, (element(), acc -> {term(), acc})) :: {term(), acc} when acc: var
  def postwalk(root, acc, fun), do: traverse(root, acc, &{&1, &2}, fun)

  @doc "Calls `pre` on each element before its parts, and `post` after them."
  @spec traverse(element(), acc, visit, visit) :: {term(), acc}
        when acc: var, visit: (element(), acc -> {term(), acc})
  defdelegate traverse(root, acc, pre, post), to: Traversal

  @doc false
  @spec to_list(t()) :: list()
  def to_list(%__MODULE__{container: container, part: part}) do
    case part do
      :blocks -> Native.region_blocks(container)
      :operations -> Native.block_ops(container)
      :arguments -> Native.block_arguments(container)
      :uses -> Native.value_uses(container)
      :attributes -> Enum.map(Native.op_attributes(container), &identify/1)
      _ -> Native.op_list(container, part)
    end
  end

  defp identify({name, attribute}), do: {%Identifier{name: name}, attribute}

  @doc false
  @spec count(t()) :: non_neg_integer()
  def count(%__MODULE__{container: op, part: part}) when part in @op_parts do
    Native.op_count(op, part)
  end

  def count(%__MODULE__{container: block, part: :arguments}),
    do: Native.block_argument_count(block)

  def count(%__MODULE__{part: :attributes} = walker), do: length(to_list(walker))
  def count(walker), do: Native.items_count(own_container(walker))

  @doc false
  @spec slice(t(), non_neg_integer(), non_neg_integer()) :: list()
  def slice(%__MODULE__{part: :attributes} = walker, start, length),
    do: Enum.slice(to_list(walker), start, length)

  def slice(%__MODULE__{part: part} = walker, start, length) when is_map_key(@linked, part),
    do: Native.items_slice(own_container(walker), start, length)

  def slice(%__MODULE__{container: container, part: part} = walker, start, length),
    do: Enum.map(start..(min(start + length, count(walker)) - 1)//1, &at(part, container, &1))

  defp at(:operands, op, index), do: Native.op_operand(op, index)
  defp at(:results, op, index), do: Native.op_result(op, index)
  defp at(:regions, op, index), do: Native.op_region(op, index)
  defp at(:successors, op, index), do: Native.op_successor(op, index)
  defp at(:arguments, block, index), do: Native.block_argument(block, index)

  defp own_container(%__MODULE__{container: container, part: part}) do
    if is_struct(container, @linked[part]),
      do: container,
      else:
        raise(MLIR.HandleError, reason: :wrong_kind, expected: @linked[part], handle: container)
  end

  @impl Access
  def fetch(walker, index) when index in 0..0xFFFFFFFF,
    do: walker |> slice(index, 1) |> Enum.fetch(0)

  def fetch(walker, index) when is_integer(index), do: Enum.fetch(walker, index)
  def fetch(%__MODULE__{container: op, part: :attributes}, name), do: Operation.fetch(op, name)

  def fetch(%__MODULE__{part: part}, key) do
    raise ArgumentError, "#{part} are indexed by integer, got: #{inspect(key)}"
  end

  @impl Access
  def get_and_update(%__MODULE__{container: op, part: :attributes} = walker, name, update) do
    {got, _op} = Operation.get_and_update(op, name, update)
    {got, walker}
  end

  def get_and_update(%__MODULE__{container: op, part: :operands} = walker, index, update) do
    case update.(walker[index]) do
      {got, value} ->
        Operation.set_operand(op, index, value)
        {got, walker}

      :pop ->
        raise ArgumentError, "an operand cannot be removed through a walker"
    end
  end

  def get_and_update(%__MODULE__{part: part}, _key, _update) do
    raise ArgumentError, "only attributes and operands can be set through a walker, not #{part}"
  end

  @impl Access
  def pop(%__MODULE__{container: op, part: :attributes} = walker, name) do
    {attribute, _op} = Operation.pop(op, name)
    {attribute, walker}
  end

  def pop(%__MODULE__{part: part}, _key) do
    raise ArgumentError, "only attributes can be removed through a walker, not #{part}"
  end

  defimpl Enumerable do
    def reduce(walker, acc, fun), do: Enumerable.List.reduce(@for.to_list(walker), acc, fun)
    def count(walker), do: {:ok, @for.count(walker)}

    def slice(walker) do
      slice = &Enum.take_every(@for.slice(walker, &1, (&2 - 1) * &3 + 1), &3)
      {:ok, @for.count(walker), slice}
    end

    def member?(%{part: :operations, container: block}, %Operation{} = op),
      do: {:ok, MLIR.equal?(Operation.block(op), block)}

    def member?(%{part: :blocks, container: region}, %Block{} = block),
      do: {:ok, MLIR.equal?(Block.region(block), region)}

    def member?(walker, %_{} = handle) do
      {:ok, Enum.any?(walker, &(is_struct(&1) and MLIR.equal?(&1, handle)))}
    end

    def member?(_walker, _other), do: {:error, __MODULE__}
  end
end
