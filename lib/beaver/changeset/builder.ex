defmodule Beaver.Changeset.Builder do
  @moduledoc false
  # Resolves what a changeset left deferred or named, and makes the op.

  alias Beaver.{Changeset, Deferred, MLIR, Options}
  alias Beaver.MLIR.{Attribute, Location, ODS, Type, Value}
  alias Zirium.Runtime.{Native, Packing}

  import Packing, only: [packed: 1]

  @segment_sizes "operandSegmentSizes"

  defguardp is_name(name) when is_binary(name) or (is_atom(name) and name != nil)

  @spec create(Changeset.t()) :: MLIR.Operation.t()
  def create(
        %Changeset{
          name: name,
          location: %Location{} = location,
          operands: operands,
          results: results,
          attributes: attributes,
          successors: successors,
          regions: []
        } = changeset
      )
      when is_binary(name) do
    with operands when is_list(operands) <- packed_all(operands, Value),
         results when is_list(results) <- packed_all(results, Type),
         attributes when is_list(attributes) <- packed_named(attributes) do
      Native.op_create(location, name, operands, results, attributes, successors, [])
    else
      false -> resolve_and_create(changeset)
    end
  end

  def create(%Changeset{} = changeset), do: resolve_and_create(changeset)

  defp resolve_and_create(%Changeset{successors: successors} = changeset) do
    name = Options.name!(changeset.name)
    {ctx, location} = place(changeset)
    {operands, attributes} = arrange(changeset, name, ctx)
    attributes = attributes(ODS.Attributes.resolve(name, attributes, ctx), ctx)
    regions = regions(changeset.regions)
    results = results(changeset, ctx)
    [operands, results, attributes] = Packing.pack([operands, results, attributes])
    Native.op_create(location, name, operands, results, attributes, successors, regions)
  end

  # These give `false` if anything is left to resolve.
  defp packed_all([], _kind), do: []

  defp packed_all([%{__struct__: kind, ref: ref, id: id} | rest], kind) do
    with rest when is_list(rest) <- packed_all(rest, kind),
         do: [packed(kind: kind, ref: ref, id: id) | rest]
  end

  defp packed_all(_other, _kind), do: false

  defp packed_named([]), do: []

  defp packed_named([{name, %Attribute{ref: ref, id: id}} | rest]) when is_name(name) do
    with rest when is_list(rest) <- not ODS.Attributes.snake_case?(name) and packed_named(rest),
         do: [{name, packed(kind: Attribute, ref: ref, id: id)} | rest]
  end

  defp packed_named(_other), do: false

  @doc "Makes an attribute of anything that a changeset accepts as one."
  @spec attribute(term(), MLIR.Context.t()) :: Attribute.t()
  def attribute(%Attribute{} = attribute, _ctx), do: attribute
  def attribute(%Type{} = type, _ctx), do: Attribute.type(type)
  def attribute(text, ctx) when is_binary(text), do: Attribute.get(text, ctx: ctx)

  def attribute(deferred, ctx)
      when is_function(deferred, 1) or elem(deferred, 0) == :parametric do
    attribute(Deferred.create(deferred, ctx), ctx)
  end

  def attribute(other, _ctx) do
    raise ArgumentError, "expected an attribute, a type or text to parse, got: #{inspect(other)}"
  end

  defp place(%Changeset{context: nil, location: %Location{} = location}) do
    {MLIR.context(location), location}
  end

  defp place(%Changeset{context: nil, name: name}) do
    raise ArgumentError, "the changeset for #{name} needs a context, or a location that has one"
  end

  defp place(%Changeset{context: ctx, location: nil}), do: {ctx, Location.unknown(ctx: ctx)}
  defp place(%Changeset{context: ctx, location: place}), do: {ctx, Deferred.create(place, ctx)}

  defp results(%Changeset{results: :infer}, _ctx), do: nil
  defp results(%Changeset{results: types}, ctx), do: types(types, ctx)

  # Every new op passes through these loops, and making a closure costs more than they do.
  defp types([], _ctx), do: []
  defp types([type | rest], ctx), do: [Deferred.create(type, ctx) | types(rest, ctx)]

  defp attributes([], _ctx), do: []

  defp attributes([{name, value} | rest], ctx) do
    name = if is_name(name), do: name, else: Options.name!(name)
    [{name, attribute(value, ctx)} | attributes(rest, ctx)]
  end

  defp any_named?([]), do: false
  defp any_named?([operand | rest]), do: is_tuple(operand) or any_named?(rest)

  defp regions([]), do: []
  defp regions([fill | rest]) when is_function(fill, 0), do: List.wrap(fill.()) ++ regions(rest)
  defp regions([region | rest]), do: [region | regions(rest)]

  defp arrange(%Changeset{operands: operands, attributes: attributes}, name, ctx) do
    {empty, operands} =
      if any_named?(operands),
        do: ODS.Attributes.split_empty(name, operands, ctx),
        else: {[], operands}

    attributes = empty ++ attributes
    infer? = :lists.member({:operand_segment_sizes, :infer}, attributes)

    cond do
      any_named?(operands) ->
        {values, sizes} =
          ODS.arrange_operands(name, all_named!(operands, name), ODS.declared(name, ctx))

        {values, with_sizes(attributes, sizes, ctx)}

      # An op of a run-time dialect works its sizes out as it is made.
      infer? and ODS.declared(name, ctx) != nil ->
        {operands, with_sizes(attributes, nil, ctx)}

      infer? ->
        {operands, with_sizes(attributes, ODS.infer_segment_sizes(name, length(operands)), ctx)}

      true ->
        {operands, attributes}
    end
  end

  defp all_named!(operands, name) do
    if not Enum.all?(operands, &is_tuple/1) do
      raise ArgumentError, "cannot mix named and unnamed operands of #{name}"
    end

    operands
  end

  defp with_sizes(attributes, sizes, ctx) do
    attributes = List.delete(attributes, {:operand_segment_sizes, :infer})
    names = Enum.map(attributes, &Options.name!(elem(&1, 0)))

    if sizes == nil or @segment_sizes in names or "operand_segment_sizes" in names do
      attributes
    else
      [{@segment_sizes, Attribute.dense_array(sizes, Beaver.Native.I32, ctx: ctx)} | attributes]
    end
  end
end
