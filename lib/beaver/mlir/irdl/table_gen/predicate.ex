defmodule Beaver.MLIR.IRDL.TableGen.Predicate do
  @moduledoc false
  # TableGen's predicates are C++. The idioms of MLIR's own `.td` files become constraints, and
  # the rest stays in the tree as code that accepts anything. Nothing under a negation is
  # translated, since looser there would be stricter outside.

  import Beaver.MLIR.IRDL.TableGen.Tree
  import Beaver.MLIR.ODS.TableGen, only: [is?: 2]

  alias Beaver.MLIR.IRDL.TableGen.{Classes, Source, Tree}
  alias Beaver.MLIR.ODS.TableGen

  @signs %{"Signless" => "i", "Signed" => "si", "Unsigned" => "ui"}
  @shaped ~r/\A((::)?mlir::)?(Shaped|(Ranked|Unranked)?Tensor|(Base|Unranked)?MemRef|Vector)Type\z/

  @doc "What a type or attribute constraint accepts."
  @spec of(Source.t(), TableGen.entry()) :: Tree.t()
  def of(source, constraint), do: tree(source, Source.get(source, constraint["predicate"]))

  @doc "What `$_self` must be for an expression in it to meet `tree`, or `nil`."
  @spec through(Source.t(), String.t(), Tree.t()) :: Tree.t() | nil
  def through(source, expression, tree), do: path(source, normalize(expression), tree)

  defp tree(_source, nil), do: any()

  defp tree(source, %{"predExpr" => code}),
    do: test(source, normalize(code)) || cpp(unwrap(Source.squeeze(code)))

  defp tree(source, predicate) do
    parts = for ref <- predicate["children"], do: Source.get(source, ref)
    each = fn -> Enum.map(parts, &tree(source, &1)) end

    cond do
      is?(predicate, "And") -> all_of(each.())
      is?(predicate, "Or") -> any_of(each.())
      predicate["pattern"] == "$_self" -> through(source, predicate["replacement"], hd(each.()))
      is?(predicate, "Concat") -> lambda(source, predicate, hd(parts))
      true -> nil
    end || cpp(text(source, predicate))
  end

  # A lambda whose parameter takes the place of `$_self`.
  defp lambda(source, concat, %{"pattern" => "$_self", "children" => [body]} = inner) do
    body = tree(source, Source.get(source, body))
    code = normalize(concat["prefix"] <> "@" <> concat["suffix"])

    code =
      String.replace(
        code,
        Regex.compile!("\\b(\\w+ )?#{Regex.escape(inner["replacement"])}\\b"),
        "it"
      )

    case Regex.run(~r/\A\[&?\]\(\S*it\)\{return@;\}\((.*)\)\z/, code) do
      [_, argument] ->
        path(source, argument, body)

      nil ->
        each =
          ~r/\Aall_of\(cast<\S*ArrayAttr>\(\$_self\),\[&?\]\(\S*it\)\{(return )?it&&\(@\);\}\)\z/

        if code =~ each, do: wrap(:array_of, body)
    end
  end

  defp lambda(_source, _concat, _inner), do: nil

  defp test(_source, "true"), do: any()

  defp test(source, code) do
    cond do
      found = Regex.run(~r/\Aisa<([\w:,]+)>\((.*)\)\z/, code) ->
        [_, classes, subject] = found
        each = &(Classes.tree(source, &1) || cpp("isa<#{&1}>"))
        path(source, subject, classes |> String.split(",") |> Enum.map(each) |> any_of())

      found = Regex.run(~r/\A(.*)\.(is\w+|hasRank)\((\d*)\)\z/, code) ->
        [_, subject, method, width] = found
        if tree = method(source, method, width), do: path(source, subject, tree)

      found =
          Regex.run(~r/\Acast<\S*>\(\$_self\)\.getValue\(\)\.eq\(APInt\((\d+),(\d+)\)\)\z/, code) ->
        attribute("#{Enum.at(found, 2)} : i#{Enum.at(found, 1)}")

      true ->
        nil
    end
  end

  defp method(source, "hasRank", "") do
    ["!builtin.tensor", "!builtin.memref", "!builtin.vector"]
    |> base()
    |> Classes.or_implementing(source, "ShapedType")
  end

  defp method(_source, "isIndex", ""), do: type("index")
  defp method(_source, "isInteger", ""), do: base("!builtin.integer")

  defp method(_source, "isInteger", width),
    do: any_of(for it <- ~w(i si ui), do: type(it <> width))

  defp method(_source, "isIntOrIndex", ""), do: any_of([base("!builtin.integer"), type("index")])

  defp method(source, "isSignlessIntOrIndex", ""),
    do: any_of([method(source, "isSignlessInteger", ""), type("index")])

  defp method(_source, name, width) do
    case {Regex.run(~r/\Ais(?:(Signless|Signed|Unsigned)Integer|([BT]?F\d+))\z/, name), width} do
      {[_, _sign], ""} -> cpp("#{name}()", base("!builtin.integer"))
      {[_, sign], width} -> type(@signs[sign] <> width)
      {[_, "", float], ""} -> type(String.downcase(float))
      _other -> nil
    end
  end

  defp path(_source, _code, nil), do: nil
  defp path(_source, "$_self", tree), do: tree

  defp path(source, code, tree) do
    case Regex.run(~r/\A(.*)\.get(\w+)\(\)\z/, code) do
      [_, subject, getter] ->
        {class, subject} = uncast(subject)
        path(source, subject, part(source, class, getter, tree))

      nil ->
        with {class, subject} when class != nil <- uncast(code),
             do: path(source, subject, tree),
             else: (_ -> nil)
    end
  end

  defp uncast(code) do
    case Regex.run(~r/\Acast<([\w:]+)>(\(.*\))\z/, code) do
      [_, class, group] ->
        if unwrap(group) != group, do: {class, unwrap(group)}, else: {nil, code}

      nil ->
        {nil, code}
    end
  end

  defp part(source, class, getter, tree) do
    element = class && Source.class(source, :element, class)
    builtin = String.replace(class || "", ~r/\A(::)?mlir::/, "")

    cond do
      element && Source.own?(source, element) -> parameter(source, element, getter, tree)
      {builtin, getter} == {"TypeAttr", "Value"} -> tree
      {builtin, getter} == {"ComplexType", "ElementType"} -> wrap(:complex_of, tree)
      getter == "Type" and String.ends_with?(builtin, "Attr") -> wrap(:typed, tree)
      getter == "ElementType" and (class == nil or class =~ @shaped) -> shaped(source, tree)
      true -> nil
    end
  end

  defp shaped(source, tree),
    do: Classes.or_implementing(wrap(:shaped_of, tree), source, "ShapedType")

  defp parameter(source, element, getter, tree) do
    names = source.parameters[element["!name"]] || []
    parts = for name <- names, do: if(Macro.camelize(name) == getter, do: tree)
    {:base, own, []} = Classes.own(element)
    if Enum.any?(parts), do: {:parametric, own, Enum.map(parts, &(&1 || any()))}
  end

  # One spelling for each idiom, with spaces only between words.
  defp normalize(code) do
    code
    |> Source.squeeze()
    |> String.replace(~r/(?<!\w) | (?!\w)/, "")
    |> String.replace(~r/(::)?\b(llvm|mlir)::(?=(isa|cast|all_of|APInt)\b)/, "")
    |> String.replace(~r/\$_self\.(isa|cast)<([\w:,]+)>\(\)/, "\\1<\\2>($_self)")
    |> unwrap()
  end

  defp unwrap(code) do
    if code =~ ~r/\A(\((?:[^()]++|(?1))*+\))\z/,
      do: code |> String.slice(1..-2//1) |> String.trim() |> unwrap(),
      else: code
  end

  defp text(_source, %{"predExpr" => code}), do: unwrap(Source.squeeze(code))

  defp text(source, predicate) do
    parts = for ref <- predicate["children"], do: text(source, Source.get(source, ref))

    cond do
      is?(predicate, "Neg") ->
        "!(#{parts})"

      is?(predicate, "SubstLeaves") ->
        String.replace(hd(parts), predicate["pattern"], predicate["replacement"])

      is?(predicate, "Concat") ->
        "#{predicate["prefix"]}#{parts}#{predicate["suffix"]}"

      true ->
        "(#{Enum.join(parts, if(is?(predicate, "Or"), do: " || ", else: " && "))})"
    end
    |> Source.squeeze()
  end
end
