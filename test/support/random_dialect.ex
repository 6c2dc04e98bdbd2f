defmodule Zirium.RandomDialect do
  @moduledoc """
  Random Slang dialects, and payloads that fit them or nearly do. It draws on `:rand`'s seed.

  The dialects keep to what stock IRDL can express. An `any_of` has only alternatives that bind
  nothing when they fail, because upstream does not undo such bindings.
  """

  @types ~w(i1 i32 i64 f32 index)
  @attributes ["1 : i32", "2 : i32", ~s("a"), ~s("b"), "unit"]
  @bases %{
    "!builtin.integer" => ~w(i1 i32 i64),
    "!builtin.index" => ~w(index),
    "#builtin.string" => [~s("a"), ~s("b")]
  }

  @doc "The source of a module that defines the dialect `dice`, and payloads for it."
  def generate(module, op_count, payloads_each) do
    ops = for index <- 1..op_count, do: op("op#{index}")

    source = """
    defmodule #{inspect(module)} do
      use Beaver.Slang, name: "dice"
      deftype box(item = any())
      deftype pair(left = any(), right = any())
      deftype twin(item = base("!builtin.integer"), item)
      #{Enum.map_join(ops, "\n", &declaration/1)}
    end
    """

    {source, for(op <- ops, _ <- 1..payloads_each, do: payload(op))}
  end

  # A constraint is {variable, form}. Later ones are built from earlier ones, and so share them.
  defp op(name) do
    pool = Enum.reduce(1..Enum.random(2..6), [], &[{"v#{&1}", form(&2)} | &2])
    attributes = pool ++ [{"text", {:base, "#builtin.string"}}, {"one", {:is, "1 : i32"}}]
    counted = fn -> {Enum.random([:single, :single, :optional, :variadic]), Enum.random(pool)} end

    region = fn ->
      {Enum.random([nil, up_to(2, fn -> Enum.random(pool) end)]), Enum.random([nil, 1, 2])}
    end

    # mlir-opt checks attributes in the order of their names' addresses, which varies between runs.
    order_matters? = Enum.any?(pool, &match?({_, {:any_of, [_, {"v" <> _, _} | _]}}, &1))

    %{
      name: name,
      operands: up_to(3, counted),
      results: up_to(2, counted),
      attributes: up_to(if(order_matters?, do: 1, else: 2), fn -> Enum.random(attributes) end),
      regions: Enum.random([[], [], up_to(2, region)])
    }
  end

  defp form([]), do: Enum.random([:any, leaf()])

  defp form(pool) do
    earlier = fn -> Enum.random(pool) end

    case Enum.random(1..8) do
      1 -> :any
      2 -> leaf()
      3 -> {:element, "box", [earlier.()]}
      4 -> {:element, Enum.random(["pair", "twin"]), [earlier.(), earlier.()]}
      5 -> {:all_of, [earlier.(), earlier.()]}
      6 -> {:any_of, [{nil, leaf()}, {nil, {:element, "box", [{nil, leaf()}]}}]}
      7 -> {:any_of, [{nil, leaf()} | Enum.filter(pool, &match?({_, {:base, _}}, &1))]}
      8 -> {:base_of, "box"}
    end
  end

  defp leaf,
    do:
      Enum.random([
        {:is, Enum.random(@types)},
        {:base, "!builtin.integer"},
        {:base, "!builtin.index"}
      ])

  defp up_to(most, item), do: for(_ <- 1..Enum.random(0..most)//1, do: item.())

  defp declaration(op) do
    {operands, seen} = Enum.map_reduce(op.operands, [], &counted_code/2)
    {results, seen} = Enum.map_reduce(op.results, seen, &counted_code/2)
    {attributes, seen} = Enum.map_reduce(op.attributes, seen, &code/2)
    {regions, _} = Enum.map_reduce(op.regions, seen, &region_code/2)
    attributes = for {code, index} <- Enum.with_index(attributes), do: "a#{index}: #{code}"

    "defop #{op.name}(#{list(operands)}), results: [#{list(results)}], " <>
      "attributes: [#{list(attributes)}], regions: [#{list(regions)}]"
  end

  defp counted_code({count, constraint}, seen) do
    {code, seen} = code(constraint, seen)
    {"#{count}(#{code})", seen}
  end

  defp region_code({arguments, size}, seen) do
    {codes, seen} = Enum.map_reduce(arguments || [], seen, &code/2)
    options = [arguments && "args: [#{list(codes)}]", size && "size: #{size}"]
    {"{:region, [#{list(Enum.filter(options, & &1))}]}", seen}
  end

  defp code({nil, form}, seen), do: form_code(form, seen)

  defp code({variable, form}, seen) do
    if variable in seen do
      {variable, seen}
    else
      {code, seen} = form_code(form, seen)
      {"(#{variable} = #{code})", [variable | seen]}
    end
  end

  defp form_code(:any, seen), do: {"any()", seen}
  defp form_code({:is, text}, seen), do: {"Attribute.get(#{inspect(text)})", seen}
  defp form_code({:base, name}, seen), do: {"base(#{inspect(name)})", seen}
  defp form_code({:base_of, name}, seen), do: {"base(#{name}())", seen}

  defp form_code({:element, name, parts}, seen) do
    {codes, seen} = Enum.map_reduce(parts, seen, &code/2)
    {"#{name}(#{list(codes)})", seen}
  end

  defp form_code({combinator, parts}, seen) do
    {codes, seen} = Enum.map_reduce(parts, seen, &code/2)
    {"#{combinator}([#{list(codes)}])", seen}
  end

  defp payload(op) do
    {operands, bound} = Enum.map_reduce(op.operands, %{}, &group/2)
    {results, bound} = Enum.map_reduce(op.results, bound, &group/2)
    {attributes, bound} = Enum.map_reduce(op.attributes, bound, &sample/2)
    {regions, _} = Enum.map_reduce(op.regions, bound, &region/2)

    attributes =
      for(
        {value, index} <- Enum.with_index(attributes),
        do: "a#{index} = #{slip(value, Enum.random(@attributes))}"
      ) ++
        sizes("operand", op.operands, operands) ++ sizes("result", op.results, results)

    {operands, results} = {List.flatten(operands), List.flatten(results)}
    values = for index <- 1..length(operands)//1, do: "%#{index}"
    regions = slip(regions, ["{}" | regions])

    Enum.zip_with(values, operands, &"#{&1} = builtin.unrealized_conversion_cast to #{&2}\n")
    |> Enum.concat([
      ~s|"dice.#{op.name}"(#{list(values)}) |,
      if(regions == [], do: "", else: "(#{list(regions)}) "),
      "{#{list(slip(attributes, Enum.drop(attributes, 1)))}} : (#{list(operands)}) -> (#{list(results)})"
    ])
    |> Enum.join()
  end

  defp group({count, constraint}, bound) do
    size = Enum.random(%{single: 1..1, optional: 0..1, variadic: 0..3}[count])
    Enum.map_reduce(List.duplicate(constraint, slip(size, Enum.random(0..2))), bound, &sample/2)
  end

  defp region({arguments, size}, bound) do
    {types, bound} = Enum.map_reduce(slip(arguments || [], [{nil, :any}]), bound, &sample/2)
    id = System.unique_integer([:positive])
    arguments = for {type, index} <- Enum.with_index(types), do: "%a#{id}_#{index}: #{type}"

    blocks =
      for index <- 1..slip(size || Enum.random(0..2), Enum.random(0..2))//1 do
        "^bb#{index}(#{if index == 1, do: list(arguments)}): llvm.unreachable\n"
      end

    {"{#{blocks}}", bound}
  end

  defp sizes(noun, slots, groups) do
    if Enum.count(slots, &(elem(&1, 0) != :single)) > 1 do
      sizes = Enum.map(groups, &length/1)
      ["#{noun}SegmentSizes = array<i32: #{list(slip(sizes, Enum.shuffle(sizes)))}>"]
    else
      []
    end
  end

  defp sample({variable, form}, bound) do
    {value, bound} = if bound[variable], do: {bound[variable], bound}, else: instance(form, bound)

    {slip(value, Enum.random(@types)),
     if(variable, do: Map.put(bound, variable, value), else: bound)}
  end

  defp instance(:any, bound), do: {Enum.random(["!dice.box<i1>" | @types]), bound}
  defp instance({:is, text}, bound), do: {text, bound}
  defp instance({:base, name}, bound), do: {Enum.random(@bases[name]), bound}
  defp instance({:base_of, name}, bound), do: instance({:element, name, [{nil, :any}]}, bound)
  defp instance({_combinator, parts}, bound), do: sample(Enum.random(parts), bound)

  defp instance({:element, name, parts}, bound) do
    {values, bound} = Enum.map_reduce(parts, bound, &sample/2)
    {"!dice.#{name}<#{list(values)}>", bound}
  end

  # Now and then, the wrong thing.
  defp slip(right, wrong), do: if(:rand.uniform(25) == 1, do: wrong, else: right)

  defp list(items), do: Enum.join(items, ", ")
end
