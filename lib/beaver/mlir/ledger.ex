defmodule Beaver.MLIR.Ledger do
  @moduledoc false
  # A list that is added to in place until it is closed. It backs the builders that Beaver's API
  # mutates: targets, converters and pattern sets.
  #
  # Reading a cell copies it, so each item has its own, which leads to that of the one before.

  alias Beaver.MLIR.HandleError
  alias Zirium.Runtime.Cell

  @typedoc "A struct with a `ledger` field."
  @type holder :: %{:__struct__ => module(), :ledger => Cell.t(), optional(atom()) => term()}

  @spec new(list()) :: Cell.t()
  def new(items \\ []), do: Cell.new(Enum.reduce(items, :empty, &Cell.new({&1, &2})))

  @doc "Checks that `term` is one of the structs `kinds`."
  @spec holder!(term(), [module()]) :: holder()
  def holder!(term, [expected | _] = kinds) do
    if not (is_struct(term) and term.__struct__ in kinds) do
      raise HandleError, reason: :wrong_kind, expected: expected, handle: term
    end

    term
  end

  @spec push(holder, term()) :: holder when holder: holder()
  def push(%{ledger: cell} = holder, item) do
    Cell.update(cell, &Cell.new({item, &1 || spent!(holder)}))
    holder
  end

  @spec check_open!(holder) :: holder when holder: holder()
  def check_open!(%{ledger: cell} = holder),
    do: if(Cell.get(cell), do: holder, else: spent!(holder))

  @spec read(holder()) :: list()
  def read(holder), do: peek(holder) || spent!(holder)

  @doc "The items, or `nil` if the ledger is closed."
  @spec peek(holder()) :: list() | nil
  def peek(%{ledger: cell}), do: items(Cell.get(cell), [])

  @doc "Gives the items, or `nil` if the ledger was closed already."
  @spec close(holder()) :: list() | nil
  def close(%{ledger: cell}), do: items(Cell.update(cell, fn _last -> nil end), [])

  @spec spent!(holder()) :: no_return()
  def spent!(%kind{} = holder),
    do: raise(HandleError, reason: :spent, expected: kind, handle: holder)

  defp items(nil, _later), do: nil
  defp items(:empty, later), do: later

  defp items(cell, later) do
    {item, earlier} = Cell.get(cell)
    items(earlier, [item | later])
  end
end
