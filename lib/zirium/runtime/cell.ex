defmodule Zirium.Runtime.Cell do
  @moduledoc false
  # A mutable term that any process may use, and that the garbage collector frees.

  alias Zirium.Runtime.Native

  @type t :: reference()

  # Each term is wrapped, so that a handle in it does not make the call wait for its context.
  @spec new(term()) :: t()
  def new(term), do: Native.cell_create({term})

  @spec get(t()) :: term()
  def get(cell) do
    {_version, {term}} = Native.cell_read(cell)
    term
  end

  @doc "Replaces the term atomically, and gives the one before. `change` may run more than once."
  @spec update(t(), (term() -> term())) :: term()
  def update(cell, change) do
    {version, {term}} = Native.cell_read(cell)

    if Native.cell_swap(cell, version, {change.(term)}),
      do: term,
      else: update(cell, change)
  end
end
