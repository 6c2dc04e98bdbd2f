defmodule Zirium.Diagram.Flow do
  @moduledoc false
  # IR as a graph: values flow along solid arrows, and control along dashed ones.

  alias Beaver.{MLIR, Walker}
  alias Beaver.MLIR.{Attribute, Block, Operation, Value}
  alias Zirium.Diagram.Graph

  @type shown :: %{attributes: boolean(), types: boolean()}

  # The title or the arrows say these already, or they have no bearing on the flow.
  @implied ~w(sym_name sym_visibility function_type operandSegmentSizes resultSegmentSizes)

  @spec graph(MLIR.ir(), shown()) :: Graph.t()
  def graph(ir, shown) do
    root = Operation.from_module(ir)
    ops = [root | Operation.descendants(root)]
    module? = Operation.name(root) == "builtin.module"
    items = if module?, do: regions(root, shown), else: [op(root, shown)]
    %Graph{items: outside(ops) ++ items, edges: Enum.flat_map(ops, &edges(&1, shown))}
  end

  defp op(op, shown) do
    attributes = attributes(op, shown)
    node = {:node, MLIR.key(op), :op, [title(op) | attributes]}

    case regions(op, shown) do
      [] ->
        node

      inside ->
        parts = [Operation.operands(op), Operation.results(op), Operation.successors(op)]
        bare? = Enum.all?([attributes | parts], &Enum.empty?/1)
        {:group, {:frame, MLIR.key(op)}, title(op), if(bare?, do: inside, else: [node | inside])}
    end
  end

  defp title(op) do
    symbol = op[:sym_name]
    suffix = if symbol && Attribute.string?(symbol), do: " @#{Attribute.value(symbol)}"
    "#{Operation.name(op)}#{suffix}"
  end

  defp attributes(_op, %{attributes: false}), do: []

  defp attributes(op, _shown) do
    for {name, attribute} <- op |> Operation.attributes() |> Map.drop(@implied) |> Enum.sort(),
        text = MLIR.to_string(attribute),
        # Flags that are not set, which custom syntax leaves out too.
        not (String.starts_with?(text, "#") and String.ends_with?(text, "<none>")),
        do: if(text == "unit", do: name, else: "#{name} = #{text}")
  end

  defp regions(op, shown) do
    case Enum.to_list(Operation.regions(op)) do
      [region] ->
        blocks(region, shown)

      regions ->
        for {region, index} <- Enum.with_index(regions),
            [_ | _] = inside <- [blocks(region, shown)],
            do: {:group, MLIR.key(region), "region #{index}", inside}
    end
  end

  defp blocks(region, shown) do
    case Enum.to_list(Walker.blocks(region)) do
      [block] ->
        contents(block, shown)

      blocks ->
        for {block, index} <- Enum.with_index(blocks) do
          label = {:node, MLIR.key(block), :value, ["^bb#{index}"]}
          {:group, {:frame, MLIR.key(block)}, "block #{index}", [label | contents(block, shown)]}
        end
    end
  end

  defp contents(block, shown) do
    arguments =
      for {argument, index} <- Enum.with_index(Walker.arguments(block)),
          do: {:node, MLIR.key(argument), :value, ["argument #{index}"]}

    arguments ++ Enum.map(Walker.operations(block), &op(&1, shown))
  end

  # The values that the root uses, but does not hold.
  defp outside(ops) do
    inside = MapSet.new(ops, &MLIR.key/1)

    for op <- ops,
        value <- Operation.operands(op),
        holder <- [holder(Value.definer(value))],
        is_nil(holder) or MLIR.key(holder) not in inside,
        uniq: true,
        do: {:node, source(value), :value, ["outside"]}
  end

  defp holder(%Block{} = block), do: Block.parent(block)
  defp holder(op), do: op

  defp edges(op, shown) do
    id = MLIR.key(op)

    uses =
      for value <- Operation.operands(op), do: {source(value), id, label(value, shown), :solid}

    uses ++ for block <- Operation.successors(op), do: {id, MLIR.key(block), "", :dashed}
  end

  defp source(value) do
    case Value.definer(value) do
      %Block{} -> MLIR.key(value)
      op -> MLIR.key(op)
    end
  end

  defp label(value, shown) do
    definer = Value.definer(value)
    several? = is_struct(definer, Operation) and Enum.count(Operation.results(definer)) > 1
    number = if several?, do: ["##{Value.index(value)}"], else: []
    Enum.join(number ++ if(shown.types, do: [Value.type(value)], else: []), " ")
  end
end
