defmodule Beaver.MLIR.AnalysisTest do
  use ExUnit.Case, async: true

  import Zirium.IRHelpers

  alias Beaver.{Composer, MLIR, Walker}
  alias Beaver.MLIR.{Analysis, Attribute, CallGraph, ExecutionEngine, Operation, Utilities}

  @source """
  func.func @f(%x: i8, %wide: i128, %p: i1) -> i8 {
    %c = arith.constant 7 : i8
    %sum = arith.addi %c, %c : i8
    %rest = arith.remui %x, %sum : i8
    %idle = arith.muli %rest, %rest : i8
    %half = arith.extui %x : i8 to i128
    %pick = scf.if %p -> i8 { scf.yield %rest : i8 } else { scf.yield %c : i8 }
    cf.br ^out
  ^out:
    return %pick : i8
  }
  """

  setup do: %{ctx: MLIR.Context.create()}

  defp of(facts, ir, name), do: facts[result(find(ir, name))]
  defp kinds(ops), do: Enum.map(ops, &Operation.name/1)
  defp symbols(ops), do: Enum.map(ops, &Attribute.value(&1[:sym_name]))

  describe "upstream's dataflow" do
    test "gives ranges of any width", %{ctx: ctx} do
      module = parse(ctx, @source)
      ranges = Analysis.integer_ranges(module)
      assert of(ranges, module, "scf.if") == %MLIR.IntRange{signed: 0..13, unsigned: 0..13}
      assert of(ranges, module, "arith.extui").unsigned == 0..255
      assert [%{signed: -128..127}, wide | _] = Enum.map(ranges, &elem(&1, 1))

      assert wide == %MLIR.IntRange{
               signed: -(2 ** 127)..(2 ** 127 - 1),
               unsigned: 0..(2 ** 128 - 1)
             }
    end

    test "gives constants and liveness inside a pass", %{ctx: ctx} do
      test = self()

      query = fn f ->
        {constants, live} = {Analysis.constants(f), Analysis.liveness(f)}
        sum = Attribute.value(of(constants, f, "arith.addi"))
        lives = for name <- ~w(arith.addi arith.muli), do: of(live, f, name)
        send(test, {sum, of(constants, f, "arith.remui"), lives})
      end

      parse(ctx, @source) |> Composer.append({"query", "func.func", query}) |> Composer.run!()
      assert_received {14, nil, [true, false]}
    end

    test "refuses IR that does not verify", %{ctx: ctx} do
      module = parse(ctx, @source)
      Operation.erase(find(module, "func.return"))
      assert_raise ArgumentError, ~r/empty block/, fn -> Analysis.constants(module) end
    end
  end

  test "live values are those with a use to come", %{ctx: ctx} do
    module = parse(ctx, @source)
    live = Analysis.live_values(module)
    assert %{in: [], out: [pick]} = live[Operation.block(find(module, "cf.br"))]
    assert MLIR.equal?(pick, result(find(module, "scf.if")))
    assert %{in: [_pick], out: []} = live[Operation.block(find(module, "func.return"))]
  end

  test "slices follow uses, as far as the filter allows", %{ctx: ctx} do
    module = parse(ctx, @source)
    {pick, rest} = {find(module, "scf.if"), find(module, "arith.remui")}
    assert kinds(Analysis.backward_slice(pick)) == ~w(arith.constant arith.addi arith.remui)
    assert Analysis.backward_slice(pick, uses_from_above: false) == []

    computes? = &(Operation.name(&1) != "arith.constant")

    assert kinds(Analysis.backward_slice(result(rest), inclusive: true, filter: computes?)) ==
             ~w(arith.addi arith.remui)

    assert Enum.sort(kinds(Analysis.forward_slice(rest))) == ~w(arith.muli scf.yield)
    assert catch_throw(Analysis.forward_slice(rest, filter: fn _ -> throw(:up) end)) == :up
  end

  test "a block is sorted, unless it has a cycle", %{ctx: ctx} do
    module = parse(ctx, @source)
    Operation.move_after(find(module, "arith.constant"), find(module, "scf.if"))
    Operation.move_after(find(module, "arith.remui"), find(module, "scf.if"))
    refute MLIR.verify?(module)
    block = Operation.block(find(module, "cf.br"))
    assert Utilities.sort_topologically(block) == :ok
    assert MLIR.verify?(module)

    Operation.set_operand(find(module, "arith.addi"), 0, result(find(module, "arith.muli")))
    before = names(module)

    assert {:error, "the ops of the block use each other" <> _} =
             Utilities.sort_topologically(block)

    assert names(module) == before
    assert Analysis.topological_order(Walker.operations(block)) == {:error, :cycle}
    assert Analysis.topological_order([]) == {:ok, []}
  end

  test "the call graph has callees first, and knows recursion", %{ctx: ctx} do
    module =
      parse(ctx, """
      func.func @main(%f: () -> ()) {
        call @even() : () -> ()
        call @even() : () -> ()
        call_indirect %f() : () -> ()
        return
      }
      func.func private @even() { call @odd() : () -> ()  return }
      func.func private @odd() { call @even() : () -> ()  call @leaf() : () -> ()  return }
      func.func private @leaf() { call @print() : () -> ()  return }
      func.func private @print()
      """)

    graph = CallGraph.new(module)
    [main, even, _odd, leaf, print] = Operation.descendants(module, "func.func")

    assert Enum.map(CallGraph.bottom_up(graph), &Enum.sort(symbols(&1))) ==
             [~w(leaf), ~w(even odd), ~w(main)]

    assert symbols(CallGraph.callees(graph, main)) == ~w(even)
    assert symbols(CallGraph.callers(graph, even)) == ~w(main odd)
    assert symbols(CallGraph.callers(graph, print)) == ~w(leaf)
    assert [_, _, %{callee: nil}] = CallGraph.calls_from(graph, main)
    assert Enum.map([main, even, leaf], &CallGraph.recursive?(graph, &1)) == [false, true, false]
  end

  describe "unrolling" do
    @loops """
    func.func @scf(%n: index) -> index {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c7 = arith.constant 7 : index
      %a = scf.for %i = %c0 to %c7 step %c1 iter_args(%s = %c0) -> index {
        %t = arith.addi %s, %i : index
        scf.yield %t : index
      }
      %b = affine.for %i = 0 to 7 iter_args(%s = %a) -> index {
        %t = arith.addi %s, %i : index
        affine.yield %t : index
      }
      %c = scf.for %i = %c0 to %n step %c1 iter_args(%s = %b) -> index {
        %t = arith.addi %s, %i : index
        scf.yield %t : index
      }
      return %c : index
    }
    """

    defp loops(ir), do: Enum.filter(Operation.descendants(ir), &(Operation.name(&1) =~ ".for"))

    test "keeps the result, and the handles of other ops", %{ctx: ctx} do
      for {factor, left} <- [{:full, 2}, {1, 4}, {2, 4}, {5, 6}, {100, 2}] do
        module = parse(ctx, @loops)
        [scf, affine, dynamic] = loops(module)
        assert Utilities.unroll(scf, factor) == :ok
        assert MLIR.stale?(scf)
        assert Utilities.unroll(affine, factor) == :ok
        assert Utilities.unroll(dynamic, 3) == :ok
        assert length(loops(module)) <= left
        engine = ExecutionEngine.create!(module, lower: true, opt_level: 0)
        assert ExecutionEngine.call(engine, "scf", [11]) == {:ok, 21 + 21 + 55}
      end
    end

    test "gives what mlir-opt does", %{ctx: ctx} do
      module = parse(ctx, @loops)
      assert Utilities.unroll(find(module, "affine.for"), 2) == :ok

      assert to_string(module) ==
               mlir_opt(@loops, [
                 "-p=builtin.module(func.func(affine-loop-unroll{unroll-factor=2}))"
               ])
    end

    test "says why it cannot", %{ctx: ctx} do
      module = parse(ctx, @loops)
      [_, _, dynamic] = loops(module)
      assert {:error, "the trip count" <> _} = Utilities.unroll(dynamic)
      assert {:error, "1099511627776 copies" <> _} = Utilities.unroll(dynamic, 2 ** 40)
      assert {:error, "only an 'scf.for'" <> _} = Utilities.unroll(find(module, "arith.addi"))
      assert_raise ArgumentError, ~r/positive/, fn -> Utilities.unroll(dynamic, 0) end
      assert to_string(module) == mlir_opt(@loops)

      test = self()

      pattern = fn op, _operands, _rewriter ->
        send(test, Utilities.unroll(op))
        :no_match
      end

      MLIR.Conversion.Plan.new(mode: :partial)
      |> MLIR.Conversion.Plan.add_conversion_pattern("affine.for", pattern)
      |> MLIR.Conversion.Plan.run!(module)

      assert_received {:error, "a pattern cannot unroll" <> _}
    end
  end

  describe "inlining" do
    @callers """
    func.func private @outside(i32) -> i32
    func.func private @abs(%x: i32) -> i32 {
      %zero = arith.constant 0 : i32
      %negative = arith.cmpi slt, %x, %zero : i32
      cf.cond_br %negative, ^flip, ^out(%x : i32)
    ^flip:
      %y = arith.subi %zero, %x : i32
      cf.br ^out(%y : i32)
    ^out(%r: i32):
      return %r : i32
    }
    func.func private @square(%x: i32) -> i32 {
      %y = arith.muli %x, %x : i32
      return %y : i32
    }
    """

    test "replaces one call at a time, inside a pass", %{ctx: ctx} do
      main = """
      func.func @main(%x: i32) -> i32 {
        %a = call @abs(%x) : (i32) -> i32
        %b = call @square(%x) : (i32) -> i32
        %c = arith.addi %a, %b : i32
        return %c : i32
      }
      """

      inline = fn f ->
        for call <- Operation.descendants(f, "func.call"), do: :ok = Utilities.inline_call(call)
      end

      module = parse(ctx, @callers <> main)
      module |> Composer.append({"inline-all", "func.func", inline}) |> Composer.run!()
      refute "func.call" in names(module)
      engine = ExecutionEngine.create!(module, lower: true)
      assert ExecutionEngine.call(engine, "main", [-3]) == {:ok, 12}
    end

    test "says why it cannot", %{ctx: ctx} do
      main = """
      func.func @main(%x: i32, %p: i1) {
        %a = call @outside(%x) : (i32) -> i32
        call @main(%x, %p) : (i32, i1) -> ()
        scf.if %p { %b = func.call @abs(%x) : (i32) -> i32 }
        %c = call @square(%x) {no_inline} : (i32) -> i32
        return
      }
      """

      module = parse(ctx, @callers <> main)
      reasons = ["has no body", "that it is in", "may have only one", "forbids it"]

      for {call, reason} <- Enum.zip(Operation.descendants(module, "func.call"), reasons) do
        assert {:error, text} = Utilities.inline_call(call)
        assert text =~ reason
      end

      assert to_string(module) == mlir_opt(@callers <> main)
    end
  end
end
