defmodule Beaver.MLIR.Conversion.PlanTest do
  use ExUnit.Case, async: true

  import Zirium.{IRHelpers, LoweringHelpers}

  alias Beaver.MLIR
  alias Beaver.MLIR.{ConversionPatternRewriter, Operation, RewriterBase, Type}
  alias Beaver.MLIR.Conversion.{Error, Plan}

  setup do: [ctx: MLIR.Context.create(allow_unregistered: true)]

  defp doubling_plan(opts \\ []) do
    Plan.add_conversion_pattern(base_plan(opts), "t.double", &double/3)
  end

  defp decline(_op, _operands, _rewriter), do: :no_match

  defp become(name) do
    fn op, operands, rewriter ->
      types = ConversionPatternRewriter.convert_types!(rewriter, Operation.results(op))
      RewriterBase.replace_op(rewriter, op, insert(rewriter, name, operands, types))
    end
  end

  for rollback <- [true, false] do
    test "lowers and runs with rollback: #{rollback}", %{ctx: ctx} do
      module = parse(ctx, doubling())
      assert Plan.run(doubling_plan(rollback: unquote(rollback)), module) == {:ok, module, []}
      assert "#{module}" == mlir_opt("#{module}")
      assert execute(module, "f", [5]) == 20
    end

    test "legalizes the ops that patterns make with rollback: #{rollback}", %{ctx: ctx} do
      plan =
        base_plan(rollback: unquote(rollback))
        |> Plan.add_conversion_pattern("t.double", become("t.twice"))
        |> Plan.add_conversion_pattern("t.twice", &double/3)

      assert execute(Plan.run!(plan, parse(ctx, doubling())), "f", [3]) == 12
    end

    test "a new op that stays illegal fails the run with rollback: #{rollback}", %{ctx: ctx} do
      module = parse(ctx, doubling())

      plan =
        Plan.add_conversion_pattern(
          base_plan(rollback: unquote(rollback)),
          "t.double",
          become("t.stuck")
        )

      assert {:error, error} = Plan.run(plan, module)
      assert Exception.message(error) =~ "'t.stuck'"
      assert "#{module}" == "#{parse(ctx, doubling())}"
    end

    test "1:N types flow through calls, branches and loops with rollback: #{rollback}", %{
      ctx: ctx
    } do
      module =
        parse(ctx, """
        func.func private @swap(%p: !t.pair) -> !t.pair {
          %d = "t.minus"(%p) : (!t.pair) -> i32
          %one = arith.constant 1 : i32
          %q = "t.pack"(%one, %d) : (i32, i32) -> !t.pair
          cf.br ^out(%q : !t.pair)
        ^out(%r: !t.pair):
          return %r : !t.pair
        }
        func.func @f(%a: i32, %b: i32, %n: index) -> i32 {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %start = "t.pack"(%a, %b) : (i32, i32) -> !t.pair
          %end = scf.for %i = %c0 to %n step %c1 iter_args(%p = %start) -> !t.pair {
            %next = func.call @swap(%p) : (!t.pair) -> !t.pair
            scf.yield %next : !t.pair
          }
          %d = "t.minus"(%end) : (!t.pair) -> i32
          return %d : i32
        }
        """)

      plan =
        base_plan(rollback: unquote(rollback))
        |> with_pairs()
        |> Plan.add_structural_conversions()

      assert "#{Plan.run!(plan, module)}" =~ "@swap(%arg0: i32, %arg1: i32) -> (i32, i32)"
      assert "#{module}" == mlir_opt("#{module}")

      {a, b} = Enum.reduce(1..3, {10, 3}, fn _, {a, b} -> {1, a - b} end)
      assert execute(module, "f", [10, 3, 3]) == a - b
    end
  end

  test "a pattern that leads nowhere is undone, and the next is tried", %{ctx: ctx} do
    plan = Plan.add_conversion_pattern(doubling_plan(), "t.double", become("t.stuck"), benefit: 9)
    assert execute(Plan.run!(plan, parse(ctx, doubling())), "f", [1]) == 4
  end

  test "one plan runs on many contexts at once" do
    plan = doubling_plan()

    run =
      &execute(
        Plan.run!(plan, parse(MLIR.Context.create(allow_unregistered: true), doubling())),
        "f",
        [&1]
      )

    results = Task.async_stream(1..8, run, max_concurrency: 8, timeout: 60_000)
    assert Enum.to_list(results) == for(x <- 1..8, do: {:ok, 4 * x})
  end

  test "runs on one function, and leaves the others", %{ctx: ctx} do
    module = parse(ctx, doubling() <> String.replace(doubling(), "@f", "@g"))
    Plan.run!(doubling_plan(), MLIR.SymbolTable.lookup(module, "g"))
    assert Enum.frequencies(names(module))["t.double"] == 2
  end

  describe "legality" do
    test "a partial conversion leaves ops that no rule covers", %{ctx: ctx} do
      text = ~s|"other.op"() : () -> ()\n| <> doubling()

      assert {:error, %Error{illegal_ops: [%{name: "other.op"}]}} =
               Plan.run(doubling_plan(), parse(ctx, text))

      assert "other.op" in names(Plan.run!(doubling_plan(mode: :partial), parse(ctx, text)))

      assert {:error, %Error{mode: :partial}} =
               Plan.run(base_plan(mode: :partial), parse(ctx, text))
    end

    test "a callback decides op by op, and the latest with an opinion wins", %{ctx: ctx} do
      of_argument? = &MLIR.Value.argument?(Operation.operand(&1, 0))

      plan =
        doubling_plan()
        |> Plan.add_dynamically_legal_op("t.double", fn _ -> :illegal end)
        |> Plan.add_dynamically_legal_op(
          "t.double",
          &if(of_argument?.(&1), do: :legal, else: :no_opinion)
        )

      assert names(Plan.run!(plan, parse(ctx, doubling()))) ==
               ~w(func.func t.double arith.addi func.return)
    end

    test "for dialects and for unknown ops", %{ctx: ctx} do
      for plan <- [
            Plan.add_dynamically_legal_dialect(base_plan(), "t", fn _ -> true end),
            Plan.mark_unknown_dynamically_legal(Plan.new(), fn _ -> :legal end)
          ] do
        assert "t.double" in names(Plan.run!(plan, parse(ctx, doubling())))
      end
    end

    test "can be recursive", %{ctx: ctx} do
      module = parse(ctx, doubling() <> String.replace(doubling(), "@f", "@g"))

      plan =
        Plan.mark_recursively_legal(
          doubling_plan(),
          "func.func",
          &("#{&1[:sym_name]}" == ~s("f"))
        )

      Plan.run!(plan, module)

      assert "t.double" in names(MLIR.SymbolTable.lookup(module, "f"))
      refute "t.double" in names(MLIR.SymbolTable.lookup(module, "g"))

      assert {:ok, _, _} =
               Plan.run(Plan.mark_recursively_legal(base_plan(), "builtin.module"), module)
    end
  end

  test "folding comes before patterns, after them, or never", %{ctx: ctx} do
    text =
      "func.func @f(%x: i32) -> i32 { %z = arith.constant 0 : i32\n %y = arith.addi %x, %z : i32\n return %y : i32 }"

    run = fn mode, pattern ->
      plan = base_plan(folding_mode: mode) |> Plan.add_illegal_op("arith.addi")

      result =
        plan |> Plan.add_conversion_pattern("arith.addi", pattern) |> Plan.run(parse(ctx, text))

      with {:ok, module, _} <- result,
           do: names(module) -- ~w(func.func arith.constant func.return)
    end

    assert run.(:before_patterns, become("arith.subi")) == []
    assert run.(:after_patterns, become("arith.subi")) == ["arith.subi"]
    assert run.(:after_patterns, &decline/3) == []
    assert {:error, %Error{}} = run.(:never, &decline/3)
  end

  for folding <- [:never, :before_patterns, :after_patterns], rollback <- [true, false] do
    describe "a partial conversion with folding #{folding} and rollback: #{rollback}" do
      @opts [mode: :partial, folding_mode: folding, rollback: rollback]

      test "does not take a new op that no rule covers for legal", %{ctx: ctx} do
        plan = Plan.add_conversion_pattern(base_plan(@opts), "t.double", become("other.twice"))
        assert {:error, error} = Plan.run(plan, parse(ctx, doubling()))
        assert Exception.message(error) =~ "'other.twice'"
      end

      test "tries an op once, however many that no rule covers are around it", %{ctx: ctx} do
        text =
          Enum.reduce(1..5, ~s|"t.a"() : () -> ()|, fn _, it ->
            ~s|"u.r"() ({#{it}}) : () -> ()|
          end)

        plan = Plan.add_conversion_pattern(base_plan(@opts), "t.a", &decline/3)

        assert {{:error, error}, [%{calls: 1}]} = Plan.run_with_report(plan, parse(ctx, text))
        assert [_, _] = String.split(Exception.message(error), "failed to legalize")

        assert {:ok, %{converted: [], illegal: [_], unknown: [_, _, _, _, _]}} =
                 Plan.analyze(plan, parse(ctx, text))
      end
    end
  end

  describe "materializations" do
    setup %{ctx: ctx} do
      plan =
        base_plan()
        |> Plan.add_conversion(converting("i32", Type.i64()))
        |> Plan.add_conversion_pattern("t.double", &double/3)

      [plan: plan, module: parse(ctx, doubling())]
    end

    test "bridge old types and new", %{plan: plan, module: module} do
      plan
      |> Plan.add_target_materialization(fn base, type, inputs, _location, original ->
        assert "#{original}" == "i32"
        result(insert(base, "arith.extsi", inputs, type))
      end)
      |> Plan.add_source_materialization(&{:ok, result(insert(&1, "arith.trunci", [&3, &4], &2))})
      |> Plan.add_source_materialization(fn _, _, _, _ -> nil end)
      |> Plan.run!(module)

      assert names(module) ==
               ~w(func.func arith.extsi arith.addi arith.addi arith.trunci func.return)

      assert execute(module, "f", [-3]) == -12
    end

    test "are casts when they are not built", %{plan: plan, module: module} do
      Plan.run!(%{plan | build_materializations: false}, module)

      assert Enum.frequencies(names(MLIR.verify!(module)))["builtin.unrealized_conversion_cast"] ==
               2
    end

    test "fail the run when missing or of the wrong type", %{ctx: ctx, plan: plan, module: module} do
      assert_raise Error, ~r/unresolved materialization/, fn -> Plan.run!(plan, module) end

      wrong =
        plan
        |> Plan.add_target_materialization(fn _, _, [input], _, _ -> input end)
        |> Plan.add_source_materialization(fn _, _, [input], _ -> input end)

      assert_raise Error, ~r/gave \(i\d\d\), but \(i\d\d\) was asked for/, fn ->
        Plan.run!(wrong, module)
      end

      assert "#{module}" == "#{parse(ctx, doubling())}"
    end

    test "can give several values", %{ctx: ctx} do
      module =
        parse(
          ctx,
          ~s|func.func @f(%p: !t.pair) -> i32 { %d = "t.minus"(%p) : (!t.pair) -> i32\n return %d : i32 }|
        )

      base_plan()
      |> with_pairs()
      |> Plan.add_1_to_n_target_materialization(
        &Operation.results(insert(&1, "u.split", [&3, &4, was: &5], &2))
      )
      |> Plan.run!(module)

      assert "#{module}" =~ ~s|%0:2 = "u.split"(%arg0) {was = !t.pair}|
    end
  end

  test "a pattern moves and converts its op's region", %{ctx: ctx} do
    module =
      parse(ctx, """
      "t.function"() ({
      ^entry(%p: !t.pair):
        %d = "t.minus"(%p) : (!t.pair) -> i32
        "t.return"(%d) : (i32) -> ()
      }) : () -> ()
      """)

    base_plan()
    |> with_pairs()
    |> Plan.add_rename("t.return", "func.return")
    |> Plan.add_conversion_pattern("t.function", fn op, [], rewriter ->
      body = MLIR.Region.create(MLIR.context(op))
      insert(rewriter, "func.func", [body, sym_name: ~s("f"), function_type: "(i32, i32) -> i32"])
      RewriterBase.inline_region_before(rewriter, Operation.region(op, 0), body)
      ConversionPatternRewriter.convert_region_types(rewriter, body)
      RewriterBase.erase_op(rewriter, op)
    end)
    |> Plan.run!(module)

    assert execute(module, "f", [9, 4]) == 5
  end

  test "renames carry operands, attributes and regions over", %{ctx: ctx} do
    module =
      parse(ctx, """
      "t.function"() ({
      ^entry(%a: !t.num, %b: !t.num):
        %sum = "t.add"(%a, %b) {junk} : (!t.num, !t.num) -> !t.num
        %less = "t.less"(%sum, %b) : (!t.num, !t.num) -> i1
        "t.return"(%less) : (i1) -> ()
      }) {name = "f", function_type = (!t.num, !t.num) -> i1} : () -> ()
      """)

    base_plan()
    |> Plan.add_conversion(& &1)
    |> Plan.add_conversion(converting("!t.num", Type.i32()))
    |> Plan.add_rename("t.function", "func.func", attributes: [name: :sym_name])
    |> Plan.add_rename("t.add", "arith.addi", attributes: [junk: nil])
    |> Plan.add_rename("t.less", "arith.cmpi", put: [predicate: "2 : i64"])
    |> Plan.add_rename("t.return", "func.return")
    |> Plan.run!(module)

    assert "#{module}" ==
             mlir_opt("""
             func.func @f(%a: i32, %b: i32) -> i1 {
               %sum = arith.addi %a, %b : i32
               %less = arith.cmpi slt, %sum, %b : i32
               return %less : i1
             }
             """)
  end

  describe "explanations" do
    test "name every illegal op, and what was tried on it", %{ctx: ctx} do
      module = parse(ctx, ~s|"t.alone"() : () -> ()\n| <> doubling())

      plan =
        base_plan()
        |> Plan.add_conversion_pattern("t.double", &decline/3, benefit: 2, name: "shy")
        |> Plan.add_conversion_pattern("t.double", become("t.stuck"))

      assert {:error, %Error{callback_failure: nil} = error} = Plan.run(plan, module)

      tried = [
        {"shy", "declined"},
        {"t.double", "produced 't.stuck', which could not be legalized"}
      ]

      assert for(op <- error.illegal_ops, do: {op.name, "#{op.location}", op.tried}) ==
               [
                 {"t.alone", "-:1:1", []},
                 {"t.double", "-:3:8", tried},
                 {"t.double", "-:4:8", tried}
               ]

      assert Exception.message(error) =~
               "at -:3:8: failed to legalize operation 't.double'\n  at -:3:8: pattern \"shy\" declined"
    end

    test "name the type that nothing converts", %{ctx: ctx} do
      plan = Plan.add_conversion(doubling_plan(), fn _ -> :declined end)

      assert_raise Error, ~r/no type conversion accepts i32/, fn ->
        Plan.run!(plan, parse(ctx, doubling()))
      end
    end

    test "suggest the name that was meant" do
      module = parse(MLIR.Context.create(), "")

      for {plan, meant} <- [
            {Plan.add_illegal_dialect(Plan.new(), "airth"), "arith"},
            {Plan.add_legal_op(Plan.new(), "arith.adi"), "arith.addi"},
            {Plan.add_conversion_pattern(Plan.new(), "func.retrun", &decline/3), "func.return"},
            {Plan.add_rename(Plan.new(), "arith.addi", "arith.mull"), "arith.mulf"}
          ] do
        assert {:error, %Error{reason: :invalid_plan} = error} = Plan.run(plan, module)
        assert Exception.message(error) =~ ~s(Did you mean "#{meant}"?)
      end
    end

    test "IR that does not verify is not converted", %{ctx: ctx} do
      module = MLIR.Module.create!("func.func @f() -> i32 { return }", ctx: ctx, verify: false)

      assert {:error, %Error{reason: :invalid_ir, diagnostics: [_]}} =
               Plan.run(doubling_plan(), module)
    end

    test "an analysis tells each op's fate and changes nothing", %{ctx: ctx} do
      module = parse(ctx, ~s|"t.alone"() : () -> ()\n"other.op"() : () -> ()\n| <> doubling())
      {before, op} = {"#{module}", find(module, "t.double")}

      assert {:ok, analysis} = Plan.analyze(doubling_plan(mode: :partial), module)
      refute analysis.convertible?
      assert Enum.map(analysis.legal, & &1.name) == ~w(builtin.module func.func func.return)
      assert [%{name: "t.double", pattern: "t.double"}, _] = analysis.converted
      assert [%{name: "t.alone"}] = analysis.illegal
      assert [%{name: "other.op"}] = analysis.unknown

      assert "#{module}" == before
      refute MLIR.stale?(op)

      assert {:ok, %{convertible?: true}} =
               Plan.analyze(doubling_plan(), find(module, "func.func"))
    end

    test "a report counts each pattern's calls", %{ctx: ctx} do
      plan =
        Plan.add_conversion_pattern(doubling_plan(), "t.double", &decline/3,
          benefit: 2,
          name: "shy"
        )

      assert {{:ok, _, _}, report} = Plan.run_with_report(plan, parse(ctx, doubling()))

      assert [
               %{pattern: "shy", calls: 2, applied: 0},
               %{pattern: "t.double", calls: 2, applied: 2} = line
             ] = report

      assert line.microseconds > 0
    end
  end

  describe "as data" do
    test "a declaration has versions in place of callbacks" do
      plan =
        Plan.new(mode: :partial, timeout: nil)
        |> Plan.add_illegal_op(:"t.a")
        |> Plan.add_dynamically_legal_dialect("t", fn _ -> true end, version: 3)
        |> Plan.mark_recursively_legal("t.b")
        |> Plan.add_conversion(& &1)
        |> Plan.add_conversion_pattern("t.c", &decline/3, version: "v", timeout: 5)
        |> Plan.add_rename("t.d", "t.e", put: [k: MLIR.Attribute.unit()])

      assert Plan.declaration(plan) == %{
               mode: :partial,
               timeout: nil,
               folding_mode: nil,
               build_materializations: nil,
               entries: [
                 %{kind: :add_illegal_op, op: "t.a"},
                 %{kind: :add_dynamically_legal_dialect, dialect: "t", version: 3},
                 %{kind: :mark_recursively_legal, op: "t.b"},
                 %{kind: :add_conversion, version: :unversioned},
                 %{
                   kind: :add_conversion_pattern,
                   root: "t.c",
                   benefit: 1,
                   one_to_n: false,
                   timeout: 5,
                   version: "v"
                 },
                 %{
                   kind: :add_rename,
                   root: "t.d",
                   to: "t.e",
                   benefit: 1,
                   attributes: [],
                   put: [{"k", :deferred}],
                   version: :unversioned
                 }
               ]
             }

      assert %{rollback: false} = Plan.declaration(Plan.new(rollback: false))
    end

    test "plans merge, unless their options disagree", %{ctx: ctx} do
      patterns = Plan.add_conversion_pattern(Plan.new(timeout: 9_000), "t.double", &double/3)
      merged = Plan.merge(base_plan(mode: :partial), patterns)

      assert %{mode: :partial, timeout: 9_000} = merged
      refute "t.double" in names(Plan.run!(merged, parse(ctx, doubling())))

      assert_raise ArgumentError, ~r/:timeout differ/, fn ->
        Plan.merge(merged, Plan.new(timeout: 1))
      end
    end

    test "mistakes are refused as the plan is built" do
      for {message, build} <- [
            {"unsupported Plan options", fn -> Plan.new(nope: 1) end},
            {":mode must be :full or :partial", fn -> Plan.new(mode: :half) end},
            {":timeout must be a non-negative integer", fn -> Plan.new(timeout: -1) end},
            {"unsupported conversion folding mode", fn -> Plan.new(folding_mode: :often) end},
            {"build_materializations must be boolean",
             fn -> Plan.new(build_materializations: 1) end},
            {"unsupported add_conversion options",
             fn -> Plan.add_conversion(Plan.new(), & &1, x: 1) end},
            {"function of arity 3",
             fn -> Plan.add_conversion_pattern(Plan.new(), "t.a", & &1) end},
            {"exist for [:func, :cf, :scf]",
             fn -> Plan.add_structural_conversions(Plan.new(), [:affine]) end}
          ] do
        assert Exception.message(assert_raise(ArgumentError, build)) =~ message
      end
    end
  end
end
