defmodule Beaver.MLIR.IRDL.TableGen.Ops do
  @moduledoc false
  # An op's operands, results, attributes, properties, regions and successors.

  import Beaver.MLIR.ODS.TableGen, only: [is?: 2]

  alias Beaver.MLIR.IRDL.TableGen.{Definition, Format, Predicate, Source, Traits, Tree}
  alias Beaver.MLIR.ODS.{AttributeRecord, TableGen}

  @longest_excerpt 160

  @in_cpp [
    {"hasVerifier", :verifier, "has a verifier in C++"},
    {"hasRegionVerifier", :verifier, "has a verifier of its regions in C++"},
    {"hasFolder", :behaviour, "has a folder in C++"},
    {"hasCanonicalizer", :behaviour, "has canonicalizations in C++"},
    {"hasCanonicalizeMethod", :behaviour, "has a canonicalization in C++"}
  ]

  @doc "`elements` are the dialect's types and attributes, by the names of their records."
  @spec read(Source.t(), TableGen.entry(), %{String.t() => Definition.t()}) :: Definition.t()
  def read(source, record, elements) do
    {operands, attributes} =
      source
      |> parts(record["arguments"], "operand")
      |> Enum.split_with(&is?(elem(&1, 1), "TypeConstraint"))

    results = parts(source, record["results"], "result")
    op = %Definition{kind: :op, name: record["opName"], record: record}
    {operand_slots, op} = Enum.map_reduce(operands, op, &value(&1, "operand", &2, source))
    {result_slots, op} = Enum.map_reduce(results, op, &value(&1, "result", &2, source))
    {attribute_slots, op} = Enum.map_reduce(attributes, op, &attribute(&1, &2, source, elements))

    {regions, op} =
      Enum.map_reduce(parts(source, record["regions"], "region"), op, &region(&1, &2, source))

    successors =
      for {name, it} <- parts(source, record["successors"], "successor"),
          do: {name, is?(it, "VariadicSuccessor"), nil}

    op = %{
      op
      | operands: operand_slots,
        results: result_slots,
        attributes: attribute_slots,
        regions: regions,
        successors: successors
    }

    op =
      for {flag, kind, what} <- @in_cpp,
          record[flag] == 1,
          reduce: op,
          do: (op -> Definition.lose(op, kind, what))

    op
    |> Traits.add(source)
    |> Format.add(source, Map.new(operands ++ results ++ attributes), elements)
  end

  # `Arg<...>` and `Res<...>` add a description and effects to a constraint.
  defp parts(source, dag, noun) do
    for {[ref, name], position} <- Enum.with_index(dag["args"], 1) do
      record = Source.get(source, ref)

      {name || "#{noun}_#{position}",
       if(is?(record, "OpVariable"), do: Source.get(source, record["constraint"]), else: record)}
    end
  end

  defp value({name, record}, noun, op, source) do
    count =
      cond do
        is?(record, "Variadic") -> :mixed
        is?(record, "Optional") -> :optional
        true -> :single
      end

    {tree, op} = settle(Predicate.of(source, record), "#{noun} '#{name}'", op)
    {{name, tree, count}, op}
  end

  defp settle(tree, part, op) do
    case Tree.code(tree) do
      [] ->
        {Tree.settle(tree), op}

      code ->
        {Tree.settle(tree),
         Definition.lose(op, :constraint, "#{part} is not held to #{excerpt(code)}")}
    end
  end

  defp excerpt(code) do
    text = code |> Enum.join("; ") |> String.replace(~r/(::)?\b(llvm|mlir)::/, "")

    if String.length(text) > @longest_excerpt,
      do: String.slice(text, 0, @longest_excerpt) <> "...",
      else: text
  end

  defp attribute({name, record}, op, source, elements) do
    if is?(record, "Property") do
      {tree, op} = settle(property(source, record), "property '#{name}'", op)

      {{name, tree, true, nil},
       Definition.lose(
         op,
         :property,
         "prints the property '#{name}' in {...}, and C++ reads it only from <{...}>"
       )}
    else
      {tree, op} = settle(Predicate.of(source, record), "attribute '#{name}'", op)
      code = Source.squeeze(record["defaultValue"])
      # C++ stores the default only of one that is not also optional.
      stored? = code != "" and record["isOptional"] != 1

      default =
        if stored? and not (code =~ "|"),
          do: default(AttributeRecord.read(source.records, name, record), tree, elements)

      op =
        if stored? and !default,
          do: Definition.lose(op, :default, "attribute '#{name}' has no default for #{code}"),
          else: op

      {{name, tree, stored? or record["isOptional"] == 1, default}, op}
    end
  end

  # The attribute that the generic form holds for it.
  defp property(source, record) do
    class = Source.squeeze(record["storageType"])

    tree =
      cond do
        base = record["baseProperty"] ->
          if class == Source.get(source, base)["storageType"],
            do: property(source, Source.get(source, base))

        is?(record, "_cls_UnitProp") ->
          Tree.any_of([Tree.base("#builtin.unit"), Tree.boolean()])

        is?(record, "EnumProp") and !record["attrForm"] ->
          Tree.cpp("isa<#{class}>", Tree.base("#builtin.integer"))

        is?(record, "IntProp") ->
          Tree.base("#builtin.integer")

        class == "bool" ->
          Tree.boolean()

        class == "std::string" ->
          Tree.string()

        true ->
          nil
      end

    if tree && (is?(record, "EnumProp") or Tree.code(Predicate.of(source, record)) == []),
      do: tree,
      else: Tree.cpp("what C++ asks of its #{class}", tree || Tree.any())
  end

  defp default(%{default: nil}, _tree, _elements), do: nil

  defp default(%{kind: {:enum, enum}, default: name}, tree, elements) do
    found =
      if name == [], do: List.keyfind(enum.cases, 0, 1), else: List.keyfind(enum.cases, name, 0)

    case {found, enum.form, tree} do
      {nil, _form, _tree} ->
        nil

      {{_, value}, {:integer, type}, _tree} ->
        Tree.attribute("#{value} : #{type}")

      {{_, value}, _text, {:base, {"#", own} = element, []}} ->
        if Enum.any?(Map.values(elements), &(&1.name == own and &1.cases != nil)),
          do: {:parametric, element, [Tree.attribute("#{value} : i64")]}

      {{name, _}, {:text, open, _separator, close}, {:base_name, _, []}} ->
        if name =~ ~r/\A[A-Za-z_][\w$.]*\z/ and not (open =~ ~r/struct\(|custom</),
          do: Tree.attribute(open <> name <> close)

      _other ->
        nil
    end
  end

  defp default(%{default: []}, {:base, {"#", name} = own, []}, elements) do
    if Enum.any?(
         Map.values(elements),
         &({&1.kind, &1.name, &1.attributes} == {:attribute, name, []})
       ),
       do: {:parametric, own, []}
  end

  defp default(%{kind: kind, default: value}, _tree, _elements),
    do: with("" <> text <- literal(kind, value), do: Tree.attribute(text))

  defp literal(:boolean, value) when is_boolean(value), do: "#{value}"
  defp literal(:boolean, value) when value in [0, 1], do: "#{value == 1}"
  defp literal(:string, "" <> text), do: ~s("#{text}")
  defp literal({:integer, "index"}, value) when is_integer(value), do: "#{value} : index"

  defp literal({:integer, "" <> type}, value) when is_integer(value) do
    [sign, bits] = String.split(type, "i")
    half = 2 ** (String.to_integer(bits) - 1)
    least = if sign == "u", do: 0, else: -half
    most = if sign == "s", do: half - 1, else: 2 * half - 1
    if value in least..most, do: "#{value} : #{type}"
  end

  defp literal({:float, "" <> type}, value) when is_integer(value), do: "#{value}.0 : #{type}"

  defp literal({:float, "" <> type}, {:cpp, code}) do
    with {value, suffix} when suffix in ["", "f"] <- Float.parse(code),
         do: "#{value} : #{type}",
         else: (_ -> nil)
  end

  defp literal({:dense_array, type}, []), do: "array<#{type}>"
  defp literal(:dictionary, []), do: "{}"

  defp literal({:dense_array, "i" <> bits = type}, [_ | _] = items) when bits != "1",
    do: if(Enum.all?(items, &is_integer/1), do: "array<#{type}: #{Enum.join(items, ", ")}>")

  defp literal({:array, kind}, items) when is_list(items) do
    texts = Enum.map(items, &literal(kind, &1))
    if Enum.all?(texts), do: "[#{Enum.join(texts, ", ")}]"
  end

  defp literal(_kind, _value), do: nil

  defp region({name, record}, op, source) do
    code = Tree.code(Predicate.of(source, record))

    {blocks, op} =
      case Regex.run(~r/\A(?:::)?llvm::hasNItems\(\$_self, ([1-9]\d*)\)\z/, Enum.join(code)) do
        [_, blocks] -> {String.to_integer(blocks), op}
        nil -> {nil, elem(settle(Predicate.of(source, record), "region '#{name}'", op), 1)}
      end

    {{name, nil, blocks, is?(record, "VariadicRegion")}, op}
  end
end
