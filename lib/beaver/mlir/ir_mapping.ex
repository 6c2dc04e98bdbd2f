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

  @doc "Runs `fun` with an empty mapping, which lasts until it returns."
  @spec with_mapping((t() -> result)) :: result when result: var
  def with_mapping(fun) do
    table = :ets.new(__MODULE__, [:public])

    try do
      fun.(%__MODULE__{table: table})
    after
      :ets.delete(table)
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

  @doc false
  # The values, and the blocks, among `used` that are mapped, each with what stands for it.
  @spec pairs(t(), [entity()]) :: {[{Value.t(), Value.t()}], [{Block.t(), Block.t()}]}
  def pairs(mapping, used) do
    table!(mapping)
    pairs = for from <- used, to = lookup(mapping, from), do: {from, to}
    Enum.split_with(pairs, &is_struct(elem(&1, 0), Value))
  end

  defp table!(%__MODULE__{table: table} = mapping) do
    if :ets.info(table, :size) == :undefined do
      raise HandleError, reason: :revoked, expected: __MODULE__, handle: mapping
    end

    table
  end
end
