defmodule Beaver.MLIR.IRDL.TableGen.Elements do
  @moduledoc false
  # A dialect's types, attributes and enums. One whose text only C++ can take apart keeps it
  # verbatim, so that it is still read, compared and printed.

  import Beaver.MLIR.ODS.TableGen, only: [instances: 2, is?: 2]

  alias Beaver.MLIR.IRDL.TableGen.{Classes, Definition, Source, Tree}
  alias Beaver.MLIR.ODS.TableGen

  @kinds %{"!" => :type, "#" => :attribute}
  @traits %{
    "MemRefElementTypeInterface" => :memref_element,
    "VectorElementTypeInterface" => :vector_element
  }

  @doc "`refused` has the reason for each record whose format the native side did not take."
  @spec all(Source.t(), %{String.t() => String.t()}) :: [Definition.t()]
  def all(source, refused) do
    enums = enums(source)
    declared = Enum.map(source.elements, &element(source, &1, enums, refused[&1["!name"]]))
    used = for it <- declared, {_, tree, _, _} <- it.attributes, own <- own(tree), do: own

    added =
      for {_record, {name, enum}} <- Enum.sort(enums),
          {"#", name} in used and
            not Enum.any?(declared, &({&1.kind, &1.name} == {:attribute, name})),
          do:
            enum(
              %Definition{kind: :attribute, name: name, record: enum},
              cases(source, enum),
              "`<` $value `>`"
            )

    added ++ declared ++ undeclared(source, declared ++ added)
  end

  @spec verbatim?(Definition.t()) :: boolean()
  def verbatim?(element), do: String.starts_with?(element.format || "", "verbatim")

  defp own({:base, own, []}), do: [own]
  defp own({_kind, _argument, parts}), do: Enum.flat_map(parts, &own/1)

  defp element(source, record, enums, refusal) do
    traits = Enum.map(Source.traits(source, record), &Source.trait_name/1)

    element = %Definition{
      kind: @kinds[Source.sigil(record)],
      name: record["mnemonic"],
      record: record,
      traits: for(name <- traits, trait = @traits[name], do: trait)
    }

    {self_types, parameters} = Enum.split_with(parameters(source, record), & &1.self_type?)
    typed? = self_types != [] or "TypedAttr" in traits

    with nil <- refusal,
         nil <- cpp_syntax(record, typed? and self_types == []),
         %Definition{} = element <- structured(element, source, parameters, enums) do
      if typed?, do: typed(element, hd(self_types).name), else: element
    else
      reason ->
        element =
          Definition.lose(
            verbatim(element, "verbatim"),
            :syntax,
            "keeps its text verbatim: #{reason}"
          )

        if typed?, do: typed(element, "type"), else: element
    end
    |> lose_if(record["genVerifyDecl"] == 1, :verifier, "has a verifier in C++")
    |> lose_traits(traits -- ["TypedAttr" | Map.keys(@traits)])
  end

  defp lose_if(element, true, kind, what), do: Definition.lose(element, kind, what)
  defp lose_if(element, false, _kind, _what), do: element

  defp lose_traits(element, names),
    do: lose_if(element, names != [], :trait, "lacks #{Enum.join(names, ", ")}")

  defp cpp_syntax(record, derives_type?) do
    cond do
      record["hasCustomAssemblyFormat"] == 1 -> "its syntax is C++"
      (record["assemblyFormat"] || "") =~ ~r/\bcustom\s*</ -> "its format has a custom directive"
      derives_type? -> "its type comes from C++"
      true -> nil
    end
  end

  defp verbatim(element, directive),
    do: %{
      element
      | format: "#{directive}($text)",
        attributes: [{"text", Tree.string(), false, nil}]
    }

  defp typed(element, name) do
    parameter = {name, Tree.base("#builtin.type"), false, nil}
    format = String.trim("#{element.format} self-type($#{name})")
    %{element | format: format, attributes: element.attributes ++ [parameter]}
  end

  defp structured(element, source, parameters, enums) do
    format = element.record["assemblyFormat"]
    format = format && Source.squeeze(String.replace(format, "`\\n`", ""))

    case {sole_enum(source, element.record), format} do
      {%{} = enum, "" <> _} when is_map_key(enums, :erlang.map_get("!name", enum)) ->
        enum(
          element,
          cases(source, enum),
          String.replace(format, ~r/\$\w+|\bparams\b/, "$value")
        )

      _other ->
        slots = Enum.map(parameters, &parameter(&1, format || "", source, enums))

        Enum.find(slots, &is_binary/1) ||
          lose_defaults(
            %{element | format: if(format != "", do: format), attributes: slots},
            parameters
          )
    end
  end

  defp enum(element, cases, format) do
    value = {"value", Tree.number("integer", "i64"), false, nil}
    %{element | cases: cases, format: format, attributes: [value]}
  end

  defp lose_defaults(element, parameters) do
    for {%{default: code}, {name, _, true, nil}} <- Enum.zip(parameters, element.attributes),
        not String.ends_with?(code, ["()", "{}", "nullptr", "nullopt"]),
        reduce: element,
        do:
          (element ->
             Definition.lose(element, :default, "parameter '#{name}' has no default for #{code}"))
  end

  defp parameters(source, element) do
    for {[given, name], position} <- Enum.with_index(element["parameters"]["args"], 1) do
      record =
        if is_map(given),
          do: Source.get(source, given),
          else: %{"cppType" => given, "!superclasses" => []}

      default = Source.squeeze(record["defaultValue"])

      %{
        name: name || "parameter_#{position}",
        class:
          String.replace(
            record["cppType"] || record["storageType"] || "",
            ~r/\bconst\b|[\s&]/,
            ""
          ),
        default: if(default != "", do: default),
        self_type?: is?(record, "AttributeSelfTypeParameter"),
        parsed_by_cpp?: record["parser"] != nil and not is?(record, "EnumParameter")
      }
    end
  end

  defp parameter(%{parsed_by_cpp?: true, name: name}, _format, _source, _enums),
    do: "C++ reads '#{name}'"

  defp parameter(%{name: name, class: class} = parameter, format, source, enums) do
    variable = "\\$#{name}\\b\\^?"
    qualified? = format =~ Regex.compile!("qualified\\(\\s*#{variable}")

    tree =
      case Regex.run(
             ~r/\A(?:::)?(?:llvm::|std::|mlir::)?(ArrayRef|SmallVector|vector|optional)<(.+)>\z/,
             class
           ) do
        nil ->
          value(source, class, qualified?, enums)

        [_, "optional", item] ->
          value(source, item, qualified?, enums)

        # C++ writes a list bare, and a format does so only between brackets.
        [_, _list, item] ->
          item = value(source, item, false, enums)

          if item && format =~ Regex.compile!("`[<(\\[{]` #{variable} `[>)\\]}]`"),
            do: Tree.wrap(:plain, Tree.wrap(:array_of, item))
      end

    if tree,
      do: {name, tree, parameter.default != nil, default(parameter, tree, source)},
      else: "C++ reads '#{name}', a #{class}"
  end

  defp value(source, class, qualified?, enums) do
    element = Source.class(source, :element, class)
    bare = String.replace(class, ~r/\A(::)?(llvm::|std::|mlir::)?/, "")

    cond do
      bare in ~w(uint64_t size_t) ->
        Tree.number("integer", "ui64")

      bare =~ ~r/\A(u?int\d+_t|int|unsigned|long|short)\z/ ->
        Tree.number("integer", "i64")

      bare in ~w(float double) ->
        Tree.number("float", "f64")

      bare == "bool" ->
        Tree.boolean()

      bare in ~w(StringRef string) ->
        Tree.string()

      enum = Source.class(source, :enum, class) ->
        with {name, _} <- enums[enum["!name"]], do: {:base, {"#", name}, []}

      not (bare =~ ~r/(Type|Attr|Attribute)(Interface)?\z/) ->
        nil

      element && not qualified? && !readable_stripped?(source, element) ->
        nil

      true ->
        Tree.settle(Classes.tree(source, class) || unknown(bare))
    end
  end

  defp unknown(class), do: if(class =~ "Attr", do: Tree.any(), else: Tree.base("#builtin.type"))

  # C++ leaves out the name of a parameter's class. We read that of an attribute from its `<` on.
  defp readable_stripped?(source, element) do
    String.starts_with?(Source.spelling(source, element), ["!builtin.", "#builtin."]) or
      element["parameters"]["args"] == [] or
      (is?(element, "AttrDef") and Classes.tree(source, element["cppType"]) != nil and
         Source.squeeze(element["assemblyFormat"]) =~ ~r/\A\(?`<`/)
  end

  defp default(%{default: nil}, _tree, _source), do: nil

  defp default(%{default: code, class: class}, tree, source) do
    # `OptionalParameter` is absent when it is zero.
    zero? = code == "#{class}()"

    case tree do
      {:plain, _,
       [{:all_of, _, [{:base_name, "#builtin.integer", _}, {:typed, _, [{_, type, _}]}]}]} ->
        if zero? or code =~ ~r/\A-?\d+\z/,
          do:
            if(not (class =~ "optional"),
              do: Tree.attribute("#{if zero?, do: 0, else: code} : #{type}")
            )

      {:base, own, []} ->
        with %{} = enum <- Source.class(source, :enum, class),
             symbol = List.last(String.split(code, "::")),
             %{"value" => value} <-
               Enum.find(
                 Enum.map(enum["enumerants"], &Source.get(source, &1)),
                 &(&1["symbol"] == symbol and not (code =~ "|"))
               ),
             do: {:parametric, own, [Tree.attribute("#{value} : i64")]}

      _other ->
        cond do
          tree == Tree.boolean() and code in ~w(true false) -> Tree.attribute(code)
          tree == Tree.boolean() and code == "bool()" -> Tree.attribute("false")
          tree == Tree.string() and code =~ ~r/\A"[^"\\]*"\z/ -> Tree.attribute(code)
          true -> nil
        end
    end
  end

  # For each enum that can be declared, the name of the attribute that holds it.
  defp enums(source) do
    holders =
      for record <- Enum.reverse(source.elements),
          enum = sole_enum(source, record),
          is_binary(record["assemblyFormat"]) and cpp_syntax(record, false) == nil,
          into: %{},
          do: {enum["!name"], record["mnemonic"]}

    taken = Enum.map(source.elements, & &1["mnemonic"])

    {enums, _taken} =
      for enum <- instances(source.records, "EnumInfo"),
          cases(source, enum),
          reduce: {%{}, taken} do
        {enums, taken} ->
          name = holders[enum["!name"]] || fresh(Macro.underscore(enum["className"]), taken)
          {Map.put(enums, enum["!name"], {name, enum}), [name | taken]}
      end

    enums
  end

  defp fresh(name, taken), do: if(name in taken, do: fresh(name <> "_other", taken), else: name)

  defp sole_enum(source, record) do
    # A struct would show the parameter's name, which that of an enum lacks.
    keyed? = (record["assemblyFormat"] || "") =~ "struct("

    case is?(record, "AttrDef") and not keyed? and parameters(source, record) do
      [%{default: nil, parsed_by_cpp?: false, class: class}] ->
        Source.get(source, record["enum"]) || Source.class(source, :enum, class)

      _other ->
        nil
    end
  end

  @spec cases(Source.t(), TableGen.entry()) :: tuple() | nil
  defp cases(source, enum) do
    {cases, bits?} = {Classes.cases(source, enum), is?(enum, "BitEnumBase")}
    cases = if bits? and not List.keymember?(cases, 0, 1), do: [{"none", 0} | cases], else: cases
    {names, values} = Enum.unzip(cases)

    if cases != [] and Enum.all?(names, &(&1 =~ ~r/\A(?!nil\z)[A-Za-z_][\w$.]*\z/)) and
         Enum.uniq(names) == names and Enum.uniq(values) == values and
         not (bits? and Enum.min(values) < 0),
       do: {cases, bits?, enum["separator"] || "|"}
  end

  # A dialect's own C++ may read types and attributes of which TableGen has only the class.
  defp undeclared(source, declared) do
    for {kind, suffix, sigil, flag} <- [
          {:type, "Type", "!", "useDefaultTypePrinterParser"},
          {:attribute, "Attr", "#", "useDefaultAttributePrinterParser"}
        ],
        records =
          Enum.filter(instances(source.records, "Dialect" <> suffix), &Source.own?(source, &1)),
        reads_more?(source, records, source.dialect[flag] == 1, kind) or tested?(source, suffix) do
      name = fresh("other_#{kind}", Enum.map(declared, & &1.name))
      traits = if kind == :type, do: Map.values(@traits), else: []

      element =
        verbatim(
          %Definition{
            kind: kind,
            name: name,
            record: %{
              source.dialect
              | "summary" => "Any #{sigil}#{source.name} #{kind} that is not declared."
            },
            traits: traits
          },
          "verbatim-with-name"
        )

      element = if kind == :attribute, do: typed(element, "type"), else: element

      Definition.lose(
        element,
        :syntax,
        "stands for any #{kind} that the file does not declare"
      )
    end
  end

  # A dialect that has a parser for them, but none in this file, declares them in another.
  defp reads_more?(source, [], generated?, kind),
    do:
      generated? or
        (source.dialect["extraClassDeclaration"] || "") =~ "parse#{Macro.camelize("#{kind}")}("

  defp reads_more?(source, records, generated?, _kind),
    do: not generated? or Enum.any?(records, &unnamed?(source, &1))

  # Whether a predicate asks for a class in the dialect's namespace that has no record.
  defp tested?(source, suffix) do
    home = String.trim_leading(source.dialect["cppNamespace"], "::") <> "::"

    Enum.any?(instances(source.records, "CPred"), fn %{"predExpr" => code} ->
      Enum.any?(Regex.scan(~r/\bisa<(?:::)?((?:\w+::)*)(\w+)>/, code), fn [_, namespace, class] ->
        String.ends_with?(class, suffix) and String.ends_with?(home, namespace) and
          home != "mlir::" and
          Classes.tree(source, namespace <> class) == nil and
          class not in ["TypedAttr", "LocationAttr"]
      end)
    end)
  end

  defp unnamed?(source, record) do
    class = record["storageType"] || record["cppType"] || ""

    element =
      if is?(record, "AttrOrTypeDef"), do: record, else: Source.class(source, :element, class)

    element["mnemonic"] in [nil, ""]
  end
end
