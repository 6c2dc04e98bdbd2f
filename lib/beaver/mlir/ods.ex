defmodule Beaver.MLIR.ODS do
  @moduledoc """
  The sizes of an op's groups of operands and results.

  Operands that are passed by name need none of this: their sizes are filled in.
  """

  alias Beaver.Deferred
  alias Beaver.MLIR.Attribute
  alias Beaver.MLIR.ODS.Upstream

  @typep signature :: %{
           :operands => [{String.t(), :single | :optional | :variadic}],
           :segmented? => boolean(),
           optional(atom()) => term()
         }

  @doc "The value for `operandSegmentSizes` or `resultSegmentSizes`."
  @spec segment_sizes([non_neg_integer()], Deferred.opts()) :: Deferred.t(Attribute.t())
  def segment_sizes(sizes, opts \\ []), do: Attribute.dense_array(sizes, Beaver.Native.I32, opts)

  @doc "The same as `segment_sizes/2`."
  @spec operand_segment_sizes([non_neg_integer()], Deferred.opts()) :: Deferred.t(Attribute.t())
  def operand_segment_sizes(sizes, opts \\ []), do: segment_sizes(sizes, opts)

  @doc "The same as `segment_sizes/2`."
  @spec result_segment_sizes([non_neg_integer()], Deferred.opts()) :: Deferred.t(Attribute.t())
  def result_segment_sizes(sizes, opts \\ []), do: segment_sizes(sizes, opts)

  @doc false
  # Puts named operands in their declared order. A name is spelt as declared, or snake-cased.
  # The sizes are nil for an op that has no `operandSegmentSizes`.
  @spec arrange_operands(String.t(), [{atom() | String.t(), value | [value]}], signature() | nil) ::
          {[value], [non_neg_integer()] | nil}
        when value: term()
  def arrange_operands(op_name, named, signature \\ nil) do
    %{operands: operands, segmented?: segmented?} =
      signature || Upstream.get(op_name) || as_given(named)

    given = Enum.group_by(named, &declared_name!(op_name, operands, elem(&1, 0)), &elem(&1, 1))

    groups =
      for {name, cardinality} <- operands do
        values = given |> Map.get(name, []) |> List.flatten()
        check_count!(op_name, name, cardinality, length(values))
        values
      end

    open =
      for {{_name, count}, group} <- Enum.zip(operands, groups),
          count != :single,
          do: length(group)

    if signature && not segmented? && length(Enum.uniq(open)) > 1,
      do: raise(ArgumentError, "#{op_name} needs as many operands in each of its variadic groups")

    {Enum.concat(groups), if(segmented?, do: Enum.map(groups, &length/1))}
  end

  @doc false
  # The segment sizes of `count` unnamed operands, where only one reading is possible.
  @spec infer_segment_sizes(String.t(), non_neg_integer(), signature() | nil) ::
          [non_neg_integer()] | nil
  def infer_segment_sizes(op_name, count, signature \\ nil) do
    %{operands: operands, segmented?: segmented?} = signature || signature!(op_name)
    open = Enum.count(operands, &(elem(&1, 1) != :single))
    spare = count - (length(operands) - open)

    cond do
      not segmented? ->
        nil

      spare == 0 or (spare > 0 and open == 1) ->
        for {_name, cardinality} <- operands, do: if(cardinality == :single, do: 1, else: spare)

      true ->
        raise ArgumentError,
              "cannot tell how #{count} operands divide among those of #{op_name}; " <>
                "pass them by name: #{names(operands)}"
    end
  end

  @doc false
  # The signature of an op from a Slang or IRDL dialect, and nil for any other.
  @spec declared(String.t(), Beaver.MLIR.Context.t()) :: signature() | nil
  def declared(op_name, ctx) do
    with {operands, segmented?} <- Zirium.Runtime.Native.declared_operands(ctx, op_name),
         do: %{operands: operands, segmented?: segmented?}
  end

  # Nothing declares the operands of an unknown op, so they come in the order given.
  defp as_given(named) do
    operands = for {name, _values} <- named, uniq: true, do: {to_string(name), :variadic}
    %{operands: operands, segmented?: false}
  end

  defp signature!(op_name) do
    Upstream.get(op_name) ||
      raise ArgumentError, "the operand names of #{op_name} are unknown; pass them in order"
  end

  defp declared_name!(op_name, operands, key) do
    wanted = to_string(key)

    {name, _cardinality} =
      List.keyfind(operands, wanted, 0) ||
        Enum.find(operands, fn {name, _} -> Macro.underscore(name) == wanted end) ||
        raise ArgumentError, "#{op_name} has no operand #{wanted}; it has: #{names(operands)}"

    name
  end

  defp names([]), do: "none"
  defp names(operands), do: Enum.map_join(operands, ", ", &elem(&1, 0))

  defp check_count!(op_name, name, :single, count) when count != 1 do
    raise ArgumentError, "operand #{name} of #{op_name} takes one value, got #{count}"
  end

  defp check_count!(op_name, name, :optional, count) when count > 1 do
    raise ArgumentError, "operand #{name} of #{op_name} takes at most one value, got #{count}"
  end

  defp check_count!(_op_name, _name, _cardinality, _count), do: :ok
end
