defmodule Zirium.Runtime.Kept do
  @moduledoc false
  # The small types, attributes and locations that a run of callbacks has made, which the next
  # will most likely ask for again. Sparing that one call saves a pattern 4% of its instructions.

  alias Zirium.Runtime.Dictionary

  @within for name <- ~w(Context Type), do: Module.concat("Beaver.MLIR", name)

  @typedoc "An atom or a small integer, which is quick to find. There must be few of each."
  @type key :: atom() | integer()

  @doc "Keeps what is made in `context` while `fun` runs, during which a job has that context."
  @spec during(reference(), (() -> result)) :: result when result: var
  def during(context, fun), do: Dictionary.bind(__MODULE__, {context, %{}}, fun)

  @doc "What `make` gives, or gave before. `within` is a context, or one of its types."
  @spec fetch(term(), key(), key(), (() -> handle)) :: handle when handle: struct()
  def fetch(%{__struct__: kind, ref: anchor} = _within, group, key, make) when kind in @within do
    case :erlang.get(__MODULE__) do
      {^anchor, %{^group => %{^key => handle}}} ->
        handle

      {^anchor, groups} ->
        handle = make.()
        groups = Map.update(groups, group, %{key => handle}, &Map.put(&1, key, handle))
        Process.put(__MODULE__, {anchor, groups})
        handle

      _elsewhere ->
        make.()
    end
  end

  def fetch(_other, _group, _key, make), do: make.()
end
