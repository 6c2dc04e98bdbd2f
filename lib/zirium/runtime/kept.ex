defmodule Zirium.Runtime.Kept do
  @moduledoc false
  # The small types, attributes and locations that a run of callbacks has made, which the next
  # will most likely ask for again. Sparing that one call saves a pattern 3% of its instructions.

  alias Zirium.Runtime.Dictionary

  @on_load :count_losses

  @within for name <- ~w(Context Type), do: Module.concat("Beaver.MLIR", name)

  @typedoc "An atom or a small integer, which is quick to find. There must be few of each."
  @type key :: atom() | integer()

  @doc "Keeps what is made in `context` while `fun` runs."
  @spec during(reference(), (() -> result)) :: result when result: var
  def during(context, fun) do
    losses = :persistent_term.get(__MODULE__)
    Dictionary.bind(__MODULE__, {context, losses, :atomics.get(losses, 1), %{}}, fun)
  end

  @doc "Has every process forget what it keeps, since a late callback may outlive its context."
  @spec note_lost_context() :: :ok
  def note_lost_context, do: :atomics.add(:persistent_term.get(__MODULE__), 1, 1)

  @doc "What `make` gives, or gave before. `within` is a context, or one of its types."
  @spec fetch(term(), key(), key(), (() -> handle)) :: handle when handle: struct()
  def fetch(%{__struct__: kind, ref: anchor} = _within, group, key, make) when kind in @within do
    with {^anchor, losses, seen, groups} <- :erlang.get(__MODULE__),
         count = :atomics.get(losses, 1),
         groups = if(count == seen, do: groups, else: %{}) do
      case groups do
        %{^group => %{^key => handle}} ->
          handle

        _others ->
          handle = make.()
          groups = Map.update(groups, group, %{key => handle}, &Map.put(&1, key, handle))
          Process.put(__MODULE__, {anchor, losses, count, groups})
          handle
      end
    else
      _elsewhere -> make.()
    end
  end

  def fetch(_other, _group, _key, make), do: make.()

  defp count_losses do
    :persistent_term.put(__MODULE__, :persistent_term.get(__MODULE__, :atomics.new(1, [])))
  end
end
