defmodule Zirium.Safety.GuardsTest do
  # Mistakes on which MLIR 22 crashes or corrupts memory when nothing stands before it.
  use ExUnit.Case, async: true

  import Zirium.IRHelpers
  import Zirium.Safety.Limits, only: [pdl: 1]

  alias Beaver.MLIR
  alias Beaver.MLIR.{Block, Bytecode, Operation, Type}
  alias Beaver.MLIR.Conversion.Plan
  alias Zirium.Safety.Calls

  @square """
  func.func @f(%x: i32) -> i32 {
    %a = "t.a"(%x) : (i32) -> i32
    %b = arith.muli %a, %a : i32
    return %b : i32
  }
  """

  @match_a """
  %x = pdl.operand
  %t = pdl.type
  %ts = pdl.types
  %op = pdl.operation "t.a"(%x : !pdl.value) -> (%ts : !pdl.range<type>)
  """

  setup do
    ctx = MLIR.Context.create(allow_unregistered: true)
    module = parse(ctx, @square)
    [ctx: ctx, module: module, original: "#{module}"]
  end

  defp failure(pattern, %{module: module, original: original}) do
    {result, diagnostics} = MLIR.Rewrite.apply_patterns(module, [pattern])
    assert MLIR.LogicalResult.failure?(result)
    assert "#{MLIR.verify!(module)}" == original
    MLIR.Diagnostic.format(diagnostics)
  end

  defp rewriting_a(body) do
    match = String.replace(@match_a, "%t = pdl.type\n", "")
    pdl("#{match} pdl.rewrite %op { #{body} }")
  end

  describe "a PDL pattern fails the run, and loses nothing, when it" do
    test "makes an invalid op", context do
      body = """
      %new = pdl.operation "arith.addi"(%x : !pdl.value) -> (%ts : !pdl.range<type>)
      pdl.replace %op with %new
      """

      assert failure(rewriting_a(body), context) =~ "'arith.addi' op expected 2 operands"
    end

    test "erases an op that is in use", context do
      assert failure(rewriting_a("pdl.erase %op"), context) =~ "still uses a result of 't.a'"
    end

    test "replaces through a range that is too short", context do
      body = """
      %none = pdl.operation "t.none"
      %results = pdl.results of %none
      pdl.replace %op with (%results : !pdl.range<value>)
      """

      assert failure(rewriting_a(body), context) =~ "but 0 replacements were given"
    end
  end

  test "a PDL pattern cannot remove an op twice", %{module: module, original: original} do
    assert_raise ArgumentError, ~r/already replaced or erased/, fn ->
      MLIR.apply_(module, [rewriting_a("pdl.erase %op pdl.erase %op")])
    end

    both_operands =
      pdl("""
      %x = pdl.operand
      %t = pdl.type
      %left = pdl.operation "t.a"(%x : !pdl.value) -> (%t : !pdl.type)
      %right = pdl.operation "t.a"(%x : !pdl.value) -> (%t : !pdl.type)
      %l = pdl.result 0 of %left
      %r = pdl.result 0 of %right
      %op = pdl.operation "arith.muli"(%l, %r : !pdl.value, !pdl.value) -> (%t : !pdl.type)
      pdl.rewrite %op {
        pdl.replace %op with (%x : !pdl.value)
        pdl.erase %left
        pdl.erase %right
      }
      """)

    assert "#{MLIR.apply!(module, [both_operands])}" == original
    Operation.set_operand(find(module, "arith.muli"), 1, result(twin(find(module, "t.a"))))
    assert names(MLIR.apply!(module, [both_operands])) == ~w(func.func func.return)
  end

  defp twin(op), do: tap(Operation.clone(op), &Operation.move_after(&1, op))

  test "a pattern that breaks the function around it loses nothing", context do
    split = fn _pattern, op, _rewriter, state -> Block.split_before(op) && {:ok, state} end
    assert failure({"t.a", split}, context) =~ "'func.func' has a block with no terminator"
  end

  test "a pattern may erase the function around its op", %{module: module} do
    erase = fn _pattern, op, _rewriter, state ->
      {Operation.erase(Operation.parent(op)), state}
    end

    assert names(MLIR.apply!(module, [{"t.a", erase}])) == []
  end

  test "a driver does not start on IR that is used from outside its root", %{ctx: ctx} do
    module = parse(ctx, ~s|#{@square} func.func @g(%y: i32) { "t.b"(%y) : (i32) -> () return }|)
    Operation.set_operand(find(module, "t.b"), 0, result(find(module, "t.a")))

    assert_raise ArgumentError, ~r/'t.b' uses a result of 't.a' in this 'func.func'/, fn ->
      MLIR.apply_(find(module, "func.func"), [])
    end
  end

  test "a conversion cannot erase a block that is a successor", %{ctx: ctx} do
    module = parse(ctx, ~s|func.func @f() { "t.a"() : () -> () cf.br ^next ^next: return }|)

    plan =
      Plan.add_conversion_pattern(Zirium.LoweringHelpers.base_plan(), "t.a", fn op, _, rewriter ->
        MLIR.RewriterBase.erase_block(rewriter, Operation.successor(Operation.next(op), 0))
      end)

    assert {:error, error} = Plan.run(plan, module)
    assert Exception.message(error) =~ "'cf.br' still uses a block"
  end

  test "a pattern cannot leave a value out of its user's reach", %{ctx: ctx} do
    module = parse(ctx, ~s|#{@square} func.func @g() { "t.b"() : () -> () return }|)

    move = fn _pattern, op, _rewriter, state ->
      Operation.move_before(op, find(Operation.parent(Operation.parent(op)), "t.b"))
      {:ok, state}
    end

    assert failure({"t.a", move}, %{module: module, original: "#{module}"}) =~ "out of its reach"
  end

  describe "a pattern cannot let control bypass a value" do
    setup %{ctx: ctx} do
      module =
        parse(ctx, """
        func.func @f(%x: i32) -> i32 {
          "t.a"() : () -> ()
          "t.jump"(%x)[^middle] : (i32) -> ()
        ^middle:
          %made = "t.made"() : () -> i32
          "t.jump"()[^last] : () -> ()
        ^last:
          return %made : i32
        }
        """)

      [module: module, original: "#{module}"]
    end

    test "by using it too early", context do
      use_early = fn _pattern, op, _rewriter, state ->
        made = result(find(Operation.parent(op), "t.made"))
        Operation.set_operand(Operation.next(op), 0, made)
        {:ok, state}
      end

      assert failure({"t.a", use_early}, context) =~ ~r/'t.jump' uses .* does not dominate it/
    end

    test "by branching past it", context do
      skip = fn _pattern, op, _rewriter, state ->
        last = Operation.block(find(Operation.parent(op), "func.return"))
        Operation.set_successor(Operation.next(op), 0, last)
        {:ok, state}
      end

      assert failure({"t.a", skip}, context) =~ ~r/'func.return' uses .* does not dominate it/
    end
  end

  test "an op is erased whole even if one region uses another's value", %{ctx: ctx} do
    regions = ~s|({ %x = "t.first"() : () -> i32 }, { "t.second"(%y) : (i32) -> () })|
    module = parse(ctx, ~s|%y = "t.y"() : () -> i32  "t.both"() #{regions} : () -> ()|)
    Operation.set_operand(find(module, "t.second"), 0, result(find(module, "t.first")))
    Operation.erase(find(module, "t.both"))
    refute "#{MLIR.verify!(module)}" =~ "t.both"
  end

  test "an unreachable block does not verify if it uses a value out of its reach", %{ctx: ctx} do
    module =
      parse(ctx, """
      func.func @f(%y: i32) {
        "t.holder"() ({ %x = "t.inner"() : () -> i32 }) : () -> ()
        return
      ^unreachable:
        "t.end"(%y) : (i32) -> ()
      }
      """)

    Operation.set_operand(find(module, "t.end"), 0, result(find(module, "t.inner")))
    assert {:error, diagnostics} = MLIR.verify(module)
    assert MLIR.Diagnostic.format(diagnostics) =~ ~r/'t.end' op uses .* out of its reach/
  end

  test "results are not inferred from operands that are missing", %{ctx: ctx} do
    assert_raise ArgumentError, ~r/expected 2 operands, but found 0/, fn ->
      build(ctx, "arith.cmpi", [], :infer)
    end
  end

  test "a detached terminator does not verify", %{ctx: ctx} do
    for name <- ~w(affine.yield linalg.yield) do
      assert {:error, [{:error, _, message, _}]} = MLIR.verify(build(ctx, name))
      assert message =~ "expects a parent op"
    end
  end

  test "bytecode can be written while a detached op uses the IR", %{ctx: ctx} = context do
    user = build(ctx, "t.user", [result(find(context.module, "t.a"))])
    assert "#{Bytecode.read!(Bytecode.write!(context.module), ctx: ctx)}" == context.original
    assert Operation.parent(user) == nil
  end

  test "a pass does not free the function that it runs on", %{ctx: ctx} do
    function = find(parse(ctx, "func.func private @f(i32)"), "func.func")

    assert {:ok, _, [{:warning, _, text, _} | _]} =
             Calls.run_pipeline(function, "convert-to-llvm")

    assert text =~ "'func.func' is not converted"
    assert "#{function}" =~ "func.func private @f(i32)"
  end

  test "nor does it during a conversion or after one, also inside a pass", %{ctx: ctx} do
    test = self()

    spare = fn ->
      function = find(parse(ctx, "func.func private @f(i32)"), "func.func")
      send(test, Calls.run_pipeline(function, "convert-to-llvm"))
    end

    plan =
      Plan.add_conversion_pattern(Plan.new(mode: :partial), "t.a", fn _, _, _ ->
        spare.()
        :no_match
      end)

    convert = fn root ->
      Plan.run!(plan, root)
      spare.()
    end

    in_pass = &Calls.run_pipeline(&1, {"convert", "builtin.module", convert})

    for run <- [convert, in_pass] do
      run.(parse(ctx, ~s|"t.a"() : () -> ()|))

      for _moment <- [:during, :after] do
        assert_received {:ok, _, [{:warning, _, "'func.func' is not converted" <> _, _} | _]}
      end
    end
  end

  test "a transform script cannot reach above the op that it runs on", %{ctx: ctx} do
    outer =
      parse(ctx, """
      module {
        module attributes {transform.with_named_sequence} {
          transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
            %above = transform.get_parent_op %root : (!transform.any_op) -> !transform.any_op
            transform.yield
          }
        }
      }
      """)

    assert_raise ArgumentError, ~r/may reach above/, fn ->
      Calls.run_pipeline(find(outer, "builtin.module"), "transform-interpreter")
    end
  end

  test "an analysis survives callbacks that build larger IR than its own",
       %{ctx: ctx} = context do
    legality = fn op ->
      spare = Block.create(List.duplicate(Type.i1(), 50), ctx: ctx)
      build(ctx, "t.user", [result(op) | Enum.to_list(Beaver.Walker.arguments(spare))])
      :legal
    end

    plan = Plan.add_dynamically_legal_op(Plan.new(mode: :partial), "t.a", legality)
    assert {:ok, %{legal: [%{name: "t.a"}]}} = Plan.analyze(plan, context.module)
  end
end
