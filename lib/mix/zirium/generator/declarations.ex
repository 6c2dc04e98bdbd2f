defmodule Mix.Zirium.Generator.Declarations do
  @moduledoc false
  # Writes an IRDL dialect, as the native `irdl_describe` gives it, in Slang.

  alias Mix.Zirium.Generator

  @keywords ~w(after and catch do else end false fn in nil not or rescue true when)
  @slang_words ~w(all_of any any_of array_of base is optional shaped_of single typed variadic)

  @spec source(Generator.dialect(), [Generator.dialect()]) :: String.t()
  def source(dialect, all) do
    """
    defmodule #{dialect.module} do
      @moduledoc "The `#{dialect.name}` dialect."

      use Beaver.Slang, name: "#{dialect.name}"

    #{Enum.map_join(dialect.definitions, "\n\n", &declaration(&1, dialect, all))}
    end
    """
  end

  defp declaration(%{cases: {cases, bits?}} = enum, _dialect, _all) do
    entries = Enum.map_join(cases, ", ", fn {name, value} -> "#{inspect(name)}: #{value}" end)
    [{parameter, _id, _count}] = enum.arguments
    format = String.replace(enum.format || "`<` $value `>`", "$#{parameter}", "$value")
    enum = %{enum | format: if(format != "`<` $value `>`", do: format)}
    "defenum #{head(enum)}(), [#{entries}]#{if bits?, do: ", bits: true"}#{naming(enum, %{})}"
  end

  defp declaration(definition, dialect, all) do
    attribute_names = Enum.map(definition.attributes, &elem(&1, 0))

    scope = %{
      constraints: List.to_tuple(definition.constraints),
      shared: shared(definition),
      variables: %{},
      # Only the attributes' names show in IR, so the others make way.
      taken: attribute_names ++ @keywords ++ ~w(single optional variadic),
      defaults: Map.new(definition.defaults),
      element?: definition.kind != "operation",
      dialect: dialect,
      all: all
    }

    {arguments, scope} = Enum.map_reduce(definition.arguments, scope, &argument/2)
    {results, scope} = Enum.map_reduce(definition.results, scope, &result/2)
    {attributes, scope} = Enum.map_reduce(definition.attributes, scope, &attribute/2)
    {regions, scope} = Enum.map_reduce(definition.regions, scope, &region/2)

    renamed =
      Map.new(Enum.zip(definition.arguments, arguments), fn {{old, _, _}, {new, _}} ->
        {old, new}
      end)

    {successors, _scope} =
      Enum.map_reduce(definition.successors, scope, &successor(&1, &2, renamed))

    options =
      for {key, [_ | _] = entries} <- [
            results: results,
            attributes: attributes,
            regions: regions,
            successors: successors,
            traits: traits(definition)
          ],
          do: ", #{key}: [#{Enum.join(entries, ", ")}]"

    macro =
      %{"type" => "deftype", "attribute" => "defattr", "operation" => "defop"}[definition.kind]

    arguments = Enum.map_join(arguments, ", ", &elem(&1, 1))
    "#{macro} #{head(definition)}(#{arguments})#{options}#{naming(definition, renamed)}"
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

  defp exact(id, scope), do: elem(expand(id, %{scope | shared: [], variables: %{}}), 0)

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

  defp successor({name, variadic?, operand}, scope, renamed) do
    {name, scope} = fresh(name, scope)

    cond do
      operand -> {"#{name}: {:args, :#{renamed[operand]}}", scope}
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
        {variable, scope} = fresh("same", scope)
        {"#{variable} = #{code}", put_in(scope.variables[id], variable)}

      true ->
        expand(id, scope)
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

    if kind == "base",
      do: "base(#{function}(#{Enum.map_join(element.arguments, ", ", fn _ -> "any()" end)}))",
      else: "#{function}(#{parts})"
  end

  defp constraint(kind, [], parts, _scope) when kind in ["any_of", "all_of"],
    do: "#{kind}([#{parts}])"

  defp constraint("plain", [], part, _scope) do
    case part do
      ~s|all_of([base("#builtin.integer"), typed(| <> rest -> plain("integer", rest, "])")
      ~s|all_of([base("#builtin.float"), typed(| <> rest -> plain("float", rest, "])")
      "all_of([typed(~t{i1})" <> _ -> plain("boolean", ")", "")
      ~s|base("#builtin.string")| -> plain("string", ")", "")
      "dense_array(" <> rest -> plain("dense_array", rest, "")
      "array_of(" <> rest -> plain("list_of", rest, "")
      other -> other
    end
  end

  defp constraint(kind, [], parts, _scope) when kind in ["tensor_of", "complex_of"],
    do: "Beaver.Slang.Composite.#{kind}(#{parts})"

  defp constraint(kind, [], parts, _scope), do: "#{kind}(#{parts})"

  defp plain(name, rest, surplus),
    do: "Beaver.Slang.Plain.#{name}(#{String.replace_suffix(rest, surplus, "")}"

  defp literal(text, sigil, module) do
    if String.contains?(text, ["{", "}", "\\"]),
      do: "#{module}.get(#{inspect(text, printable_limit: :infinity)})",
      else: "~#{sigil}{#{text}}"
  end

  defp fresh(name, scope) do
    name = Generator.fresh(name, scope.taken)
    {name, %{scope | taken: [name | scope.taken]}}
  end
end
