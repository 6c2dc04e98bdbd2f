defmodule Beaver.MLIR.IRDL.TableGen.Traits do
  @moduledoc false
  # An op's traits. One carries over only where ours demands no more than that of C++.

  import Beaver.MLIR.ODS.TableGen, only: [is?: 2]

  alias Beaver.MLIR.IRDL.TableGen.{Definition, Predicate, Source, Tree}

  @alike %{
    "AffineScope" => :affine_scope,
    "AutomaticAllocationScope" => :automatic_allocation_scope,
    "Elementwise" => :elementwise,
    "HasOnlyGraphRegion" => :graph_region,
    "IsIsolatedFromAbove" => :isolated_from_above,
    "IsTerminator" => :terminator,
    "NoTerminator" => :no_terminator,
    "SameVariadicOperandSize" => :same_variadic_operand_size,
    "SameVariadicResultSize" => :same_variadic_result_size,
    "SingleBlock" => :single_block
  }

  @comparing %{
    "SameOperandsAndResultType" => :same_operands_and_result_type,
    "SameOperandsAndResultShape" => :same_operands_and_result_shape,
    "SameOperandsAndResultElementType" => :same_operands_and_result_element_type
  }

  @speculation ~w(ConditionallySpeculatable AlwaysSpeculatableImplTrait RecursivelySpeculatableImplTrait)

  @spec add(Definition.t(), Source.t()) :: Definition.t()
  def add(op, source) do
    traits = for it <- Source.traits(source, op.record), do: {Source.trait_name(it), it}
    {op, traits} = tie_types(op, traits, source)
    {op, traits} = effects(op, traits, source)
    facts = %{source: source, names: Enum.map(traits, &elem(&1, 0))}

    {lost, op} =
      Enum.flat_map_reduce(traits, op, fn {name, trait}, op ->
        if carried = carry(name, trait, op, facts), do: {[], carried}, else: {[{name, trait}], op}
      end)

    {conditions, others} = Enum.split_with(lost, &is?(elem(&1, 1), "PredOpTrait"))
    names = others |> Enum.map(&elem(&1, 0)) |> Enum.uniq() |> Enum.join(", ")

    losses =
      for(
        {_, it} <- conditions,
        do: {:constraint, "is not held to: #{Source.squeeze(it["summary"])}"}
      ) ++
        for(_ <- Enum.take(others, 1), do: {:trait, "lacks #{names}"})

    %{op | traits: Enum.uniq(op.traits), losses: op.losses ++ losses}
  end

  defp put(op, trait, possible? \\ true),
    do: if(possible?, do: %{op | traits: op.traits ++ [trait]})

  defp effects(op, traits, source) do
    has? = &List.keymember?(traits, &1, 0)
    values = op.record["arguments"]["args"] ++ op.record["results"]["args"]

    none? =
      Enum.any?(traits, &(elem(&1, 1)["effects"] == [])) and
        Enum.all?(values, &(Source.get(source, hd(&1))["decorators"] in [nil, []]))

    {trait, names} =
      cond do
        none? and has?.("AlwaysSpeculatableImplTrait") ->
          {:pure, ["MemoryEffectOpInterface" | @speculation]}

        not has?.("HasRecursiveMemoryEffects") or has?.("MemoryEffectOpInterface") ->
          {nil, []}

        has?.("RecursivelySpeculatableImplTrait") ->
          {:recursively_pure, ["HasRecursiveMemoryEffects" | @speculation]}

        true ->
          {:recursive_memory_effects, ["HasRecursiveMemoryEffects"]}
      end

    {put(op, trait, trait != nil) || op, Enum.reject(traits, &(elem(&1, 0) in names))}
  end

  defp carry(name, _, op, _) when is_map_key(@alike, name), do: put(op, @alike[name])

  defp carry(name, _, op, _) when is_map_key(@comparing, name),
    do: put(op, @comparing[name], op.operands != [] and op.results != [])

  defp carry("FirstAttrDerivedResultType", _, op, _), do: op
  defp carry("AttrSizedOperandSegments", _, op, _), do: segments(op, "operand", op.operands)
  defp carry("AttrSizedResultSegments", _, op, _), do: segments(op, "result", op.results)
  defp carry("SymbolTable", _, op, _), do: put(op, :symbol_table, length(op.regions) == 1)

  defp carry("NoRegionArguments", _, op, _),
    do: %{op | regions: Enum.map(op.regions, &put_elem(&1, 1, []))}

  defp carry("ReturnLike", _, op, facts),
    do: put(op, :return_like, "IsTerminator" in facts.names and op.results ++ op.successors == [])

  defp carry("IsInvolution", _, op, facts), do: put(op, :involution, same?(op, facts, [1]))
  defp carry("IsIdempotent", _, op, facts), do: put(op, :idempotent, same?(op, facts, [1, 2]))

  # Ours also demands that the operands fit in reverse.
  defp carry("IsCommutative", _, op, _),
    do: put(op, :commutative, match?([_], Enum.uniq_by(op.operands, &elem(&1, 1))))

  # Ours also demands that a result of a builtin type has the value's.
  defp carry("ConstantLike", _, %{operands: [], results: [{_, result, :single}]} = op, _) do
    value =
      if match?([_], op.attributes),
        do: hd(op.attributes),
        else: List.keyfind(op.attributes, "value", 0)

    with {_name, tree, false, _default} <- value do
      typed = Tree.wrap(:typed, result)

      put(
        op,
        :constant_like,
        match?({:base, _, _}, result) or (exact?(result) and holds?(tree, typed))
      )
    else
      _other -> nil
    end
  end

  # C++ decides each region's kind. A graph is the looser, but it has one block.
  defp carry("RegionKindInterface", _, op, facts) do
    single? = "SingleBlock" in facts.names or Enum.all?(op.regions, &(elem(&1, 2) == 1))
    put(op, :graph_region, single? or "HasOnlyGraphRegion" in facts.names)
  end

  defp carry("SymbolOpInterface", _, op, _) do
    implied = [
      {"sym_name", Tree.string(), false, nil},
      {"sym_visibility", Tree.string(), true, nil}
    ]

    attributes = Enum.uniq_by(op.attributes ++ implied, &elem(&1, 0))

    named? =
      match?({_, _, false, _}, List.keyfind(attributes, "sym_name", 0)) and
        not ((op.record["extraClassDeclaration"] || "") =~ "isOptionalSymbol")

    put(%{op | attributes: attributes}, :symbol, named? and op.results == [])
  end

  defp carry("HasParent", trait, op, %{source: source}) do
    parents = for class <- arguments(trait), do: op_name(source, class)
    if Enum.all?(parents) and op.parents == [], do: %{op | parents: parents}
  end

  defp carry("SingleBlockImplicitTerminator", trait, op, %{source: source}) do
    terminator = Source.class(source, :op, hd(arguments(trait)))

    if terminator && Source.own?(source, terminator) && op.regions != [],
      do: %{op | implicit_terminator: Source.spelling(source, terminator)}
  end

  defp carry(_name, _trait, _op, _facts), do: nil

  defp exact?({kind, _, _}), do: kind in [:type, :variable]

  defp holds?({kind, _, parts} = tree, wanted),
    do: tree == wanted or (kind in [:all_of, :plain] and Enum.any?(parts, &holds?(&1, wanted)))

  defp same?(op, facts, arities) do
    "SameOperandsAndResultType" in facts.names and length(op.operands) in arities and
      length(op.results) == 1 and Enum.all?(op.operands ++ op.results, &(elem(&1, 2) == :single))
  end

  # We keep the sizes only where they are needed, and C++ wherever it is asked to.
  defp segments(op, noun, slots) do
    sizes =
      {"#{noun}SegmentSizes", Tree.wrap(:plain, Tree.wrap(:dense_array, Tree.type("i32"))), true,
       nil}

    if Enum.count(slots, &(elem(&1, 2) != :single)) > 1,
      do: op,
      else: %{op | attributes: op.attributes ++ [sizes]}
  end

  defp arguments(trait) do
    [_name, list | _] = String.split(trait["trait"], ["<", ">"])
    list |> String.split(",") |> Enum.map(&String.trim/1)
  end

  defp op_name(source, class) do
    cond do
      op = Source.class(source, :op, class) -> Source.spelling(source, op)
      class =~ ~r/\A(::)?mlir::ModuleOp\z/ -> "builtin.module"
      true -> nil
    end
  end

  # Parts that have one type share a variable, and a type that holds another constrains that one's.
  defp tie_types(op, traits, source) do
    values =
      Map.new(op.operands ++ op.results, fn {name, tree, count} -> {name, {tree, count}} end)

    ties = for {name, trait} <- traits, do: tie(name, trait, op, values, source)

    groups =
      for tie <- ties, tie != nil, names <- members(tie), reduce: [] do
        groups ->
          {joined, others} = Enum.split_with(groups, &Enum.any?(&1, fn name -> name in names end))
          [Enum.uniq(Enum.concat(joined) ++ names) | others]
      end

    variables =
      for group <- groups, name <- group, into: %{} do
        trees = for member <- group, {tree, _count} <- List.wrap(values[member]), do: tree
        {name, {:variable, hd(group), [Tree.settle(Tree.all_of(trees))]}}
      end

    value = fn {name, tree, count} ->
      held =
        for {:holds, ^name, other, code} <- ties,
            do: Predicate.through(source, code, variables[other])

      {name, Tree.settle(Tree.all_of([variables[name] || tree | held])), count}
    end

    attribute = fn {name, tree, _, _} = it ->
      if variables[name],
        do: put_elem(it, 1, Tree.settle(Tree.all_of([tree, Tree.wrap(:typed, variables[name])]))),
        else: it
    end

    {%{
       op
       | operands: Enum.map(op.operands, value),
         results: Enum.map(op.results, value),
         attributes: Enum.map(op.attributes, attribute)
     }, for({trait, nil} <- Enum.zip(traits, ties), do: trait)}
  end

  defp members({:same, names}), do: [names]
  defp members({:holds, _outer, inner, _code}), do: [[inner]]

  defp tie(name, trait, op, values, source) do
    count = &elem(values[&1] || {nil, :attribute}, 1)
    one? = &(count.(&1) in [:single, :optional])
    equal? = fn -> Source.get(source, trait["predicate"])["predExpr"] =~ "std::equal_to<>()" end

    cond do
      name == "SameTypeOperands" ->
        same(Enum.map(op.operands, &elem(&1, 0)), count, false)

      is?(trait, "AllTypesMatch") ->
        same(trait["values"], count, true)

      not (is?(trait, "TypesMatchWith") and one?.(trait["lhs"]) and one?.(trait["rhs"]) and
               equal?.()) ->
        nil

      String.trim(trait["transformer"]) == "$_self" ->
        {:same, [trait["lhs"], trait["rhs"]]}

      Predicate.through(source, trait["transformer"], Tree.any()) ->
        {:holds, trait["lhs"], trait["rhs"], trait["transformer"]}

      true ->
        nil
    end
  end

  defp same(names, count, lists?) do
    counts = names |> Enum.map(count) |> Enum.uniq()

    if (:mixed not in counts and counts -- [:attribute] != []) or (lists? and counts == [:mixed]),
      do: {:same, names}
  end
end
