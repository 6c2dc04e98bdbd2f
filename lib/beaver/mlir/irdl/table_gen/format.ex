defmodule Beaver.MLIR.IRDL.TableGen.Format do
  @moduledoc false
  # Rewrites an op's assembly format so that it reads and prints the text that C++ does. There an
  # attribute's class decides how it is written, and here a directive does.

  import Beaver.MLIR.ODS.TableGen, only: [is?: 2]

  alias Beaver.MLIR.IRDL.TableGen.{Classes, Definition, Source, Tree}
  alias Beaver.MLIR.ODS.TableGen

  @tokens ~r/`[^`]*`|(?:functional-type|type|qualified|oilist|ref)\s*\(|\$\w+|[\w-]+|\s+|./s

  @doc "`parts` has the record of each operand, result and attribute."
  @spec add(Definition.t(), Source.t(), %{String.t() => TableGen.entry()}, %{
          String.t() => Definition.t()
        }) :: Definition.t()
  def add(op, source, parts, elements) do
    text = op.record["assemblyFormat"]

    cond do
      op.record["hasCustomAssemblyFormat"] == 1 -> drop(op, "its syntax is C++")
      text in [nil, ""] -> op
      found = Regex.run(~r/\bcustom\s*<\w+>/, text) -> drop(op, "#{found} is C++")
      true -> rewrite(op, text, %{op: op, source: source, parts: parts, elements: elements})
    end
  end

  @spec drop(Definition.t(), String.t()) :: Definition.t()
  def drop(op, reason),
    do:
      Definition.lose(
        %{op | format: nil, default_dialect: nil},
        :format,
        "keeps the generic form: #{reason}"
      )

  defp rewrite(op, text, scope) do
    {pieces, _open} =
      @tokens |> Regex.scan(text) |> Enum.concat() |> Enum.map_reduce([], &token(&1, &2, scope))

    case List.keyfind(pieces, :error, 0) do
      {:error, reason} ->
        drop(op, reason)

      nil ->
        %{
          op
          | format: pieces |> Enum.join() |> Source.squeeze() |> respace(),
            default_dialect: default_dialect(scope)
        }
    end
  end

  defp default_dialect(%{op: op, source: source}) do
    code = "#{op.record["extraClassDeclaration"]} #{op.record["extraClassDefinition"]}"

    with [_, name] <- Regex.run(~r/getDefaultDialect\(\)\s*\{\s*return\s+"(\w+)"/, code),
         do: if(name == source.dialect["name"], do: source.name, else: name)
  end

  # In C++ a bare case prints a space of its own, so formats ask for none before it.
  defp respace(format), do: String.replace(format, ~r/(`` ?)?@(?=\$)/, "")

  # `open` has the directives and groups around the token, innermost first.
  defp token("`\\n`", open, _scope), do: {"", open}
  defp token("`>`", open, _scope), do: {"`` `>`", open}
  defp token("`" <> _ = literal, open, _scope), do: {literal, open}
  defp token(")", open, _scope), do: {")", Enum.drop(open, 1)}
  defp token("regions", open, scope), do: {each(scope.op.regions), open}
  defp token("successors", open, scope), do: {each(scope.op.successors), open}
  defp token("$" <> name, open, scope), do: {variable(name, scope.parts[name], open, scope), open}

  defp token(text, open, _scope) do
    if String.ends_with?(text, "("),
      do: {String.replace(text, ~r/\s/, ""), [String.replace(text, ~r/[\s(]/, "") | open]},
      else: {text, open}
  end

  defp each(slots), do: Enum.map_join(slots, " `,` ", &"$#{elem(&1, 0)}")

  defp variable(name, nil, _open, _scope), do: "$#{name}"

  defp variable(name, record, open, scope) do
    slot = List.keyfind(scope.op.attributes, name, 0)

    cond do
      is?(record, "VariadicOfVariadic") -> {:error, "C++ groups the operands of '#{name}'"}
      slot == nil -> value(name, record, open, scope)
      is?(record, "Property") -> {:error, "C++ reads the property '#{name}'"}
      List.first(open) == "qualified" -> "$#{name}"
      true -> optional(attribute(slot, record, scope), slot, record, open)
    end
  end

  # C++ leaves out the name of a type whose class it knows. We read that from its `<` on.
  defp value(name, record, ["type" | outer], %{source: source} = scope) do
    element = Source.class(source, :element, record["cppType"] || "")
    {_, tree, count} = List.keyfind(scope.op.operands ++ scope.op.results, name, 0)

    stripped? =
      count == :single and List.first(outer) != "qualified" and dialects?(source, element) and
        element["parameters"]["args"] != []

    if stripped? and
         not (named?(tree) and (element["assemblyFormat"] == nil or angled?(element))),
       do: {:error, "C++ reads the type of '#{name}'"},
       else: "$#{name}"
  end

  defp value(name, _record, _open, _scope), do: "$#{name}"

  defp optional({:error, _} = error, _slot, _record, _open), do: error

  defp optional(_text, {name, {:base_name, "#builtin.unit", _}, _, _}, _record, []),
    do: {:error, "C++ reads the unit attribute '#{name}'"}

  defp optional(text, _slot, %{"isOptional" => 1}, []), do: "(#{text}^)?"
  defp optional(text, _slot, _record, _open), do: text

  defp attribute({name, tree, _optional?, _default}, record, %{source: source} = scope) do
    wrappers = wrappers(source, record)
    enum = Enum.find(wrappers, &is?(&1, "EnumAttrInfo"))
    element = Source.class(source, :element, record["storageType"] || "")

    cond do
      Enum.any?(wrappers, &(&1["!name"] == "SymbolNameAttr")) ->
        if name == "sym_name", do: "$sym_name", else: "symbol($#{name})"

      name == "sym_name" ->
        "$attr(sym_name)"

      enum ->
        keyword(name, Classes.cases(source, enum), is?(enum, "BitEnumBase"))

      dialects?(source, element) ->
        stripped(name, tree, element, scope.elements[element["!name"]])

      List.keymember?(Tree.conjuncts(tree), :array_of, 0) ->
        "qualified($#{name})"

      true ->
        "$#{name}"
    end
  end

  defp wrappers(_source, nil), do: []

  defp wrappers(source, record),
    do: [record | wrappers(source, Source.get(source, record["baseAttr"]))]

  defp keyword(name, cases, bits?) do
    if not bits? and
         Enum.all?(cases, fn {word, value} -> word =~ ~r/\A[A-Za-z_][\w$.]*\z/ and value >= 0 end),
       do:
         "keyword($#{name}, #{Enum.map_join(cases, ", ", fn {word, value} -> "#{word} = #{value}" end)})",
       else: {:error, "C++ writes the cases of '#{name}' in quotes"}
  end

  defp stripped(name, tree, record, own) do
    cond do
      record["parameters"]["args"] == [] and record["hasCustomAssemblyFormat"] != 1 -> "$#{name}"
      match?(%{format: "$value", cases: {_, _, "|"}}, own) -> "@$#{name}"
      not (named?(tree) and angled?(record)) -> {:error, "C++ reads the attribute '#{name}'"}
      own && own.cases -> "stripped($#{name})"
      own && own.format =~ "self-type" -> "qualified($#{name})"
      true -> "$#{name}"
    end
  end

  defp dialects?(source, element),
    do: element != nil and Source.get(source, element["dialect"])["name"] != "builtin"

  defp angled?(record), do: Source.squeeze(record["assemblyFormat"]) =~ ~r/\A\(? ?`<`/

  defp named?({kind, _, _}) when kind in [:base, :base_name, :parametric], do: true
  defp named?({kind, _, parts}), do: kind in [:all_of, :variable] and Enum.any?(parts, &named?/1)
end
