defmodule Zirium.Diagram.Dialect do
  @moduledoc false
  # IRDL as a graph: a node for each definition, and an arrow to each one that its parts mention.

  alias Beaver.{MLIR, Walker}
  alias Beaver.MLIR.{Attribute, Operation, Value}
  alias Zirium.Diagram.Graph

  @sigils %{"irdl.operation" => "", "irdl.type" => "!", "irdl.attribute" => "#"}
  @lists [
    {"irdl.parameters", "names", "parameter"},
    {"irdl.operands", "names", "operand"},
    {"irdl.results", "names", "result"},
    {"irdl.attributes", "attributeValueNames", "attribute"}
  ]
  @wrappers [
    {"zirium.shaped_of", "shaped of"},
    {"zirium.array_of", "array of"},
    {"zirium.typed", "typed"}
  ]

  # Constraints share their parts, so spelling one out in full could take for ever.
  @longest 1024

  @spec graph(MLIR.ir()) :: Graph.t()
  def graph(ir) do
    root = Operation.from_module(ir)
    dialects = Enum.filter([root | Operation.descendants(root)], &(name(&1) == "irdl.dialect"))
    if dialects == [], do: raise(ArgumentError, "there is no irdl.dialect to draw")

    spellings =
      for dialect <- dialects, definition <- definitions(dialect), into: %{} do
        {[symbol(dialect), symbol(definition)], spelling(dialect, definition)}
      end

    {groups, edges} = dialects |> Enum.map(&dialect(&1, spellings)) |> Enum.unzip()
    %Graph{direction: :right, items: groups, edges: List.flatten(edges)}
  end

  defp dialect(dialect, spellings) do
    {nodes, edges} =
      dialect |> definitions() |> Enum.map(&definition(&1, dialect, spellings)) |> Enum.unzip()

    {{:group, {:dialect, symbol(dialect)}, symbol(dialect), nodes}, edges}
  end

  defp definitions(dialect), do: Enum.filter(children(dialect), &is_map_key(@sigils, name(&1)))

  defp spelling(dialect, definition) do
    sigil = @sigils[name(definition)]
    "#{sigil}#{symbol(dialect)}.#{String.replace_prefix(symbol(definition), sigil, "")}"
  end

  defp definition(definition, dialect, spellings) do
    id = spelling(dialect, definition)
    body = children(definition)
    known = Enum.reduce(body, %{}, &learn(&1, &2, {symbol(dialect), spellings}))
    slots = slots(body, known) ++ optional_attributes(definition, known)

    lines = for {noun, slot, {text, _mentions}} <- slots, do: "#{noun} #{slot}: #{text}"

    regions =
      for op <- body,
          name(op) == "irdl.regions",
          {it, region} <- Enum.zip(list(op, "names"), Operation.operands(op)),
          do: "#{if Value.definer(region)["zirium.variadic"], do: "variadic "}region #{it}"

    cases = for it <- list(definition, "zirium.cases"), do: "case #{it["name"]} = #{it["value"]}"

    successors = for it <- list(definition, "zirium.successors"), do: "successor #{it["name"]}"
    traits = for [_ | _] = all <- [list(definition, "zirium.traits")], do: Enum.join(all, ", ")

    mentions = for {_noun, slot, {_text, mentions}} <- slots, to <- mentions, do: {to, slot}

    edges =
      for {to, slots} <- Enum.sort(Enum.group_by(mentions, &elem(&1, 0), &elem(&1, 1))),
          do: {id, to, Enum.join(slots, ", "), :solid}

    kind = if name(definition) == "irdl.operation", do: :op, else: :element
    {{:node, id, kind, [id | lines ++ cases ++ regions ++ successors ++ traits]}, edges}
  end

  defp slots(body, known) do
    for {list_name, key, noun} <- @lists,
        op <- body,
        name(op) == list_name,
        counts = Regex.scan(~r/single|optional|variadic(?!ity)/, "#{op[:variadicity]}"),
        {{slot, constraint}, index} <- Enum.with_index(Enum.zip(list(op, key), parts(op, known))) do
      case Enum.at(counts, index, ["single"]) do
        ["single"] -> {noun, slot, constraint}
        [count] -> {"#{count} #{noun}", slot, constraint}
      end
    end
  end

  defp optional_attributes(definition, known) do
    for it <- list(definition, "zirium.optional_attributes"),
        do: {"optional attribute", it["name"], labelled(it["constraint"], known)}
  end

  # Keeps each constraint's text and the definitions that it mentions, by its op and by its label.
  defp learn(op, known, scope) do
    {text, mentions} = describe(name(op), op, known, scope)
    constraint = {String.slice(text, 0, @longest), Enum.uniq(mentions)}
    Map.merge(known, %{MLIR.key(op) => constraint, value(op, "zirium.label") => constraint})
  end

  defp describe("irdl.is", op, _known, _scope) do
    text = MLIR.to_string(op[:expected])
    {text, [hd(String.split(text, "<", parts: 2))]}
  end

  defp describe("irdl.base", op, _known, scope) do
    base = value(op, "base_name") || resolve(value(op, "base_ref"), scope)
    {base, [base]}
  end

  defp describe("irdl.parametric", op, known, scope) do
    base = resolve(value(op, "base_type"), scope)

    case parts(op, known) do
      [] ->
        {base, [base]}

      parts ->
        with {text, mentions} <- join(parts, "#{base}<", ", ", ">"), do: {text, [base | mentions]}
    end
  end

  defp describe("irdl.any_of", op, known, _scope), do: join(parts(op, known), "(", " or ", ")")

  defp describe("irdl.all_of", op, known, _scope) do
    if op["zirium.plain"],
      do: join(parts(op, known), "plain ", "", ""),
      else: join(parts(op, known), "(", " and ", ")")
  end

  defp describe("irdl.c_pred", op, _known, _scope), do: {value(op, "pred"), []}

  defp describe(_any, op, known, _scope) do
    case {list(op, "zirium.any_of"), Enum.find(@wrappers, &op[elem(&1, 0)])} do
      {[], nil} -> composite(list(op, "zirium.composite"), known)
      {[], {key, words}} -> join([labelled(value(op, key), known)], "#{words} ", "", "")
      {labels, _} -> join(Enum.map(labels, &labelled(&1, known)), "(", " or ", ")")
    end
  end

  defp composite([], _known), do: {"any", []}

  defp composite([kind | labels], known),
    do: join(Enum.map(labels, &labelled(&1, known)), "#{kind}(", ", ", ")")

  defp join(parts, opening, separator, closing) do
    {texts, mentions} = Enum.unzip(parts)
    {opening <> Enum.join(texts, separator) <> closing, Enum.concat(mentions)}
  end

  defp parts(op, known),
    do: Enum.map(Operation.operands(op), &labelled(MLIR.key(Value.definer(&1)), known))

  defp labelled(key, known), do: Map.get(known, key, {"any", []})

  defp resolve(reference, {dialect, spellings}) do
    path = if is_list(reference), do: reference, else: [dialect, reference]
    Map.get(spellings, path, Enum.join(path, "."))
  end

  defp children(op) do
    for region <- Operation.regions(op),
        block <- Walker.blocks(region),
        child <- Walker.operations(block),
        do: child
  end

  defp name(op), do: Operation.name(op)
  defp symbol(op), do: value(op, "sym_name")
  defp list(op, key), do: List.wrap(value(op, key))
  defp value(op, key), do: op[key] && Attribute.value(op[key])
end
