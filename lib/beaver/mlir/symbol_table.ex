defmodule Beaver.MLIR.SymbolTable do
  @moduledoc """
  Finding ops, such as functions, by name.
  """

  alias Beaver.{MLIR, Options}
  alias Zirium.Runtime.Native

  @doc "The attribute that holds a symbol's name."
  @spec attribute_name() :: :sym_name
  def attribute_name, do: :sym_name

  @doc """
  The op called `name` in the nearest symbol table at or around `from`, or `nil`.

  A list of names is a path through nested tables.
  """
  @spec lookup(MLIR.ir(), String.t() | atom() | [String.t() | atom(), ...]) ::
          MLIR.Operation.t() | nil
  def lookup(from, [_ | _] = path) do
    Native.symbol_lookup(from, Enum.map(path, &Options.name!/1))
  end

  def lookup(from, name), do: lookup(from, [name])
end
