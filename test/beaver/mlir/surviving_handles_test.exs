defmodule Beaver.MLIR.SurvivingHandlesTest do
  use ExUnit.Case, async: true

  import Zirium.IRHelpers

  alias Beaver.{Composer, MLIR}
  alias Beaver.MLIR.{Block, Context, HandleError, Operation, RewriterBase, Type, Value}
  alias Beaver.MLIR.Conversion.Plan

  setup do
    reads = Enum.map_join(1..50, "\n", &~s|%r#{&1} = "old.read"() : () -> i32|)
    source = "func.func @f(%x: i32) -> i32 {\n#{reads}\nreturn %r50 : i32\n}"
    module = parse(Context.create(allow_unregistered: true), source)
    return = find(module, "func.return")
    body = Operation.block(return)
    old = Operation.descendants(module, "old.read")

    %{
      module: module,
      return: return,
      x: Block.get_arg!(body, 0),
      kept: [return, body, Block.region(body), Block.get_arg!(body, 0)],
      old: old ++ Enum.map(old, &result/1)
    }
  end

  # Of the size of the old op, so that the allocator gives it the address of one that has gone.
  defp renew(rewriter, op),
    do: RewriterBase.replace_op(rewriter, op, insert(rewriter, "new.read", [], Type.i32()))

  defp plan(opts, pattern) do
    Plan.new([mode: :partial] ++ opts)
    |> Plan.add_illegal_dialect("old")
    |> Plan.add_legal_dialect("new")
    |> Plan.add_conversion(& &1)
    |> Plan.add_conversion_pattern("old.read", fn op, [], rewriter -> pattern.(rewriter, op) end)
  end

  defp run(:greedy, module, pattern) do
    MLIR.apply!(module, [{"old.read", fn _, op, rewriter, s -> {pattern.(rewriter, op), s} end}])
  end

  defp run(:conversion, module, pattern), do: Plan.run!(plan([], pattern), module)

  defp run(:eager_conversion, module, pattern),
    do: Plan.run!(plan([rollback: false], pattern), module)

  defp run(:plan_in_a_pass, module, pattern),
    do: module |> Composer.nested("func.func", plan([], pattern)) |> Composer.run!()

  defp run(:pass, module, pattern) do
    pass = fn root ->
      for op <- Operation.descendants(root, "old.read"),
          do: MLIR.IRRewriter.with_rewriter(op, &pattern.(&1, op))
    end

    module |> Composer.append({"renew", "builtin.module", pass}) |> Composer.run!()
  end

  for driver <- [:greedy, :conversion, :eager_conversion, :plan_in_a_pass, :pass] do
    test "#{driver}: only the handles of what was erased go stale", context do
      keys = Enum.map(context.kept, &MLIR.key/1)
      run(unquote(driver), context.module, &renew/2)

      assert Enum.map(context.kept, &MLIR.key/1) == keys
      assert Enum.reject(context.old, &MLIR.stale?/1) == []
      assert Operation.name(Value.owner!(Operation.operand(context.return, 0))) == "new.read"
      assert_raise HandleError, ~r/it was erased/, fn -> Operation.name(hd(context.old)) end
    end

    test "#{driver}: a callback may use a handle from before", %{x: x} = context do
      run(unquote(driver), context.module, &RewriterBase.replace_op(&1, &2, x))
      assert MLIR.equal?(Operation.operand(context.return, 0), x)
      assert names(context.module) == ["func.func", "func.return"]
    end
  end

  test "an erased op's handle is stale although a new op has its address", %{module: module} do
    # A copy is allocated by the thread that frees the old op. `renew/2` would go to a worker.
    model = build(MLIR.context(module), "new.read", [], Type.i32())
    renew = &RewriterBase.replace_op(&1, &2, RewriterBase.clone(&1, model))

    # The allocator chooses when to use an address again, so go on until it has.
    assert Enum.any?(1..1000, fn _ ->
             copy = Operation.clone(Operation.from_module(module))
             old = Operation.descendants(copy, "old.read")
             addresses = Enum.map(old, &MLIR.key/1)
             run(:greedy, copy, renew)
             assert Enum.all?(old, &MLIR.stale?/1)
             Enum.any?(Operation.descendants(copy, "new.read"), &(MLIR.key(&1) in addresses))
           end)
  end

  test "what the driver itself erases is stale in the next callback" do
    module =
      parse(Context.create(allow_unregistered: true), """
      func.func @f() {
        "t.look"() : () -> ()
        %dead = arith.constant 1 : i32
        return
      }
      """)

    {dead, test} = {find(module, "arith.constant"), self()}

    MLIR.apply!(module, [
      {"t.look",
       fn _, _, _, s ->
         send(test, MLIR.stale?(dead)) || 1
         {:error, s}
       end}
    ])

    assert_received true
    refute_received false
  end

  test "a new signature ends the block and its arguments, but not the ops in it", context do
    Plan.new(mode: :partial, build_materializations: false)
    |> Plan.add_conversion(&if(to_string(&1) == "i32", do: Type.i64(), else: &1))
    |> Plan.add_structural_conversions([:func])
    |> Plan.run!(context.module)

    assert MLIR.stale?(context.x)
    assert Enum.filter(context.old, &MLIR.stale?/1) == []
  end

  test "merged blocks lose their arguments' handles, and the entry block keeps its own" do
    module =
      parse(Context.create(), """
      func.func @f(%x: i32, %c: i1) -> i32 {
        cf.cond_br %c, ^a(%x, %x : i32, i32), ^b(%x : i32)
      ^a(%p: i32, %dead: i32):
        return %p : i32
      ^b(%q: i32):
        return %q : i32
      }
      """)

    blocks = Enum.to_list(Beaver.Walker.blocks(Operation.region(find(module, "func.func"), 0)))
    [own | later] = Enum.map(blocks, &Enum.to_list(Beaver.Walker.arguments(&1)))
    MLIR.apply!(module, [])
    assert length(Operation.descendants(module, "func.return")) == 1
    assert Enum.all?(Enum.concat(later), &MLIR.stale?/1)
    refute Enum.any?(own, &MLIR.stale?/1)
  end

  test "a failed run puts the IR back, and the handles with it", context do
    last = Enum.at(context.old, 49)
    pattern = &if(MLIR.equal?(&2, last), do: :no_match, else: renew(&1, &2))

    for rollback <- [true, false] do
      assert {:error, _} = Plan.run(plan([rollback: rollback], pattern), context.module)
      assert Enum.filter(context.kept ++ context.old, &MLIR.stale?/1) == []
      assert MLIR.equal?(Operation.operand(context.return, 0), result(last))
    end
  end

  test "a pass that makes nothing leaves the survivors valid" do
    module =
      parse(Context.create(), """
      func.func @f(%x: i32) -> (i32, i32) {
        %a = arith.addi %x, %x : i32
        %b = arith.addi %x, %x : i32
        return %a, %b : i32, i32
      }
      """)

    [first, second] = Operation.descendants(module, "arith.addi")
    module |> Composer.nested("func.func", "cse") |> Composer.run!()
    assert {MLIR.stale?(first), MLIR.stale?(second)} == {false, true}
  end

  test "another of MLIR's passes leaves symbols, and the error says why", context do
    function = find(context.module, "func.func")
    context.module |> Composer.append("canonicalize") |> Composer.run!()
    assert Operation.name(function) == "func.func"

    assert_raise HandleError, ~r/do not report what they erase.*Look it up again/, fn ->
      Operation.name(context.return)
    end
  end

  test "a process that a pass links to outlives it", %{module: module} do
    test = self()
    pass = fn _op -> send(test, {self(), Agent.start_link(fn -> 7 end)}) end
    module |> Composer.append({"link", "builtin.module", pass}) |> Composer.run!()
    assert_received {runner, {:ok, agent}}
    refute Process.alive?(runner)
    assert Agent.get(agent, & &1) == 7
    Agent.stop(agent)
  end
end
