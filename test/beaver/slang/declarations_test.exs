defmodule Beaver.Slang.DeclarationsTest do
  use ExUnit.Case, async: true

  import Zirium.Dialects

  alias Beaver.{Deferred, MLIR, Slang}

  defmodule Pantry do
    use Slang, name: "pantry"

    @widths [8, 32]

    defconstraint whole do
      any_of(Enum.map(@widths, &Type.i/1))
    end

    defalias text, do: base("#builtin.string")
    defalias amount(), any_of([^whole, Type.f32()])
    defalias flag = Type.i1()
    defconstraint jar_of(content), do: jar(content, _)

    deftype jar(content = ^amount, label = ^text)
    deftype lid
    deftype twins(any(), any()), parameter_names: [:first, :second]
    deftype shelf(array_of(base(jar())))
    defattr grade(letter = any_of(["a", "b"]))

    defop fill(content = ^amount), results: [jar: ^jar_of(content)]
    defop mix(left = base(jar()), left), do: [left]
    defop weigh(^whole, ^whole), do: ^whole

    defop label(a = b = any(), {:optional, b}), attributes: [a: ^text], regions: [a: :any] do
      made = lid()
      [a, made, is(Type.index())]
    end

    defop stack(jars = variadic(any())), results: jars
    defop pour(any(), any()), operand_names: [:from, :to], do: [any()], result_names: [:rest]

    defop store(),
      regions: [:any, {:sized, 2}, {:region, args: [^flag, ^whole]}, {:region, args: [], size: 1}]

    for name <- [:open, :close] do
      defop unquote(name)(lid()), traits: [:terminator]
    end
  end

  defmodule Cellar do
    use Slang, name: "cellar"

    deftype crate(Pantry.jar(any(), any()))
    defop shelve(^Pantry.jar_of(Type.i8()), base("!llvm.ptr"), base("!pantry.lid"))
  end

  defp schema(module), do: MLIR.to_string(module.__slang_dialect__(context()))

  defp definition(name) do
    [_, body] = Regex.run(~r/@#{name} [^\n]*\{\n(.*?)\n    \}/s, schema(Pantry))
    body |> String.split("\n") |> Enum.map(&String.trim/1)
  end

  describe "the schema" do
    test "verifies, keeps the order of declaration, and registers nothing" do
      ctx = context()
      irdl = MLIR.verify!(Pantry.__slang_dialect__(ctx))

      names =
        Regex.scan(~r/irdl\.\w+ @(\w+)(?![\w:])/, MLIR.to_string(irdl), capture: :all_but_first)

      assert List.flatten(names) ==
               ~w(pantry jar lid twins shelf grade fill mix weigh label stack pour store open close)

      refute "pantry" in MLIR.Context.dialects(ctx)
    end

    test "places every op at the line of its declaration" do
      irdl = Pantry.__slang_dialect__(context())
      lines = __ENV__.file |> File.read!() |> String.split("\n")
      line = 1 + Enum.find_index(lines, &(&1 =~ ~r/^ +defop fill/))
      [fill | _] = ops(irdl, "irdl.operation")

      for op <- [fill | MLIR.Operation.descendants(fill)] do
        assert to_string(MLIR.Operation.location(op)) == "#{__ENV__.file}:#{line}:0"
      end
    end

    test "shares one value among the uses of a variable" do
      assert definition("mix") == [
               "%0 = irdl.base @pantry::@jar",
               "irdl.operands(left: %0, left_2: %0)",
               "irdl.results(left_3: %0)"
             ]
    end

    test "names entries after variables and positions, and numbers repeats across kinds" do
      assert [_, _, _, _, operands, results, attributes, _, regions] = definition("label")
      assert operands == "irdl.operands(a: %0, b: optional %0)"
      assert results == "irdl.results(a_2: %0, made: %1, result_3: %2)"
      assert attributes == ~s(irdl.attributes {"a_3" = %3})
      assert regions == "irdl.regions(a_4: %4)"

      assert List.last(definition("shelf")) =~ "parameters_1:"
      assert List.last(definition("twins")) == "irdl.parameters(first: %0, second: %1)"
      assert Enum.at(definition("weigh"), -2) =~ ~r/operands_1: .*operands_2: /
      assert List.last(definition("store")) =~ ~r/region_1: .*region_4: /
      assert "irdl.operands(from: %0, to: %1)" in definition("pour")
      assert "irdl.results(rest: %2)" in definition("pour")
    end

    test "keeps a variable's cardinality" do
      assert "irdl.results(jars_2: variadic %0)" in definition("stack")
    end

    @tag :tmp_dir
    test "loads in stock mlir-opt, with the dialects that it refers to", %{tmp_dir: dir} do
      shelve = fn content ->
        types = ~s|!pantry.jar<#{content}, "">, !llvm.ptr, !pantry.lid|
        ~s|%0:3 = builtin.unrealized_conversion_cast to #{types}
           "cellar.shelve"(%0#0, %0#1, %0#2) : (#{types}) -> ()|
      end

      assert {printed, "", 0} = stock(dir, schema(Cellar), shelve.("i8"))

      assert String.trim(printed) ==
               String.trim(MLIR.to_string(parse!(context(Cellar), shelve.("i8"))))

      assert {_, _, 1} = stock(dir, schema(Cellar), shelve.("i32"))
      assert error(context(Cellar), shelve.("i32")) =~ "operand #0 ('operands_1')"
    end
  end

  describe "constraints" do
    setup do: %{ctx: context(Pantry)}

    test "a named constraint expands afresh at each use", %{ctx: ctx} do
      parse!(ctx, function(~s|"pantry.weigh"(%i8, %i32) : (i8, i32) -> i8\nreturn|))

      assert error(ctx, function(~s|"pantry.weigh"(%i8, %i64) : (i8, i64) -> i8\nreturn|)) ==
               "'pantry.weigh' op operand #1 ('operands_2'): " <>
                 "expected one of ('i8', 'i32') but got 'i64'"
    end

    test "a named constraint's argument keeps its identity", %{ctx: ctx} do
      fill = &function(~s|"pantry.fill"(%f32) : (f32) -> !pantry.jar<#{&1}, "oats">\nreturn|)
      parse!(ctx, fill.("f32"))

      assert error(ctx, fill.("i8")) ==
               "'pantry.fill' op result #0 ('jar'): expected '!pantry.jar<f32, anything>' " <>
                 ~s|but got '!pantry.jar<i8, "oats">'; it must agree with operand 'content'|
    end

    test "regions are checked for their blocks and arguments", %{ctx: ctx} do
      stop = "llvm.unreachable"
      regions = ["{}", "{#{stop}\n^b: #{stop}}", "{^a(%x: i1, %y: i8): #{stop}}", "{#{stop}}"]
      store = &~s|"pantry.store"() (#{Enum.join(&1, ", ")}) : () -> ()|
      parse!(ctx, store.(regions))

      for {index, region, message} <- [
            {1, "{#{stop}}", "region #1 ('region_2') expects 2 block(s), but got 1"},
            {2, "{^a(%x: i1, %y: i1): #{stop}}", "argument #1 ('argument_2'): expected one of"},
            {3, "{^a(%x: i1): #{stop}}", "region #3 ('region_4') expects exactly 0 arguments"}
          ] do
        assert error(ctx, store.(List.replace_at(regions, index, region))) =~ message
      end

      assert error(ctx, store.(tl(regions))) =~ "expects exactly 4 regions"
    end
  end

  describe "the generated functions" do
    test "name ops, and list traits and interfaces" do
      assert Pantry.fill() == "pantry.fill"
      assert Pantry.__slang_traits__() == [{"open", [:terminator]}, {"close", [:terminator]}]
      assert Pantry.__slang_interfaces__() == []
    end

    test "make types and attributes from handles, deferred values and literals" do
      ctx = context(Pantry)
      jar = Pantry.jar(MLIR.Type.i8(), "rice")
      assert {:parametric, _, _, _} = jar

      for {element, text} <- [
            {jar, ~s|!pantry.jar<i8, "rice">|},
            {Pantry.lid(ctx: ctx), "!pantry.lid"},
            {Pantry.grade(MLIR.Attribute.string("a", ctx: ctx)), ~s|#pantry.grade<"a">|},
            {Pantry.shelf([jar]), ~s|!pantry.shelf<[!pantry.jar<i8, "rice">]>|},
            {Pantry.twins(3, [true, 0.5]), "!pantry.twins<3 : i64, [true, 5.000000e-01]>"}
          ] do
        assert MLIR.to_string(Deferred.create(element, ctx)) == text
      end
    end

    test "refuse a bad parameter, and a context without the dialect" do
      assert_raise ArgumentError,
                   ~r/'#pantry.grade' parameter #0 \('letter'\): .* but got '"c"'/,
                   fn ->
                     Deferred.create(Pantry.grade("c"), context(Pantry))
                   end

      assert_raise ArgumentError, ~r/expected a type or an attribute, got: :c/, fn ->
        Deferred.create(Pantry.grade(:c), context(Pantry))
      end

      assert_raise ArgumentError, ~r/"pantry" is not loaded/, fn ->
        Deferred.create(Pantry.lid(), context())
      end
    end
  end

  describe "load" do
    test "is for one context, and does nothing the second time" do
      {ctx, other} = {context(), context()}
      for _ <- 1..2, do: assert(MLIR.LogicalResult.success?(Slang.load(ctx, Pantry)))

      assert "fill" in MLIR.Dialect.Registry.ops("pantry", ctx: ctx)
      assert MLIR.Context.terminator?(ctx, "pantry.open")
      refute MLIR.Context.registered?(other, "pantry.open")
    end

    test "takes the dialects that one refers to, whether or not they are there already" do
      for ctx <- [context(Cellar), context([Pantry, Cellar]), context([Cellar, Pantry])] do
        crate = Deferred.create(Cellar.crate(Pantry.jar(MLIR.Type.i8(), "")), ctx)
        assert MLIR.to_string(crate) == ~s|!cellar.crate<!pantry.jar<i8, "">>|
      end
    end

    test "works in a context without upstream dialects" do
      ctx = MLIR.Context.create(all_dialects: false)
      Slang.load(ctx, Pantry)
      assert MLIR.Context.registered?(ctx, "pantry.fill")
    end

    for {declaration, message} <- [
          {~s|deftype a(all_of([base("builtin.integer")]))|, "should start with '!' or '#'"},
          {~s|defop a(base("!builtin.intger"))|, ~s(Did you mean "!builtin.integer"?)},
          {~s|defop a(base("#builtin.string"))|, "accepts only an attribute"},
          {"defop a(any_of([]))", "any_of needs at least one constraint"},
          {~s|defop a(Type.get("i3x"))|, "fail to parse type"},
          {"defop a(Function.identity(:i32))", "expected a constraint, a type or an attribute"},
          {"defop a(), attributes: [n: optional(is(1), default: 2)]", "must be '1 : i64' but is"},
          {"defop a(), attributes: [n: optional(any(), default: any())]", "not one exact value"},
          {"defattr m(is(1)); defop a(), attributes: [n: optional(any(), default: m(2))]",
           "the default of 'n' is invalid: '#spoilt.m' parameter #0"},
          {"defop a(), verify: Function.identity(1)", ":verify must be a function of arity 1"},
          {"defop a(), interfaces: [transform_op: Enum]", "the :apply callback is required"}
        ] do
      test "raises at the line of #{declaration}" do
        source = """
        defmodule Spoilt#{System.unique_integer([:positive])} do
          use Beaver.Slang, name: "spoilt"
          #{unquote(declaration)}
        end
        """

        [{module, _}] = Code.compile_string(source, "spoilt.ex")
        ctx = context()
        error = assert_raise ArgumentError, fn -> Slang.load(ctx, module) end

        assert error.message =~ "spoilt.ex:3"
        assert error.message =~ unquote(message)
        refute "spoilt" in MLIR.Context.dialects(ctx)
      end
    end

    test "refuses a name that is taken, and a module that is no dialect" do
      ctx = context()
      {:ok, _} = MLIR.IRDL.load(ctx, "irdl.dialect @pantry {}")

      assert_raise ArgumentError, ~r/with a different definition/, fn ->
        Slang.load(ctx, Pantry)
      end

      assert_raise ArgumentError, ~r/uses Beaver.Slang, got: Enum/, fn ->
        Slang.load(ctx, Enum)
      end
    end
  end
end
