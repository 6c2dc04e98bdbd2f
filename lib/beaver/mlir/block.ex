defmodule Beaver.MLIR.Block do
  @moduledoc """
  A list of ops, with arguments.
  """

  use Zirium.Runtime.Handle

  alias Beaver.{Deferred, MLIR, Options}
  alias Beaver.MLIR.{Location, Operation, Region, Type, Value}
  alias Zirium.Runtime.Native

  @typedoc "An argument's type, with or without its location."
  @type argument :: Deferred.t(Type.t()) | String.t() | tuple()

  @doc "An empty, detached block. It joins the context that it is first used in."
  @spec create() :: t()
  def create, do: Native.block_create_late()

  @doc """
  A detached block with arguments. `ctx:` is needed when all their types are deferred.

  In place of options it takes a location for each type.
  """
  @spec create([argument()], keyword() | [Deferred.t(Location.t())]) :: t()
  def create(arguments, opts \\ [])
  def create([], []), do: create()

  def create(types, [first | _] = locations) when not is_tuple(first) do
    if not is_list(types) or length(types) != length(locations),
      do: raise(ArgumentError, "a block needs one location for each type, got: #{inspect(types)}")

    create(Enum.zip(types, locations))
  end

  def create(arguments, opts) do
    ctx = context!(nil, arguments, opts)
    Native.block_create(ctx, resolve(arguments, ctx))
  end

  @doc "Adds arguments, and gives them. `ctx:` is needed if neither block nor types have one."
  @spec add_args!(t(), [argument()], keyword()) :: [Value.t()]
  def add_args!(block, arguments, opts \\ []) do
    ctx = context!(block, arguments, opts)
    Native.block_add_arguments(block, ctx, resolve(arguments, ctx))
  end

  @doc "The argument at `index`."
  @spec get_arg!(t(), non_neg_integer()) :: Value.t()
  def get_arg!(block, index), do: Native.block_argument(block, index)

  @doc "Erases the argument at `index`, which must be unused."
  @spec erase_arg(t(), non_neg_integer()) :: :ok
  def erase_arg(block, index), do: Native.block_erase_argument(block, index)

  @doc "Adds a detached op at the end."
  @spec append(t(), MLIR.ir()) :: :ok
  def append(block, op), do: Native.block_insert(block, nil, op)

  @doc "Adds a detached op, so that it is at `index`."
  @spec insert(t(), non_neg_integer(), MLIR.ir()) :: :ok
  def insert(block, index, op), do: Native.block_insert(block, index, op)

  @doc "The first op, or `nil`."
  @spec first_op(t()) :: Operation.t() | nil
  def first_op(block), do: elem(Native.block_ends(block), 0)

  @doc "The last op, or `nil`."
  @spec last_op(t()) :: Operation.t() | nil
  def last_op(block), do: elem(Native.block_ends(block), 1)

  @doc "The last op if it is a terminator, or `nil`."
  @spec terminator(t()) :: Operation.t() | nil
  def terminator(block), do: Native.block_terminator(block)

  @doc "The region that holds the block, or `nil`."
  @spec region(t()) :: Region.t() | nil
  def region(block), do: Native.block_region(block)

  @doc "The op around the block, or `nil`."
  @spec parent(t()) :: Operation.t() | nil
  def parent(block), do: Native.block_parent(block)

  @doc "The blocks that branch here, each once."
  @spec predecessors(t()) :: [t()]
  def predecessors(block) do
    Native.block_users(block)
    |> Enum.flat_map(&List.wrap(Operation.block(&1)))
    |> Enum.uniq_by(& &1.id)
  end

  @doc "Moves `op` and the ops after it into a new block that follows theirs, and gives that."
  @spec split_before(Operation.t()) :: t()
  def split_before(op), do: Native.block_split(op)

  @doc "Erases the block and its ops. Nothing outside it may still use it or its values."
  @spec destroy(t()) :: :ok
  def destroy(block), do: Native.block_erase(block)

  defp context!(block, arguments, opts) do
    ctx = Options.validate!(opts, [ctx: nil], "Block")[:ctx]
    typed = arguments |> Enum.flat_map(&Tuple.to_list(split(&1))) |> Enum.find(&is_struct/1)

    cond do
      ctx -> ctx
      typed -> MLIR.context(typed)
      block -> MLIR.context(block)
      true -> raise ArgumentError, "a block whose types are all deferred needs the :ctx option"
    end
  end

  defp resolve(arguments, ctx) do
    for argument <- arguments do
      {type, location} = split(argument)
      type = if is_binary(type), do: Type.get(type), else: type
      {Deferred.create(type, ctx), Deferred.create(location, ctx)}
    end
  end

  defp split({type, location}), do: {type, location}
  defp split(type), do: {type, Location.unknown()}
end
