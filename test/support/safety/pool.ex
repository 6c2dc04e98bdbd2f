defmodule Zirium.Safety.Pool do
  @moduledoc false
  # The handles that one process of the random test has met lately, by kind.

  alias Beaver.MLIR

  @size 32
  @kinds %{
    MLIR.Context => :context,
    MLIR.Module => :module,
    MLIR.Operation => :op,
    MLIR.Block => :block,
    MLIR.Region => :region,
    MLIR.Value => :value,
    MLIR.OpOperand => :use,
    MLIR.Type => :type,
    MLIR.Attribute => :attribute,
    MLIR.Location => :location,
    MLIR.SymbolTable => :table,
    MLIR.DominanceInfo => :dominance,
    MLIR.PostDominanceInfo => :post_dominance,
    MLIR.IRMapping => :mapping,
    MLIR.RewriterBase => :rewriter,
    MLIR.PatternRewriter => :rewriter,
    MLIR.ConversionPatternRewriter => :rewriter
  }

  def get, do: Process.get(__MODULE__, %{})
  def put(pool), do: Process.put(__MODULE__, pool)

  @doc "Favours what was met last. `nil` if there is none of that kind."
  def pick(kind, pool \\ get()) do
    handles = Map.get(pool, kind, [])
    Enum.at(handles, :rand.uniform(:rand.uniform(max(length(handles), 1))) - 1)
  end

  def any(pool \\ get()), do: pick(Enum.random(Enum.sort(Map.values(@kinds))), pool)

  @doc "Keeps the handles in any term."
  def add(term) do
    for handle <- Enum.shuffle(handles(term)),
        do: update(handle, &[handle | List.delete(&1, handle)])

    term
  end

  def drop(term), do: for(handle <- handles(term), do: update(handle, &List.delete(&1, handle)))

  def handles(%kind{} = handle) when is_map_key(@kinds, kind), do: [handle]
  def handles(%Beaver.Walker{} = walker), do: handles(Enum.to_list(walker))
  def handles(%_{}), do: []
  def handles(%{} = map), do: handles(Map.values(map))
  def handles(tuple) when is_tuple(tuple), do: handles(Tuple.to_list(tuple))
  def handles([head | tail]), do: handles(head) ++ handles(tail)
  def handles(_other), do: []

  defp update(%kind{}, change) do
    handles = Map.get(get(), @kinds[kind], [])
    put(Map.put(get(), @kinds[kind], Enum.take(change.(handles), @size)))
  end
end
