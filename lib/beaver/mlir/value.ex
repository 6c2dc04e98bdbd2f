defmodule Beaver.MLIR.Value do
  @moduledoc """
  An op's result or a block's argument.
  """

  use Zirium.Runtime.Handle

  alias Beaver.{Deferred, MLIR}
  alias Beaver.MLIR.{Block, Location, Operation, OpOperand, Type}
  alias Zirium.Runtime.Native

  @doc "The value's type."
  @spec type(t()) :: Type.t()
  def type(value), do: Native.value_type(value)

  @doc "The location of the value's op or argument."
  @spec location(t()) :: Location.t()
  def location(value), do: Native.value_location(value)

  @doc "Whether an op defines the value."
  @spec result?(t()) :: boolean()
  def result?(value), do: is_struct(definer(value), Operation)

  @doc "Whether a block defines the value."
  @spec argument?(t()) :: boolean()
  def argument?(value), do: not result?(value)

  @doc "The op whose result this is."
  @spec owner(t()) :: {:ok, Operation.t()} | {:error, String.t()}
  def owner(value) do
    case definer(value) do
      %{__struct__: Operation} = op -> {:ok, op}
      _block -> {:error, "the value is a block argument, not a result"}
    end
  end

  @doc "Like `owner/1`, but gives the op or raises `ArgumentError`."
  @spec owner!(t()) :: Operation.t()
  def owner!(value) do
    case owner(value) do
      {:ok, op} -> op
      {:error, text} -> raise ArgumentError, text
    end
  end

  @doc "The op or the block that defines the value."
  @spec definer(t()) :: Operation.t() | Block.t()
  def definer(value), do: elem(Native.value_definition(value), 0)

  @doc "The value's position among the results or arguments of its definer."
  @spec index(t()) :: non_neg_integer()
  def index(value), do: elem(Native.value_definition(value), 1)

  @doc "Whether any op uses the value."
  @spec used?(t()) :: boolean()
  def used?(value), do: Native.value_is_used(value)

  @doc "The ops that use the value, each once, in no particular order."
  @spec users(t()) :: [Operation.t()]
  def users(value) do
    Native.value_uses(value) |> Enum.uniq_by(& &1.id) |> Enum.map(&OpOperand.owner/1)
  end

  @doc "Changes the value's type in place."
  @spec set_type(t(), Deferred.t(Type.t()) | tuple()) :: :ok
  def set_type(value, type) do
    Native.value_set_type(value, Deferred.create(type, MLIR.context(value)))
  end

  @doc "Makes every use of `from` a use of `to`."
  @spec replace_all_uses(t(), t()) :: :ok
  def replace_all_uses(from, to), do: Native.value_replace_uses(from, to)

  @doc """
  Makes those uses of `from` for which `fun` gives `true` uses of `to`.

  If `fun` raises, the replacements before it stay.
  """
  @spec replace_uses_with_if(t(), t(), (OpOperand.t() -> boolean())) :: :ok
  def replace_uses_with_if(from, to, fun) do
    Enum.each([from, to], &type/1)

    if not MLIR.equal?(MLIR.context(from), MLIR.context(to)),
      do: raise(MLIR.HandleError, reason: :foreign, expected: __MODULE__, handle: to)

    Enum.each(Native.value_uses(from), fn use ->
      case fun.(use) do
        true -> Operation.set_operand(OpOperand.owner(use), use.index, to)
        false -> :ok
        other -> raise ArgumentError, "the function must return a boolean, got: #{inspect(other)}"
      end
    end)
  end
end
