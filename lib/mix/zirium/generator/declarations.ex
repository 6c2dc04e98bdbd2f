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

  defp declaration(definition, dialect, all) do
    attribute_names = Enum.map(definition.attributes, &elem(&1, 0))

    scope = %{
      constraints: List.to_tuple(definition.constraints),
      shared: shared(definition),
      variables: %{},
      # Only the attributes' names show in IR, so the others make way.
      taken: attribute_names ++ @keywords ++ ~w(single optional variadic),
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

    name =
      if definition.name in @keywords, do: "unquote(:#{definition.name})", else: definition.name

    "#{macro} #{name}(#{Enum.map_join(arguments, ", ", &elem(&1, 1))})#{options}"
  end

  # The constraints that several places refer to, which must then match the same value.
  defp shared(definition) do
    in_regions = Enum.flat_map(definition.regions, &(elem(&1, 1) || []))
    slots = definition.arguments ++ definition.results ++ definition.attributes ++ in_regions
    uses = Enum.map(slots, &elem(&1, 1)) ++ Enum.flat_map(definition.constraints, &elem(&1, 2))
    Enum.uniq(uses -- Enum.uniq(uses))
  end

  defp argument({name, id, count}, scope) do
    {name, scope} = fresh(name, scope)
    {code, scope} = if scope.variables[id], do: use_of(id, scope), else: expand(id, scope)
    scope = %{scope | variables: Map.put_new(scope.variables, id, name)}
    {{name, counted("#{name} = #{code}", count)}, scope}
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
    value = default && elem(expand(default, %{scope | shared: [], variables: %{}}), 0)

    code =
      cond do
        value -> "optional(#{code}, default: #{value})"
        optional? -> "optional(#{code})"
        true -> code
      end

    {"#{inspect(name)}: #{code}", scope}
  end

  defp region({name, arguments, blocks}, scope) do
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

    {"#{name}: #{descriptor}", scope}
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
        owner.name != scope.dialect.name -> "#{owner.module}.#{element.name}"
        element.name in @keywords or element.name in @slang_words -> "__MODULE__.#{element.name}"
        true -> element.name
      end

    if kind == "base",
      do: "base(#{function}(#{Enum.map_join(element.arguments, ", ", fn _ -> "any()" end)}))",
      else: "#{function}(#{parts})"
  end

  defp constraint(kind, [], parts, _scope) when kind in ["any_of", "all_of"],
    do: "#{kind}([#{parts}])"

  defp constraint(kind, [], parts, _scope), do: "#{kind}(#{parts})"

  defp literal(text, sigil, module) do
    if String.contains?(text, ["{", "}", "\\"]),
      do: "#{module}.get(#{inspect(text, printable_limit: :infinity)})",
      else: "~#{sigil}{#{text}}"
  end

  defp fresh(name, scope) do
    base = name |> Macro.underscore() |> String.replace(~r/[^a-z0-9]+/, "_") |> String.trim("_")
    base = if base =~ ~r/\A[a-z]/, do: base, else: "part#{base}"
    numbered = Stream.map(Stream.iterate(2, &(&1 + 1)), &"#{base}_#{&1}")
    name = Enum.find(Stream.concat([base], numbered), &(&1 not in scope.taken))
    {name, %{scope | taken: [name | scope.taken]}}
  end
end
