defmodule Mix.Zirium.Generator.Declarations do
  @moduledoc false
  # Writes an IRDL dialect, as the native `irdl_describe` gives it, in Slang.

  alias Mix.Zirium.Generator

  @keywords ~w(after and catch do else end false fn in nil not or rescue true when)
  @slang_words ~w(all_of any any_of array_of base is optional shaped_of single typed variadic)

  @spec source(Generator.dialect(), [Generator.dialect()]) :: String.t()
  def source(dialect, all) do
    {declarations, named} =
      Enum.map_reduce(dialect.definitions, [], fn definition, named ->
        {code, named} = declaration(definition, dialect, all, named)
        {preamble(definition) <> code, named}
      end)

    constraints =
      for {_, name, code} <- Enum.reverse(named), do: "defconstraint #{name}, do: #{code}"

    short? = Enum.any?(dialect.definitions, &(&1.kind == "operation" and &1.format != nil))
    doc = if dialect[:doc] in [nil, ""], do: "The `#{dialect.name}` dialect.", else: dialect.doc

    """
    defmodule #{dialect.module} do
      @moduledoc #{quoted(doc)}

      use Beaver.Slang, name: "#{dialect.name}"#{if short?, do: ", short_forms: true"}

    #{Enum.join(constraints ++ declarations, "\n\n")}
    end
    """
  end

  # A definition from TableGen has its documentation, and what is left to write in Elixir.
  defp preamble(definition) do
    Enum.map_join(definition[:losses] || [], &comment("TODO: #{&1}")) <>
      if definition[:doc] in [nil, ""], do: "", else: "@doc #{quoted(definition.doc)}\n"
  end

  defp comment(text) do
    for [_, line] <- Regex.scan(~r/(\S.{0,92}|\S+)(?: |\z)/u, text), into: "", do: "# #{line}\n"
  end

  defp quoted(text) do
    if text =~ "\n" and not (text =~ ~s(""")),
      do: ~s(~S"""\n#{text}\n"""),
      else: inspect(text, printable_limit: :infinity)
  end

  defp declaration(%{cases: {cases, bits?}} = enum, _dialect, _all, named) do
    entries = Enum.map_join(cases, ", ", fn {name, value} -> "#{inspect(name)}: #{value}" end)
    [{parameter, _id, _count}] = enum.arguments
    format = String.replace(enum.format || "`<` $value `>`", "$#{parameter}", "$value")
    enum = %{enum | format: if(format != "`<` $value `>`", do: format)}
    separator = if enum.separator != "|", do: ", separator: #{inspect(enum.separator)}"

    {"defenum #{head(enum)}(), [#{entries}]#{if bits?, do: ", bits: true"}#{separator}#{naming(enum, %{})}",
     named}
  end

  defp declaration(definition, dialect, all, named) do
    attribute_names = Enum.map(definition.attributes, &elem(&1, 0))

    scope = %{
      constraints: List.to_tuple(definition.constraints),
      shared: shared(definition),
      variables: %{},
      renamed: %{},
      # Only the attributes' names show in IR, so the others make way.
      taken: attribute_names ++ @keywords ++ ~w(single optional variadic),
      defaults: Map.new(definition.defaults),
      element?: definition.kind != "operation",
      names: definition[:names] || %{},
      named: named,
      dialect: dialect,
      all: all
    }

    {arguments, scope} = Enum.map_reduce(definition.arguments, scope, &argument/2)
    {results, scope} = Enum.map_reduce(definition.results, scope, &result/2)
    {attributes, scope} = Enum.map_reduce(definition.attributes, scope, &attribute/2)
    {regions, scope} = Enum.map_reduce(definition.regions, scope, &region/2)

    {successors, scope} = Enum.map_reduce(definition.successors, scope, &successor/2)

    options =
      for {key, [_ | _] = entries} <- [
            results: results,
            attributes: attributes,
            regions: regions,
            successors: successors,
            traits: traits(definition),
            interfaces:
              for(
                it <- List.wrap(definition.default_dialect),
                do: "default_dialect: #{inspect(it)}"
              )
          ],
          do: ", #{key}: [#{Enum.join(entries, ", ")}]"

    macro =
      %{"type" => "deftype", "attribute" => "defattr", "operation" => "defop"}[definition.kind]

    arguments = Enum.map_join(arguments, ", ", &elem(&1, 1))

    {"#{macro} #{head(definition)}(#{arguments})#{options}#{naming(definition, scope.renamed)}",
     scope.named}
  end

  defp head(%{function: name}), do: if(name in @keywords, do: "unquote(:#{name})", else: name)

  defp naming(%{name: name, format: format} = definition, renamed) do
    format =
      format && Regex.replace(~r/\$(\w+)/, format, fn _, old -> "$#{renamed[old] || old}" end)

    for {key, value} <- [name: name != definition.function && name, format: format],
        value,
        do: ", #{key}: #{inspect(value)}"
  end

  # The constraints that several places refer to, which must then match the same value.
  defp shared(definition) do
    in_regions = Enum.flat_map(definition.regions, &(elem(&1, 1) || []))
    slots = definition.arguments ++ definition.results ++ definition.attributes ++ in_regions
    uses = Enum.map(slots, &elem(&1, 1)) ++ Enum.flat_map(definition.constraints, &elem(&1, 2))
    Enum.uniq(uses -- Enum.uniq(uses))
  end

  defp argument({name, id, "optional"}, scope) when is_map_key(scope.defaults, name) do
    {{own, code}, scope} = argument({name, id, "single"}, scope)
    {{own, "optional(#{code}, default: #{exact(scope.defaults[name], scope)})"}, scope}
  end

  defp argument({name, id, count}, scope) do
    {name, scope} = fresh(name, scope)
    id = if count == "optional" and scope.element?, do: when_present(id, scope), else: id
    {code, scope} = if scope.variables[id], do: use_of(id, scope), else: expand(id, scope)
    scope = %{scope | variables: Map.put_new(scope.variables, id, name)}
    {{name, counted("#{name} = #{code}", count)}, scope}
  end

  defp when_present(id, scope) do
    with {"any_of", [], [first, present]} <- elem(scope.constraints, id),
         {"attribute", ["unit"], []} <- elem(scope.constraints, first),
         do: present,
         else: (_ -> id)
  end

  defp exact(id, scope) do
    with {"parametric", [dialect, symbol], [part]} <- elem(scope.constraints, id),
         {_owner, %{cases: {cases, _bits?}}} <- Generator.find(scope.all, dialect, symbol),
         {"attribute", [text], []} <- elem(scope.constraints, part),
         {name, _value} <- Enum.find(cases, &(text == "#{elem(&1, 1)} : i64")),
         do: ":#{inspect(name)}",
         else: (_ -> elem(expand(id, %{scope | shared: [], variables: %{}, names: %{}}), 0))
  end

  defp result({name, _id, _count} = slot, scope) do
    {name, scope} = fresh(name, scope)
    {code, scope} = unnamed(slot, scope)
    {"#{name}: #{code}", scope}
  end

  defp unnamed({_name, id, count}, scope) do
    {code, scope} = use_of(id, scope)
    {counted(code, count), scope}
  end

  defp attribute({name, id, optional?, default}, scope) do
    {code, scope} = use_of(id, scope)
    value = default && exact(default, scope)

    code =
      cond do
        value -> "optional(#{code}, default: #{value})"
        optional? -> "optional(#{code})"
        true -> code
      end

    {"#{inspect(name)}: #{code}", scope}
  end

  defp region({name, arguments, blocks, variadic?}, scope) do
    {name, scope} = fresh(name, scope)
    {codes, scope} = Enum.map_reduce(arguments || [], scope, &unnamed/2)

    descriptor =
      cond do
        arguments ->
          "{:region, args: [#{Enum.join(codes, ", ")}]#{blocks && ", size: #{blocks}"}}"

        blocks ->
          "{:sized, #{blocks}}"

        true ->
          ":any"
      end

    {"#{name}: #{counted(descriptor, if(variadic?, do: "variadic", else: "single"))}", scope}
  end

  defp successor({name, variadic?, operand}, scope) do
    {name, scope} = fresh(name, scope)

    cond do
      operand -> {"#{name}: {:args, :#{scope.renamed[operand]}}", scope}
      variadic? -> {"#{name}: :variadic", scope}
      true -> {"#{name}: :any", scope}
    end
  end

  defp traits(definition) do
    Enum.map(definition.traits, &":#{&1}") ++
      for(
        parents <- [definition.parents],
        parents != [],
        do: "{:has_parent, #{inspect(parents)}}"
      ) ++
      for(
        op <- List.wrap(definition.implicit_terminator),
        do: "{:implicit_terminator, #{inspect(op)}}"
      ) ++
      for name <- definition.symbol_uses, do: "{:symbol_user, :#{inspect(name)}}"
  end

  defp counted(code, "single"), do: code
  defp counted(code, "mixed"), do: "variadic(#{code}, mixed: true)"
  defp counted(code, count), do: "#{count}(#{code})"

  defp use_of(id, scope) do
    cond do
      variable = scope.variables[id] ->
        {variable, scope}

      id in scope.shared and elem(elem(scope.constraints, id), 0) not in ["type", "attribute"] ->
        {code, scope} = expand(id, scope)
        {variable, scope} = claim("same", scope)
        {"#{variable} = #{code}", put_in(scope.variables[id], variable)}

      true ->
        expand(id, scope)
    end
  end

  defp expand(id, %{names: names} = scope) when is_map_key(names, id) do
    {code, scope} = expand(id, %{scope | names: Map.delete(names, id)})

    case List.keyfind(scope.named, names[id], 0) do
      {_given, name, _code} ->
        {"^#{name}", scope}

      nil ->
        name = Generator.fresh(names[id], @keywords ++ Enum.map(scope.named, &elem(&1, 1)))
        {"^#{name}", %{scope | named: [{names[id], name, code} | scope.named]}}
    end
  end

  defp expand(id, scope) do
    {kind, texts, parts} = elem(scope.constraints, id)
    {parts, scope} = Enum.map_reduce(parts, scope, &use_of/2)
    {constraint(kind, texts, Enum.join(parts, ", "), scope), scope}
  end

  defp constraint("type", [text], _parts, _scope), do: literal(text, "t", "Type")
  defp constraint("attribute", [text], _parts, _scope), do: literal(text, "a", "Attribute")
  defp constraint("base_name", [name], _parts, _scope), do: "base(#{inspect(name)})"

  defp constraint(kind, [dialect, symbol], parts, scope) do
    {owner, element} = Generator.find(scope.all, dialect, symbol)

    function =
      cond do
        owner.name != scope.dialect.name -> "#{owner.module}.#{element.function}"
        element.function in (@keywords ++ @slang_words) -> "__MODULE__.#{element.function}"
        true -> element.function
      end

    cond do
      kind != "base" -> "#{function}(#{parts})"
      element.cases != nil -> "#{function}()"
      function == element.function -> "base(#{function}())"
      true -> "base(#{function}(#{Enum.map_join(element.arguments, ", ", fn _ -> "any()" end)}))"
    end
  end

  defp constraint(kind, [], parts, _scope) when kind in ["any_of", "all_of"],
    do: "#{kind}([#{parts}])"

  defp constraint("plain", [], part, scope) do
    plain = &call(scope, "Plain", &1, String.replace_suffix(&2, &3, ""))

    case part do
      ~s|all_of([base("#builtin.integer"), typed(| <> rest -> plain.("integer", rest, ")])")
      ~s|all_of([base("#builtin.float"), typed(| <> rest -> plain.("float", rest, ")])")
      "all_of([typed(~t{i1})" <> _ -> plain.("boolean", "", "")
      ~s|base("#builtin.string")| -> plain.("string", "", "")
      "dense_array(" <> rest -> plain.("dense_array", rest, ")")
      "array_of(" <> rest -> plain.("list_of", rest, ")")
      other -> other
    end
  end

  defp constraint(kind, [], parts, scope) when kind in ["tensor_of", "complex_of"],
    do: call(scope, "Composite", kind, parts)

  defp constraint(kind, [], parts, _scope), do: "#{kind}(#{parts})"

  # These give way to a function of the dialect's own, which an accessor is too.
  defp call(scope, module, name, arguments) do
    taken? =
      Enum.any?(scope.dialect.definitions, &String.starts_with?("#{name}_", "#{&1.function}_"))

    "#{if taken?, do: "Beaver.Slang.#{module}."}#{name}(#{arguments})"
  end

  defp literal(text, sigil, module) do
    if String.contains?(text, ["{", "}", "\\"]),
      do: "#{module}.get(#{inspect(text, printable_limit: :infinity)})",
      else: "~#{sigil}{#{text}}"
  end

  defp fresh(old, scope) do
    {new, scope} = claim(old, scope)
    {new, put_in(scope.renamed[old], new)}
  end

  defp claim(name, scope) do
    name = Generator.fresh(name, scope.taken)
    {name, %{scope | taken: [name | scope.taken]}}
  end
end
