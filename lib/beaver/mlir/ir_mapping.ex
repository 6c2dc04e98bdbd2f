defmodule Beaver.MLIR.IRMapping do
  @moduledoc """
  A mutable map from values, blocks and ops to others, which `Beaver.MLIR.Operation.clone/2`
  reads and adds to.
  """

  alias Beaver.MLIR
  alias Beaver.MLIR.{Block, HandleError, Operation, Value}

  @enforce_keys [:table]
  defstruct @enforce_keys

  @type t :: %__MODULE__{table: :ets.tid()}
  @type entity :: Value.t() | Block.t() | Operation.t()

  @doc "An empty mapping, which lasts until `destroy/1` or the end of the calling process."
  @spec create() :: t()
  def create, do: %__MODULE__{table: :ets.new(__MODULE__, [:public])}

  @doc "Frees the mapping. May be repeated."
  @spec destroy(t()) :: :ok
  def destroy(mapping) do
    if live?(mapping), do: :ets.delete(mapping.table)
    :ok
  end

  @doc "Runs `fun` with an empty mapping, which lasts until it returns."
  @spec with_mapping((t() -> result)) :: result when result: var
  def with_mapping(fun) do
    mapping = create()

    try do
      fun.(mapping)
    after
      destroy(mapping)
    end
  end

  @doc "Maps `from` to `to`, which must be of the same kind."
  @spec map(t(), entity(), entity()) :: t()
  def map(mapping, %kind{} = from, %kind{} = to) when kind in [Value, Block, Operation] do
    :ets.insert(table!(mapping), {MLIR.key(from), from, to})
    mapping
  end

  def map(_mapping, %kind{}, to) when kind in [Value, Block, Operation] do
    raise HandleError, reason: :wrong_kind, expected: kind, handle: to
  end

  def map(_mapping, from, _to) do
    raise HandleError, reason: :wrong_kind, expected: Value, handle: from
  end

  @doc "What `from` is mapped to, or `nil`."
  @spec lookup(t(), entity()) :: entity() | nil
  def lookup(mapping, from) do
    case :ets.lookup(table!(mapping), MLIR.key(from)) do
      # An erased entity's key may have passed to `from`.
      [{_key, original, to}] -> if not MLIR.stale?(original), do: to
      [] -> nil
    end
  end

  @doc "What `from` is mapped to, or else `from` itself."
  @spec lookup_or_default(t(), entity()) :: entity()
  def lookup_or_default(mapping, from), do: lookup(mapping, from) || from

  @doc "Whether `from` is mapped."
  @spec contains?(t(), entity()) :: boolean()
  def contains?(mapping, from), do: lookup(mapping, from) != nil

  @doc "Forgets what `from` is mapped to."
  @spec erase(t(), entity()) :: t()
  def erase(mapping, from) do
    :ets.delete(table!(mapping), MLIR.key(from))
    mapping
  end

  @doc "Forgets everything."
  @spec clear(t()) :: t()
  def clear(mapping) do
    :ets.delete_all_objects(table!(mapping))
    mapping
  end

  @doc "`Beaver.MLIR.Operation.clone/2` with this mapping."
  @doc beaver: true
  @spec clone(t(), MLIR.ir()) :: Operation.t()
  def clone(mapping, op), do: Operation.clone(op, mapping: checked(mapping))

  @doc "`Beaver.MLIR.RewriterBase.clone/3` with this mapping."
  @doc beaver: true
  @spec clone(t(), MLIR.ir(), MLIR.RewriterBase.rewriter()) :: Operation.t()
  def clone(mapping, op, rewriter),
    do: MLIR.RewriterBase.clone(rewriter, op, mapping: checked(mapping))

  @doc false
  # The values, and the blocks, among `used` that are mapped, each with what stands for it.
  @spec pairs(t(), [entity()]) :: {[{Value.t(), Value.t()}], [{Block.t(), Block.t()}]}
  def pairs(mapping, used) do
    table!(mapping)
    pairs = for from <- used, to = lookup(mapping, from), do: {from, to}
    Enum.split_with(pairs, &is_struct(elem(&1, 0), Value))
  end

  defp table!(mapping), do: checked(mapping).table

  defp checked(mapping) do
    if live?(mapping),
      do: mapping,
      else: raise(HandleError, reason: :revoked, expected: __MODULE__, handle: mapping)
  end

  defp live?(%__MODULE__{table: table}), do: :ets.info(table, :size) != :undefined

  defp live?(other),
    do: raise(HandleError, reason: :wrong_kind, expected: __MODULE__, handle: other)
end
