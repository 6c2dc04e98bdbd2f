defmodule Beaver.MLIR.Analysis.Facts do
  @moduledoc """
  What an analysis found about each value, block or op.

  `facts[value]` is the fact, or `nil` if there is none. Enumerating gives `{value, fact}` in the
  order of the IR.

  The facts describe the IR as it was analyzed, and last as long as its handles: a value that was
  made later has none, and neither has one that a pass or a driver has run over since.
  """

  alias Beaver.MLIR

  @enforce_keys [:entries, :index]
  defstruct @enforce_keys

  @type t(fact) :: %__MODULE__{entries: [{MLIR.handle(), fact}], index: %{term() => fact}}

  @doc false
  @spec new([{MLIR.handle(), fact}]) :: t(fact) when fact: var
  def new(entries) do
    %__MODULE__{entries: entries, index: Map.new(entries, fn {at, fact} -> {key(at), fact} end)}
  end

  @doc "The fact about `subject`. Raises `Beaver.MLIR.HandleError` if that is stale."
  @spec fetch(t(fact), MLIR.handle()) :: {:ok, fact} | :error when fact: var
  def fetch(%__MODULE__{index: index}, subject), do: Map.fetch(index, key(subject))

  @doc false
  # An address tells contexts apart, and an id tells an entity from a later one at its address.
  @spec key(MLIR.handle()) :: term()
  def key(subject), do: {MLIR.key(subject), subject.id}

  defimpl Enumerable do
    def count(facts), do: {:ok, map_size(facts.index)}
    def member?(_facts, _entry), do: {:error, __MODULE__}
    def slice(_facts), do: {:error, __MODULE__}
    def reduce(facts, acc, fun), do: Enumerable.reduce(facts.entries, acc, fun)
  end

  defimpl Inspect do
    def inspect(facts, opts) do
      Inspect.Algebra.concat(["#Facts<", Inspect.Algebra.to_doc(facts.entries, opts), ">"])
    end
  end
end
