defmodule Beaver.MLIR.SymbolTable do
  @moduledoc """
  Finding ops, such as functions, by name, and adding them under a name that is free.

  Each function takes an op, or a table that `create/1` made of it. Either sees every change to the
  IR, however it was made.
  """

  alias Beaver.{MLIR, Options}
  alias Beaver.MLIR.{Attribute, Block, Operation, Region, View}
  alias Zirium.Runtime.Native

  @derive {Inspect, only: []}
  defstruct [:op, :destroyed]

  @type t :: %__MODULE__{}
  @type name :: String.t() | atom() | MLIR.StringRef.t()

  @doc "The attribute that holds a symbol's name."
  @spec attribute_name() :: :sym_name
  def attribute_name, do: :sym_name

  @doc "The attribute that says whether a symbol is public, private or nested."
  @spec visibility_attribute_name() :: :sym_visibility
  def visibility_attribute_name, do: :sym_visibility

  @doc "The table of an op that has the `SymbolTable` trait, such as a module."
  @spec create(MLIR.ir()) :: t()
  def create(ir), do: View.new(__MODULE__, owner!(ir))

  @doc "Ends the table, and leaves the IR alone. May be repeated."
  @spec destroy(t()) :: :ok
  def destroy(table), do: View.destroy(table, __MODULE__)

  @doc """
  The op called `name` in the nearest symbol table at or around `from`, or `nil`.

  A list of names is a path through nested tables.
  """
  @spec lookup(t() | MLIR.ir(), name() | [name(), ...]) :: Operation.t() | nil
  def lookup(%__MODULE__{} = table, name), do: lookup(owner!(table), name)

  def lookup(from, [_ | _] = path) do
    Native.symbol_lookup(from, Enum.map(path, &Options.name!/1))
  end

  def lookup(from, name), do: lookup(from, [name])

  @doc """
  Adds a detached symbol at the end, before any terminator, and gives its name.

  If `f` is taken, the op becomes the first of `f_0`, `f_1` and so on that is free.
  """
  @spec insert(t() | MLIR.ir(), MLIR.ir()) :: Attribute.t()
  def insert(table, op) do
    {owner, name} = {owner!(table), name!(op)}

    if not MLIR.equal?(lookup(owner, name), op) do
      names = Stream.concat([name], Stream.map(Stream.iterate(0, &(&1 + 1)), &"#{name}_#{&1}"))
      free = Enum.find(names, &(lookup(owner, &1) == nil))
      if not inside?(op, owner), do: append(owner, op)
      if free != name, do: Operation.set_attribute(op, :sym_name, Attribute.string(free))
    end

    op[:sym_name]
  end

  @doc "Erases a symbol that is directly in the table. References to it stay."
  @spec erase(t() | MLIR.ir(), MLIR.ir()) :: :ok
  def erase(table, op) do
    if not inside?(op, owner!(table)),
      do: raise(ArgumentError, "@#{name!(op)} is not in this symbol table")

    name!(op)
    Operation.erase(op)
  end

  defp append(owner, op) do
    body =
      Region.first_block(Operation.region(owner, 0)) ||
        raise ArgumentError, "this '#{Operation.name(owner)}' has no block to hold symbols"

    if Block.terminator(body),
      do: Block.insert(body, Enum.count(Beaver.Walker.operations(body)) - 1, op),
      else: Block.append(body, op)
  end

  defp inside?(op, owner), do: MLIR.equal?(Operation.parent(op), owner)

  defp name!(op) do
    with {:ok, name} <- Operation.fetch(op, :sym_name), true <- Attribute.string?(name) do
      Attribute.value(name)
    else
      _none ->
        raise ArgumentError, "'#{Operation.name(op)}' is no symbol: it has no string sym_name"
    end
  end

  defp owner!(%__MODULE__{} = table), do: View.op!(table, __MODULE__)

  defp owner!(ir) do
    if Native.op_is_symbol_table(ir),
      do: ir,
      else: raise(ArgumentError, "'#{Operation.name(ir)}' is not a symbol table")
  end
end
