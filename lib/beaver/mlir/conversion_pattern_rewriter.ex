defmodule Beaver.MLIR.ConversionPatternRewriter do
  @moduledoc """
  The rewriter that a conversion pattern borrows. It is valid until the pattern returns.
  """

  use Zirium.Runtime.Handle, printable: false
  use Beaver.MLIR.RewriterBase.Delegates

  alias Beaver.MLIR.{Operation, Region, Type, Value}
  alias Zirium.Runtime.Native

  @doc "Replaces each result of `op` with a list of values, which may be empty."
  @spec replace_op_with_multiple(t(), Operation.t(), [[Value.t()] | Beaver.Walker.t()]) :: :ok
  def replace_op_with_multiple(rewriter, op, lists) do
    Native.conversion_replace_op(rewriter, op, Enum.map(lists, &to_list/1))
  end

  @doc "The types that the pattern's converter makes of a type or a value, or `nil` if it declines."
  @spec convert_type(t(), Type.t() | Value.t()) :: [Type.t()] | nil
  def convert_type(rewriter, %Value{} = value),
    do: Native.conversion_convert_value(rewriter, value)

  def convert_type(rewriter, type), do: Native.conversion_convert_type(rewriter, type)

  @doc """
  The types that the pattern's converter makes of some types or values, in one list. Raises
  `ArgumentError` for one that it declines.
  """
  @spec convert_types!(t(), Enumerable.t()) :: [Type.t()]
  def convert_types!(rewriter, types_or_values) do
    Enum.flat_map(types_or_values, fn item ->
      with nil <- convert_type(rewriter, item) do
        type = if is_struct(item, Value), do: Value.type(item), else: item
        raise ArgumentError, "no type conversion accepts #{type}"
      end
    end)
  end

  @doc """
  Converts the argument types of the blocks in `region`.

  A block whose types change is replaced, so its handle and those of its arguments go stale. The
  ops in it get the new arguments when they are converted in their turn.
  """
  @spec convert_region_types(t(), Region.t()) :: :ok
  def convert_region_types(rewriter, region) do
    Native.conversion_convert_region_types(rewriter, region)
  end

  defp to_list(%{__struct__: Beaver.Walker} = walker), do: Enum.to_list(walker)
  defp to_list(list), do: list
end
