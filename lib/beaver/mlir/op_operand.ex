defmodule Beaver.MLIR.OpOperand do
  @moduledoc """
  One use of a value: an op, and a position among its operands.
  """

  use Zirium.Runtime.Handle, fields: [:index], printable: false

  alias Beaver.MLIR.{Operation, Value}
  alias Zirium.Runtime.Native

  @doc "The op that has this operand."
  @spec owner(t()) :: Operation.t()
  def owner(operand), do: elem(Native.use_parts(operand), 0)

  @doc "The value in use, or `nil` if it was destroyed."
  @spec value(t()) :: Value.t() | nil
  def value(operand), do: elem(Native.use_parts(operand), 1)

  @doc "The position among the op's operands."
  @spec index(t()) :: non_neg_integer()
  def index(operand) do
    Native.use_parts(operand)
    operand.index
  end

  @doc "The same as `index/1`."
  @doc beaver: true
  @spec operand_number(t()) :: non_neg_integer()
  def operand_number(operand), do: index(operand)
end
