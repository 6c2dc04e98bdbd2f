defmodule Beaver.Slang.Markdown do
  @moduledoc false
  # Renders a dialect's reference page.

  alias Beaver.MLIR
  alias Beaver.Slang.{Definition, Element, Graph, Schema}

  @sections [type: "Types", attribute: "Attributes", op: "Operations"]
  @counts %{
    single: "",
    optional: "optional: ",
    variadic: "any number of one type: ",
    mixed: "any number: "
  }

  @spec render(Schema.t(), MLIR.Context.t()) :: String.t()
  def render(schema, ctx) do
    sections =
      for {kind, title} <- @sections,
          definitions = Enum.filter(schema.definitions, &(&1.kind == kind and &1.doc != false)),
          definitions != [],
          do: ["## #{title}" | Enum.map(definitions, &definition(&1, schema.name, ctx))]

    blocks = List.flatten(["# The #{code(schema.name)} dialect", prose(schema.doc), sections])
    Enum.join(blocks, "\n\n") <> "\n"
  end

  defp definition(%Definition{} = definition, dialect, ctx) do
    graph = Graph.new(definition)
    page = %{ctx: ctx, constraints: List.to_tuple(graph.constraints), shared: shared(graph)}

    rows =
      Enum.concat([
        for(it <- graph.parameters, do: {"Parameter", elem(it, 0), parameter(it, page)}),
        slots("Operand", graph.operands, page),
        slots("Result", graph.results, page),
        for(it <- graph.attributes, do: {"Attribute", elem(it, 0), attribute(it, page)}),
        for(it <- graph.regions, do: {"Region", elem(it, 0), region(it, page)}),
        for({name, kind} <- definition.successors, do: {"Successor", name, successor(kind)})
      ])

    variables =
      for {id, name} <- Enum.sort(page.shared), do: "#{code(name)} is #{expand(id, page)}"

    [
      "### " <> code(Definition.spelling({definition.kind, dialect, definition.name, nil})),
      prose(definition.doc),
      if(definition.cases, do: cases(definition.cases), else: table(rows)),
      sentence("Format:", Enum.map(definition.formats, &code/1), " or "),
      sentence("Where", variables, "; "),
      sentence("Traits:", Enum.map(definition.traits, &trait(&1, dialect)), ", "),
      sentence("Interfaces:", Enum.map(definition.interfaces, &interface/1), ", ")
    ]
  end

  # The variables that tie two or more places together, each with a name of its own.
  defp shared(graph) do
    arguments = Enum.flat_map(graph.regions, &(elem(&1, 1) || []))
    slots = graph.parameters ++ graph.operands ++ graph.results ++ graph.attributes ++ arguments
    uses = Enum.map(slots, &elem(&1, 1)) ++ Enum.flat_map(graph.constraints, &elem(&1, 2))
    counts = Enum.frequencies(uses)
    variables = for {id, name} <- Enum.sort(graph.variables), counts[id] > 1, do: {id, name}
    names = for {_id, name} <- variables, do: Atom.to_string(name)
    [names] = Beaver.Slang.Compiler.Names.number_repeats([names])
    Map.new(Enum.zip(variables, names), fn {{id, _}, name} -> {id, String.upcase(name)} end)
  end

  defp slots(noun, slots, page),
    do: for({name, id, count} <- slots, do: {noun, name, @counts[count] <> words(id, page)})

  defp cases({all, bits?}) do
    items = for {name, value} <- all, do: "#{code(name)} (#{value})"
    sentence(if(bits?, do: "Any union of:", else: "One of:"), items, ", ")
  end

  # Its constraint also takes the `unit` that stands for its absence.
  defp parameter({name, id, true, nil}, page),
    do: attribute({name, List.last(elem(elem(page.constraints, id), 2)), true, nil}, page)

  defp parameter(parameter, page), do: attribute(parameter, page)

  defp attribute({_name, id, false, nil}, page), do: words(id, page)
  defp attribute({_name, id, true, nil}, page), do: @counts.optional <> words(id, page)

  defp attribute({_name, id, true, default}, page),
    do: "#{words(id, page)}; by default #{words(default, page)}"

  defp region({name, arguments, size, true}, page),
    do: "any number, each of " <> region({name, arguments, size, false}, page)

  defp region({_name, arguments, size, false}, page) do
    blocks = if size, do: "#{size} block(s)", else: "any blocks"

    case arguments && Enum.map(slots("", arguments, page), &elem(&1, 2)) do
      nil -> blocks
      [] -> "#{blocks}, without arguments"
      arguments -> "#{blocks}, with arguments (#{Enum.join(arguments, "; ")})"
    end
  end

  defp successor(:any), do: "a block"
  defp successor(:variadic), do: "any number of blocks"
  defp successor({:args, operand}), do: "a block that takes #{code(operand)}"

  defp trait({name, ops}, dialect) when name in [:has_parent, :implicit_terminator] do
    names = for op <- List.wrap(ops), do: code(Definition.op_name(op, dialect))
    "#{code(name)} (#{Enum.join(names, " or ")})"
  end

  defp trait({name, attribute}, _dialect), do: "#{code(name)} (#{code(attribute)})"
  defp trait(name, _dialect), do: code(name)

  defp interface({key, _given}), do: code(String.trim_leading(inspect(key), ":"))

  defp words(id, page), do: if(page.shared[id], do: code(page.shared[id]), else: expand(id, page))

  defp expand(id, page) do
    {kind, argument, parts} = elem(page.constraints, id)
    parts = Enum.map(parts, &words(&1, page))

    case kind do
      :any -> "anything"
      :is -> argument |> Element.resolve(page.ctx) |> MLIR.to_string() |> code()
      :base_name -> "any " <> code(argument)
      :base -> "any " <> code(Definition.spelling(argument))
      :parametric when parts == [] -> code(Definition.spelling(argument))
      :parametric -> "#{code(Definition.spelling(argument))} of (#{Enum.join(parts, ", ")})"
      :any_of -> "(#{Enum.join(parts, " or ")})"
      :all_of -> "(#{Enum.join(parts, " and ")})"
      :shaped_of -> "a shaped type of #{parts}"
      :tensor_of -> "a tensor of #{Enum.join(parts, " with the shape ")}"
      :complex_of -> "a complex number of #{parts}"
      :dense_array -> "a dense array of #{parts}"
      :array_of -> "an array of #{parts}"
      :plain -> "#{parts}, as a plain value"
      :typed -> "an attribute typed #{parts}"
    end
  end

  defp table([]), do: []

  defp table(rows) do
    lines =
      for {noun, name, accepts} <- rows do
        "| #{Enum.map_join([noun, code(name), accepts], " | ", &String.replace(&1, "|", "\\|"))} |"
      end

    Enum.join(["| Part | Name | Accepts |", "|---|---|---|" | lines], "\n")
  end

  defp sentence(_opening, [], _separator), do: []
  defp sentence(opening, items, separator), do: "#{opening} #{Enum.join(items, separator)}."

  defp prose(text) when is_binary(text), do: String.trim(text)
  defp prose(_none), do: []

  # The fence is longer than any run of backticks inside, so any text stays text.
  defp code(text) do
    text = text |> to_string() |> String.replace(~r/[\r\n]+/, " ")

    case Regex.scan(~r/`+/, text) do
      [] ->
        "`#{text}`"

      runs ->
        fence = "`" <> Enum.max_by(List.flatten(runs), &byte_size/1)
        "#{fence} #{text} #{fence}"
    end
  end
end
