defmodule Beaver.MLIR.StructureTest do
  # Symbol tables, rewriters of one's own, mappings, dominance and equivalence.
  use ExUnit.Case, async: true

  import Zirium.IRHelpers

  alias Beaver.{MLIR, Walker}

  alias Beaver.MLIR.{
    Attribute,
    Block,
    DominanceInfo,
    HandleError,
    IRMapping,
    IRRewriter,
    OpOperand
  }

  alias Beaver.MLIR.{Operation, PostDominanceInfo, RewriterBase, SymbolTable, Value}

  @source """
  func.func @f(%c: i1, %x: i32, %y: i32) -> i32 {
    %a = arith.addi %x, %y : i32
    %b = arith.addi %y, %x : i32
    cf.cond_br %c, ^then, ^else
  ^then:
    %d = arith.subi %x, %y : i32
    cf.br ^join
  ^else:
    %e = arith.subi %y, %x : i32
    cf.br ^join
  ^join:
    return %a : i32
  ^lost:
    return %x : i32
  }
  """

  setup do
    module = parse(MLIR.Context.create(allow_unregistered: true), @source)
    function = find(module, "func.func")
    blocks = Enum.to_list(Walker.blocks(Operation.region(function, 0)))
    adds = Operation.descendants(module, "arith.addi")
    %{module: module, function: function, blocks: blocks, adds: adds}
  end

  test "a symbol table inserts under a free name, and erases", %{module: module, function: f} do
    table =
      Operation.with_symbol_table(module, fn table ->
        inserted = for _ <- 1..2, do: SymbolTable.insert(table, Operation.clone(f))
        assert Enum.map(inserted, &Attribute.value/1) == ["f_0", "f_1"]
        assert Attribute.value(SymbolTable.insert(table, f)) == "f"
        SymbolTable.erase(table, SymbolTable.lookup(table, :f_0))
        assert SymbolTable.lookup(table, MLIR.StringRef.create("f_0")) == nil

        assert_raise ArgumentError, ~r/not in this/, fn ->
          SymbolTable.erase(table, Operation.clone(f))
        end

        nameless = build(MLIR.context(f), "t.op")
        assert_raise ArgumentError, ~r/no symbol/, fn -> SymbolTable.insert(table, nameless) end
        table
      end)

    assert MLIR.verify?(module) and length(Operation.descendants(module, "func.func")) == 2
    assert_raise HandleError, fn -> SymbolTable.lookup(table, "f") end
    assert_raise ArgumentError, ~r/not a symbol table/, fn -> SymbolTable.create(f) end
  end

  test "a rewriter starts before its op, and ends with its function", %{adds: [a, b]} do
    rewriter =
      IRRewriter.with_rewriter(b, fn rewriter ->
        saved = RewriterBase.save_insertion_point(rewriter)
        RewriterBase.set_insertion_point_before(rewriter, a)

        RewriterBase.with_insertion_point(rewriter, :current, fn ->
          insert(rewriter, "t.first")
        end)

        RewriterBase.with_insertion_point(rewriter, {:after_value, result(b)}, fn ->
          insert(rewriter, "t.last")
        end)

        RewriterBase.restore_insertion_point(rewriter, saved)
        insert(rewriter, "t.between")
        rewriter
      end)

    assert Enum.map(
             [Operation.previous(a), Operation.next(a), Operation.next(b)],
             &Operation.name/1
           ) ==
             ~w(t.first t.between t.last)

    assert_raise HandleError, fn -> RewriterBase.insertion_block(rewriter) end
    assert IRRewriter.destroy(rewriter) == :ok
    assert RewriterBase.insertion_block(IRRewriter.create(MLIR.context(a))) == nil
  end

  test "some uses are replaced", %{adds: [a, _]} do
    [x, y] = Enum.to_list(Operation.operands(a))

    assert_raise ArgumentError, ~r/must return a boolean/, fn ->
      Value.replace_uses_with_if(x, y, fn _ -> nil end)
    end

    assert Value.replace_uses_with_if(x, y, &(OpOperand.operand_number(&1) == 0)) == :ok
    assert Enum.map(Walker.uses(x), &OpOperand.index/1) == [1, 1]
  end

  test "a mapping clones, forgets and ends", %{adds: [a, b]} do
    [x, y] = Enum.to_list(Operation.operands(a))
    mapping = IRMapping.map(IRMapping.create(), x, y)
    copy = IRRewriter.with_rewriter(b, &IRMapping.clone(mapping, a, &1))
    assert MLIR.equal?(Operation.operand(copy, 0), y) and MLIR.equal?(Operation.next(copy), b)
    assert MLIR.equal?(IRMapping.lookup_or_default(mapping, result(a)), result(copy))
    assert IRMapping.lookup_or_default(IRMapping.erase(mapping, x), x) == x
    assert IRMapping.contains?(mapping, result(a))
    refute IRMapping.contains?(IRMapping.clear(mapping), result(a))
    assert IRMapping.destroy(mapping) == :ok
    assert_raise HandleError, fn -> IRMapping.clone(mapping, a) end
  end

  test "dominance of a diamond", %{function: function, blocks: blocks, adds: [a, b]} do
    [entry, then, otherwise, join, lost] = blocks
    info = DominanceInfo.create(function)
    diamond = Enum.take(blocks, 4)

    assert Enum.map(diamond, &DominanceInfo.dominates?(info, &1, join)) == [
             true,
             false,
             false,
             true
           ]

    assert MLIR.equal?(DominanceInfo.nearest_common_dominator(info, then, otherwise), entry)
    assert DominanceInfo.nearest_common_dominator(info, then, lost) == nil
    refute DominanceInfo.reachable_from_entry?(info, lost)
    assert DominanceInfo.value_dominates?(info, result(a), a)
    refute DominanceInfo.value_properly_dominates?(info, result(a), a)
    assert DominanceInfo.properly_dominates?(info, function, a)

    PostDominanceInfo.with_info(function, fn post ->
      assert Enum.map(diamond, &PostDominanceInfo.post_dominates?(post, &1, entry)) == [
               true,
               false,
               false,
               true
             ]

      assert PostDominanceInfo.properly_post_dominates?(post, b, a)
      refute PostDominanceInfo.properly_post_dominates?(post, a, a)
    end)

    Operation.set_successor(Block.terminator(entry), 1, then)
    assert DominanceInfo.dominates?(DominanceInfo.invalidate(info), then, join)

    assert_raise ArgumentError, ~r/two ops or two blocks/, fn ->
      DominanceInfo.dominates?(info, a, join)
    end

    assert_raise ArgumentError, ~r/not in the same IR/, fn ->
      DominanceInfo.dominates?(info, a, Operation.clone(a))
    end

    DominanceInfo.destroy(info)
    assert_raise HandleError, fn -> DominanceInfo.dominates?(info, a, b) end
  end

  test "equivalence, and a hash that agrees", %{module: module, function: f, adds: [a, b]} do
    [d, e] = Operation.descendants(module, "arith.subi")
    [noted, flagged, changed] = Enum.map([a, a, f], &Operation.clone/1)
    Operation.set_attribute(noted, :note, "unit")
    Operation.set_attribute(flagged, :overflowFlags, "#arith.overflow<nsw>")
    inner = find(changed, "arith.subi")
    Operation.set_operand(inner, 0, Operation.operand(inner, 1))

    for {left, right, opts, expected} <- [
          {a, b, [], false},
          {a, b, [ignore_locations: true], true},
          {a, b, [ignore_locations: true, ignore_commutativity: true], false},
          {d, e, [ignore_locations: true], false},
          {a, noted, [], false},
          {a, noted, [ignore_discardable_attributes: true], true},
          {a, flagged, [ignore_discardable_attributes: true], false},
          {a, flagged, [ignore_properties: true], true},
          {f, Operation.clone(f), [], true},
          {f, changed, [], false}
        ] do
      assert {opts, Operation.equivalent?(left, right, opts)} == {opts, expected}

      if expected,
        do:
          assert(Operation.structural_hash(left, opts) == Operation.structural_hash(right, opts))
    end

    assert Operation.structural_hash(a) != Operation.structural_hash(d)

    assert_raise ArgumentError, ~r/unsupported operation equivalence option/, fn ->
      Operation.equivalent?(a, b, exact: true)
    end
  end
end
