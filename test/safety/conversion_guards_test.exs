defmodule Zirium.Safety.ConversionGuardsTest do
  # What MLIR's conversion driver does not survive when nothing stands before it.
  use ExUnit.Case, async: true

  import Zirium.IRHelpers
  import Zirium.Safety.Limits, only: [pdl: 1]

  alias Beaver.MLIR
  alias Beaver.MLIR.{Block, Operation, RewriterBase, Type, Value}
  alias Beaver.MLIR.Conversion.Plan

  @source """
  func.func @f(%x: i32, %c: i1) -> i32 {
    %zero = arith.constant 0 : i32
    %same = arith.addi %x, %zero : i32
    %a = "t.a"(%same) : (i32) -> i32
    %b = "t.b"(%a) ({
      %inner = "t.inner"() : () -> i32
    }) : (i32) -> i32
    %twice = arith.muli %b, %zero : i32
    cf.cond_br %c, ^left(%a : i32), ^right(%b : i32)
  ^left(%l: i32):
    return %l : i32
  ^right(%r: i32):
    return %r : i32
  }
  """

  defp plan(opts \\ []) do
    plan = Plan.new(Keyword.merge([mode: :partial, folding_mode: :never], opts))
    Enum.reduce(~w(done.a func.func), plan, &Plan.add_legal_op(&2, &1))
  end

  defp widening(plan),
    do: Plan.add_conversion(plan, &if("#{&1}" == "i32", do: Type.i64(), else: &1))

  defp beside(op, name), do: find(Operation.parent(op), name)

  # Runs `edit` on "t.a", and then replaces that op soundly.
  defp on_a(plan, edit) do
    Plan.add_conversion_pattern(plan, "t.a", fn op, [operand], rewriter ->
      edit.(op, operand, rewriter)
      new = insert(rewriter, "done.a", [operand], [Value.type(result(op))])
      RewriterBase.replace_op(rewriter, op, new)
    end)
  end

  # What the run says, which must fail and lose nothing.
  defp failure(plan, source \\ @source) do
    module = parse(MLIR.Context.create(allow_unregistered: true), source)
    original = to_string(module)
    error = assert_raise_any(fn -> Plan.run!(plan, module) end)
    assert to_string(MLIR.verify!(module)) == original
    Exception.message(error)
  end

  defp assert_raise_any(work) do
    flunk("it gave #{work.()}")
  rescue
    error in [ArgumentError, MLIR.Conversion.Error] -> error
  end

  for rollback <- [true, false] do
    describe "with rollback: #{rollback}, a pattern cannot" do
      setup do: [plan: plan(rollback: unquote(rollback))]

      test "leave a branch to another region", %{plan: plan} do
        edit = fn op, _, rewriter ->
          target = Operation.successor(beside(op, "cf.cond_br"), 0)
          RewriterBase.move_block_before(rewriter, target, Operation.block(beside(op, "t.inner")))
        end

        assert failure(on_a(plan, edit)) =~ "'cf.cond_br' branches to a block outside its region"
      end

      test "change one of the driver's casts", %{plan: plan} do
        edit = fn _, cast, _ -> Operation.set_operand(elem(Value.owner(cast), 1), 0, cast) end
        assert failure(on_a(widening(plan), edit)) =~ "a cast that the conversion driver may own"
      end

      test "replace a value with the driver's cast of it", %{plan: plan} do
        edit = fn op, cast, it -> RewriterBase.replace_op(it, beside(op, "arith.addi"), cast) end
        assert failure(on_a(widening(plan), edit)) =~ "replaced with a value that it defines"
      end

      test "inline a block above what replaces its argument", %{plan: plan} do
        edit = fn op, _, rewriter ->
          block = Operation.block(beside(op, "t.inner"))
          [argument] = Block.add_args!(block, [Value.type(result(op))])
          Block.append(block, build(MLIR.context(op), "t.use", [argument], []))
          RewriterBase.inline_block_before(rewriter, block, op, [result(beside(op, "t.b"))])
        end

        assert failure(on_a(plan, edit)) =~ "a block argument that is used before it"
      end
    end

    test "with rollback: #{rollback}, no folder meets a constant that has lost its value" do
      edit = fn op, _, _ -> Operation.remove_attribute(beside(op, "arith.constant"), "value") end

      plan =
        [rollback: unquote(rollback), folding_mode: :before_patterns]
        |> plan()
        |> Plan.add_legal_op("arith.constant")

      assert failure(on_a(plan, edit)) =~ "a pattern produced an invalid 'arith.constant'"
    end

    test "with rollback: #{rollback}, a PDL pattern replaces each result with one value" do
      pattern =
        pdl("""
        %xs = pdl.operands
        %ts = pdl.types
        %op = pdl.operation "arith.muli"(%xs : !pdl.range<value>) -> (%ts : !pdl.range<type>)
        pdl.rewrite %op { pdl.replace %op with (%xs : !pdl.range<value>) }
        """)

      assert failure(Plan.add_pattern(plan(rollback: unquote(rollback)), pattern)) =~
               "has 1 results, but 2 replacements were given"
    end
  end

  test "a pattern cannot replace an op that was folded away" do
    edit = fn op, _, rewriter -> RewriterBase.erase_op(rewriter, beside(op, "arith.addi")) end
    assert failure(on_a(plan(folding_mode: :before_patterns), edit)) =~ "was already replaced"
  end

  test "a PDL pattern does not match if it would remove an op that has been replaced" do
    both =
      pdl("""
      %x = pdl.operand
      %t = pdl.type
      %a = pdl.operation "t.a"(%x : !pdl.value) -> (%t : !pdl.type)
      %made = pdl.result 0 of %a
      %b = pdl.operation "t.b"(%made : !pdl.value) -> (%t : !pdl.type)
      pdl.rewrite %b {
        pdl.replace %b with (%x : !pdl.value)
        pdl.replace %a with (%x : !pdl.value)
      }
      """)

    run = &names(Plan.run!(&1, parse(MLIR.Context.create(allow_unregistered: true), @source)))
    alone = Plan.add_pattern(plan(), both)

    assert Enum.filter(run.(alone), &(&1 =~ ~r/^(t|done)\./)) == []

    assert Enum.filter(run.(on_a(alone, fn _, _, _ -> :ok end)), &(&1 =~ ~r/^(t|done)\./)) ==
             ~w(done.a t.b t.inner)
  end

  test "a pattern cannot use a value inside an op that it has erased" do
    edit = fn op, _, rewriter ->
      b = beside(op, "t.b")
      RewriterBase.erase_op(rewriter, b)
      insert(rewriter, "t.use", [result(beside(op, "t.inner"))])
    end

    assert failure(on_a(plan(), edit)) =~ "is inside 't.b', which has gone"
  end

  test "a pattern cannot erase an op that holds a replacement" do
    edit = fn op, _, rewriter ->
      RewriterBase.replace_op(rewriter, beside(op, "arith.constant"), beside(op, "t.inner"))
      RewriterBase.erase_op(rewriter, beside(op, "t.b"))
    end

    assert failure(on_a(plan(), edit)) =~ "in it replaces a value outside it"
  end

  test "a block is inserted before the ops that use its arguments" do
    edit = fn op, operand, rewriter ->
      block = Block.create([Value.type(operand)], ctx: MLIR.context(op))
      insert(rewriter, "t.use", Enum.to_list(Beaver.Walker.arguments(block)))
      MLIR.Region.append(Operation.region(beside(op, "t.b"), 0), block)
    end

    assert failure(on_a(plan(), edit)) =~ "insert the block first"
  end

  test "an op is not modified while it uses what is not inserted" do
    edit = fn op, operand, _ ->
      loose = build(MLIR.context(op), "t.loose", [], [Value.type(operand)])
      Operation.set_operand(beside(op, "t.b"), 0, result(loose))
      Operation.set_operand(beside(op, "t.b"), 0, operand)
    end

    assert failure(on_a(plan(), edit)) =~ "is not in the IR: insert that first"
  end

  test "without rollback, upstream's pattern does not get a branch that a pattern has upset" do
    edit = fn op, _, _ ->
      right = Operation.successor(beside(op, "cf.cond_br"), 1)
      Block.add_args!(right, [Type.f32(ctx: MLIR.context(op))])
    end

    plan = [rollback: false] |> plan() |> widening() |> Plan.add_structural_conversions([:cf])
    assert failure(on_a(plan, edit)) =~ "a pattern produced an invalid 'cf.cond_br'"
  end

  test "upstream's pattern does not get a loop that is steered from inside itself" do
    source = """
    func.func @f(%x: i32, %n: index) {
      %a = "t.a"(%x) : (i32) -> i32
      scf.for %i = %n to %n step %n iter_args(%s = %x) -> i32 { scf.yield %s : i32 }
      return
    }
    """

    edit = fn op, _, _ ->
      counter = Block.get_arg!(Operation.block(beside(op, "scf.yield")), 0)
      Operation.set_operand(beside(op, "scf.for"), 0, counter)
    end

    plan = [rollback: false] |> plan() |> widening() |> Plan.add_structural_conversions([:scf])
    assert failure(on_a(plan, edit), source) =~ "'scf.for' uses a value that it defines"
  end

  for {ring, rollback} <- [
        {~s|%a = "t.a"(%a) : (i32) -> i32|, false},
        {~s|%a = "t.a"(%a) : (i32) -> i32|, true},
        {~s|%a = "t.a"(%b) : (i32) -> i32  %b = "t.a"(%a) : (i32) -> i32|, true}
      ] do
    test "with rollback: #{rollback}, PDL does not replace an op with itself in #{ring}" do
      forward = """
      %x = pdl.operand
      %t = pdl.type
      %op = pdl.operation "t.a"(%x : !pdl.value) -> (%t : !pdl.type)
      pdl.rewrite %op { pdl.replace %op with (%x : !pdl.value) }
      """

      plan = [rollback: unquote(rollback)] |> plan() |> Plan.add_illegal_op("t.a")
      source = unquote(ring) <> ~s| "done.a"(%a) : (i32) -> ()|
      assert failure(Plan.add_pattern(plan, pdl(forward)), source) =~ "failed to legalize"
    end
  end

  test "a cast that another's materialization left unused can be declined" do
    # The driver takes its casts in no fixed order.
    source =
      for n <- 1..60, into: "" do
        """
        func.func @f#{n}() -> f32 {
          %a = "t.a"() : () -> i32
          %b = "t.b"(%a) : (i32) -> f32
          return %b : f32
        }
        """
      end

    widen = fn op, _, rewriter ->
      new = insert(rewriter, "done.a", [], [Type.i64(ctx: MLIR.context(op))])
      RewriterBase.replace_op(rewriter, op, new)
    end

    # It declines an integer only when most floats, which use the integers, are done.
    materialize = fn rewriter, type, _inputs, _location ->
      {float?, floats} = {"#{type}" == "f32", Process.get(:floats, 0)}
      if float?, do: Process.put(:floats, floats + 1)
      if float? or floats < 20, do: result(insert(rewriter, "done.a", [], [type]))
    end

    plan =
      plan(rollback: false)
      |> widening()
      |> Plan.add_source_materialization(materialize)
      |> Plan.add_conversion_pattern("t.a", widen)
      |> Plan.add_conversion_pattern("t.b", fn op, _, rewriter ->
        RewriterBase.replace_op(rewriter, op, [Operation.operand(op, 0)])
      end)

    assert failure(plan, source) =~ "failed to legalize unresolved materialization"
  end

  test "other IR cannot keep using an argument of a block that the driver took out" do
    ctx = MLIR.Context.create(allow_unregistered: true)
    {module, other} = {parse(ctx, @source), parse(ctx, @source)}
    user = find(other, "t.a")

    steal = fn op, _, _ ->
      Operation.set_operand(user, 0, Operation.operand(beside(op, "arith.addi"), 0))
    end

    plan = Plan.new(mode: :partial) |> widening() |> Plan.add_structural_conversions([:func])
    assert {:error, error} = Plan.run(on_a(plan, steal), module)
    assert Exception.message(error) =~ "a pattern failed: 't.a' uses the IR"
  end

  test "an op that awaits insertion keeps its operands through a type conversion" do
    lower = fn op, [x], rewriter ->
      ctx = MLIR.context(op)
      new = build(ctx, "done.a", [x], [Value.type(x)])
      MLIR.ConversionPatternRewriter.convert_type(rewriter, Type.f64(ctx: ctx))
      RewriterBase.replace_op(rewriter, op, RewriterBase.insert(rewriter, new))
    end

    plan = plan() |> Plan.add_conversion(& &1) |> Plan.add_conversion_pattern("t.a", lower)
    module = parse(MLIR.Context.create(allow_unregistered: true), @source)
    assert to_string(Plan.run!(plan, module)) =~ ~s|"done.a"(%0)|
  end

  test "an op is not walked while a replaced branch leads out of it and back" do
    source = """
    func.func @f() {
      cf.br ^first
    ^first:
      "t.a"()[^second] : () -> ()
    ^second:
      "t.holder"() ({ "t.end"() : () -> () }) : () -> ()
      return
    }
    """

    sink = fn op, _, rewriter ->
      {block, second} = {Operation.block(op), Operation.successor(op, 0)}
      Operation.set_successor(beside(op, "cf.br"), 0, second)
      RewriterBase.move_block_before(rewriter, block, Operation.block(beside(op, "t.end")))
      RewriterBase.replace_op(rewriter, op, insert(rewriter, "done.a", []))
    end

    plan = Plan.add_legal_op(plan(folding_mode: :after_patterns), "cf.br")
    plan = Plan.add_conversion_pattern(plan, "t.a", sink)
    module = parse(MLIR.Context.create(allow_unregistered: true), source)
    assert Operation.name(Operation.parent(find(Plan.run!(plan, module), "done.a"))) == "t.holder"
  end

  describe "beside upstream's patterns for scf," do
    @nest """
    func.func @f(%x: i32, %n: index, %c: i1) -> i32 {
      %first = "t.a"(%x) : (i32) -> i32
      %sum = scf.for %i = %n to %n step %n iter_args(%s = %x) -> i32 { scf.yield %s : i32 }
      %last = "t.last"(%sum) : (i32) -> i32
      return %first : i32
    }
    """

    setup do: [plan: plan() |> widening() |> Plan.add_structural_conversions([:scf])]

    # By then upstream's pattern has replaced the loop, which stays until the end of the run.
    defp after_loop(plan, edit) do
      Plan.add_conversion_pattern(plan, "t.last", fn op, _, rewriter ->
        edit.(op, Value.definer(Operation.operand(op, 0)), rewriter)
        RewriterBase.erase_op(rewriter, op)
      end)
    end

    test "a loop's results keep the types of its initial values", %{plan: plan} do
      edit = fn op, _, _ -> Value.set_type(result(beside(op, "scf.for")), Type.f32()) end
      assert failure(on_a(plan, edit), @nest) =~ "'scf.for'"
    end

    test "nothing is built inside a loop that they have replaced", %{plan: plan} do
      edit = fn _, loop, _ -> MLIR.Region.append(Operation.region(loop, 0), Block.create()) end
      assert failure(after_loop(plan, edit), @nest) =~ "'scf.for' was already replaced"
    end

    test "the result of such a loop replaces nothing before it", %{plan: plan} do
      edit = fn op, loop, it -> RewriterBase.replace_op(it, beside(op, "t.a"), result(loop)) end
      assert failure(after_loop(plan, edit), @nest) =~ "was itself replaced"
    end
  end

  test "an op is not folded to a value that it replaces" do
    source = """
    func.func @f() -> i32 {
      %zero = arith.constant 0 : i32
      %a = "t.a"() : () -> i32
      %same = arith.addi %a, %zero : i32
      return %same : i32
    }
    """

    forward = fn op, [], it -> RewriterBase.replace_op(it, op, beside(op, "arith.addi")) end
    plan = Plan.add_conversion_pattern(plan(folding_mode: :before_patterns), "t.a", forward)
    assert failure(plan, source) =~ "'arith.addi' replaces a value that it is made from"
  end

  test "a condition converts to one value" do
    plan =
      plan()
      |> Plan.add_1_to_n_conversion(&if("#{&1}" == "i1", do: [], else: [&1]))
      |> Plan.add_structural_conversions([:cf])

    assert failure(plan) =~ "'cf.cond_br' is steered by one i1, which converts to 0 types"
  end
end
