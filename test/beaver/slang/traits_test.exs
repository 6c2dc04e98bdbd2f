defmodule Beaver.Slang.TraitsTest do
  use ExUnit.Case, async: true

  import Zirium.Dialects

  alias Beaver.MLIR

  defmodule Forge do
    use Beaver.Slang, name: "forge"

    defop ingot(), attributes: [value: any()], results: any(), traits: [:constant_like, :pure]

    defop weld(any(), any()),
      results: any(),
      traits: [:pure, :commutative, :same_operands_and_result_type]

    defop rivet(Type.i8(), any()), traits: [:commutative]
    defop heat(any()), attributes: [level: optional(any())], results: any(), traits: [:pure]
    defop strike(any()), results: optional(any())

    defop cast(),
      results: any(),
      regions: [body: :any],
      traits: [:recursively_pure, :single_block]

    defop pour(variadic(any(), mixed: true)),
      traits: [:return_like, :pure, has_parent: [:cast, :recipe, "scf.execute_region"]]

    defop shop(),
      regions: [body: :any],
      traits: [:symbol_table, :no_terminator, :isolated_from_above]

    defop recipe(), regions: [body: :any], traits: [:symbol, :isolated_from_above]
    defop follow(), attributes: [recipe: any()], traits: [symbol_user: :recipe]
    defop loop(), regions: [body: :any], traits: [:graph_region, :no_terminator]
    defop stop(), traits: [:terminator]
  end

  setup do: %{ctx: context(Forge)}

  defp optimize(ctx, body, pipeline) do
    assert {text, []} = ctx |> parse!(function(body <> "\nreturn")) |> run(pipeline)
    text
  end

  defp count(text, op), do: length(String.split(text, ~s("forge.#{op}"))) - 1
  defp strike(value), do: ~s|"forge.strike"(#{value}) : (i8) -> ()\n|
  defp shop(body), do: ~s|"forge.shop"() ({\n#{body}\n}) : () -> ()|

  defp recipe(name, more \\ ""),
    do:
      ~s|"forge.recipe"() ({"forge.pour"() : () -> ()}) {sym_name = "#{name}"#{more}} : () -> ()\n|

  test "canonicalize removes an unused op only if it is pure", %{ctx: ctx} do
    body = ~s|%0 = "forge.heat"(%i8) : (i8) -> i8\n%1 = "forge.strike"(%i8) : (i8) -> i8|
    text = optimize(ctx, body, "canonicalize")
    assert {count(text, "heat"), count(text, "strike")} == {0, 1}
  end

  test "cse merges pure ops whose operands and attributes are equal", %{ctx: ctx} do
    heats =
      for {level, n} <- Enum.with_index([1, 1, 2]),
          do: ~s|%#{n} = "forge.heat"(%i8) {level = #{level}} : (i8) -> i8\n|

    text = optimize(ctx, Enum.join(heats ++ Enum.map(~w(%0 %1 %2 %2), &strike/1)), "cse")
    assert {count(text, "heat"), count(text, "strike")} == {2, 4}
  end

  test "a pure op is hoisted out of a loop", %{ctx: ctx} do
    loop =
      ~s|scf.for %i = %index to %index step %index {\n%0 = "forge.heat"(%i8) : (i8) -> i8\n#{strike("%0")}}|

    assert optimize(ctx, loop, "loop-invariant-code-motion") =~ ~r/heat.*scf.for.*strike/s
  end

  test "a recursively pure op is as pure as what it holds", %{ctx: ctx} do
    cast = &~s|"forge.cast"() ({\n#{&1}"forge.pour"(%i8) : (i8) -> ()}) : () -> i8\n|
    assert count(optimize(ctx, cast.("") <> cast.(strike("%i8")), "canonicalize"), "cast") == 1
  end

  test "constants are merged, and go last in a commutative op", %{ctx: ctx} do
    text =
      optimize(
        ctx,
        """
        %0 = "forge.ingot"() {value = 7 : i8} : () -> i8
        %1 = "forge.ingot"() {value = 7 : i8} : () -> i8
        %2 = "forge.weld"(%0, %i8) : (i8, i8) -> i8
        #{strike("%1")} #{strike("%2")}
        """,
        "canonicalize"
      )

    assert count(text, "ingot") == 1
    assert text =~ ~s|"forge.weld"(%arg1, %0)|
  end

  test "upstream ops fold the value of a constant-like op", %{ctx: ctx} do
    body = ~s|%0 = "forge.ingot"() {value = 7 : i8} : () -> i8\n%1 = arith.addi %0, %0 : i8\n|
    assert optimize(ctx, body <> strike("%1"), "canonicalize") =~ "arith.constant 14 : i8"
  end

  test "a return-like op yields its operands to the op around it", %{ctx: ctx} do
    region =
      &~s|%0 = scf.execute_region -> i8 {\n%c = arith.constant 3 : i8\n"forge.pour"(#{&1}) : (#{&2}) -> ()\n}\n|

    assert optimize(ctx, region.("%c", "i8") <> strike("%0"), "sccp") =~ ~r/strike"\(%c3_i8/
    assert error(ctx, function(region.("%f32", "f32") <> "return")) =~ "control flow edge"
  end

  test "symbol-dce drops a private symbol that nothing refers to", %{ctx: ctx} do
    private = ~s(, sym_visibility = "private")
    follow = ~s|"forge.follow"() {recipe = @used} : () -> ()|

    source =
      shop(recipe("used", private) <> recipe("unused", private) <> recipe("public") <> follow)

    {text, []} = run(parse!(ctx, source), "symbol-dce")

    assert List.flatten(Regex.scan(~r/sym_name = "(\w+)"/, text, capture: :all_but_first)) ==
             ~w(used public)
  end

  test "a graph region may use a value before it is defined", %{ctx: ctx} do
    body = strike("%0") <> ~s|%0 = "forge.heat"(%0) : (i8) -> i8\n|
    parse!(ctx, ~s|"forge.loop"() ({#{body}}) : () -> ()|)
    assert error(ctx, function(body <> "return")) =~ "does not dominate"
  end

  test "same_operands_and_result_type allows compatible shapes, and infers the result", %{
    ctx: ctx
  } do
    module =
      parse!(ctx, """
      %0:2 = builtin.unrealized_conversion_cast to tensor<2xi8>, tensor<*xi8>
      %1 = "forge.weld"(%0#0, %0#1) : (tensor<2xi8>, tensor<*xi8>) -> tensor<?xi8>
      """)

    [weld] = ops(module, "forge.weld")

    inferred =
      %Beaver.Changeset{name: Forge.weld(), context: ctx, results: :infer}
      |> Beaver.Changeset.add_argument(MLIR.Operation.operands(weld))
      |> MLIR.Operation.create()

    assert to_string(MLIR.Value.type(Forge.weld_result_1(inferred))) == "tensor<2xi8>"
  end

  test "each trait refuses what breaks it", %{ctx: ctx} do
    stop = ~s|"forge.stop"() : () -> ()\n|
    in_function = &function(&1 <> "\nreturn")

    for {source, message} <- [
          {~s|"forge.ingot"() {value = 1} : () -> i8|,
           "its value must be a 'i8', but is '1 : i64'"},
          {in_function.(stop), "'forge.stop' op must be the last operation"},
          {in_function.(~s|"forge.weld"(%i8, %i8) : (i8, i8) -> i1|),
           "result #0: expected 'i8' but got 'i1'"},
          {in_function.(~s|"forge.rivet"(%i8, %i1) : (i8, i1) -> ()|),
           "is commutative, but is invalid"},
          {in_function.(~s|"forge.cast"() ({#{stop}^b: #{stop}}) : () -> i8|),
           "expects 0 or 1 blocks, but got 2"},
          {in_function.(~s|"forge.cast"() ({#{strike("%i8")}}) : () -> i8|),
           "block with no terminator"},
          {in_function.(shop(strike("%i8"))), "using value defined outside the region"},
          {in_function.(recipe("a")), "its parent must be a symbol table, but is 'func.func'"},
          {function(~s|"forge.pour"() : () -> ()|),
           "to be one of 'forge.cast', 'forge.recipe', 'scf.execute_region', but got 'func.func'"},
          {shop(recipe("a") <> recipe("a")), "redefinition of symbol named 'a'"},
          {shop(recipe("a", ~s(, sym_visibility = "secret"))),
           "visibility expected to be one of"},
          {shop(String.replace(recipe("a"), "sym_name", "name")), "'sym_name' is expected"},
          {shop(~s|"forge.follow"() {recipe = @none} : () -> ()|), "no symbol '@none' in scope"},
          {shop(~s|"forge.follow"() {recipe = "a"} : () -> ()|), "expected a symbol"},
          {~s|"forge.loop"() ({^a: #{stop}^b: #{stop}}) : () -> ()|,
           "graph region #0 to have 0 or 1 blocks"}
        ] do
      assert error(ctx, source) =~ message
    end
  end
end
