defmodule Beaver.MLIR.OperationTest do
  use Zirium.Case, context: [allow_unregistered: true]

  import Zirium.IRHelpers

  alias Beaver.{Changeset, MLIR, Walker}
  alias Beaver.MLIR.{Attribute, Block, IRMapping, Location, Operation, OpOperand, Region}
  alias Beaver.MLIR.{RewriterBase, SymbolTable, Type, Value}

  @source """
  func.func @f(%a: i32, %c: i1) -> i32 {
    %one = arith.constant 1 : i32
    %sum = arith.addi %a, %one : i32
    cf.cond_br %c, ^done(%sum : i32), ^done(%a : i32)
  ^done(%r: i32):
    return %r : i32
  }
  """

  setup %{ctx: ctx} do
    module = parse(ctx, @source)

    [
      module: module,
      add: find(module, "arith.addi"),
      one: find(module, "arith.constant")
    ]
  end

  describe "reading" do
    test "an op's parts and place", %{module: module, add: add, one: one} do
      func = SymbolTable.lookup(add, :f)

      assert Operation.parent(add) == func
      assert Operation.previous(add) == one
      assert Operation.terminator?(Operation.next(add))
      assert Block.terminator(Operation.block(add)) == Operation.next(add)
      assert Operation.operand(add, 1) == result(one)
      assert "#{Operation.location(add)}" == "-:3:10"
      assert Map.keys(Operation.attributes(func)) == ["function_type", "sym_name"]
      assert {:ok, _} = Operation.fetch(one, "value")
      assert one[:missing] == nil
      assert Operation.parent(module) == nil
      assert SymbolTable.lookup(module, "g") == nil
    end

    test "an unregistered op's properties are among its attributes", %{ctx: ctx} do
      module = parse(ctx, ~s["t.old"() <{b = 1, c}> {a} : () -> ()])
      assert Map.keys(Operation.attributes(find(module, "t.old"))) == ~w(a b c)

      plan = MLIR.Conversion.Plan.new(mode: :partial)
      plan = MLIR.Conversion.Plan.add_legal_op(plan, "t.new")
      MLIR.Conversion.Plan.run!(MLIR.Conversion.Plan.add_rename(plan, "t.old", "t.new"), module)
      assert_ir_equal module, ~s["t.new"() {a, b = 1, c} : () -> ()]
    end

    test "values, their owners and their uses", %{add: add, one: one} do
      argument = Operation.operand(add, 0)

      assert Value.argument?(argument) and not Value.result?(argument)
      assert {:error, _} = Value.owner(argument)
      assert Value.owner(result(one)) == {:ok, one}
      assert MLIR.equal?(Value.type(argument), Type.i32())
      assert Enum.count(Walker.uses(argument)) == 2

      [use] = Enum.to_list(Walker.uses(result(one)))
      assert {OpOperand.owner(use), OpOperand.index(use)} == {add, 1}
      assert Value.users(result(one)) == [add]
    end

    test "blocks and their predecessors", %{module: module, add: add} do
      [entry, done] = Enum.to_list(Walker.blocks(Operation.region(find(module, "func.func"), 0)))
      assert Operation.successor(Operation.next(add), 1) == done
      assert Block.predecessors(done) == [entry]
      assert Value.definer(Block.get_arg!(done, 0)) == done
    end

    test "an index out of range names the count", %{add: add} do
      assert_raise ArgumentError, "'arith.addi' has no result 1: it has 1", fn ->
        Operation.result(add, 1)
      end

      assert_raise ArgumentError, ~r/non-negative integer, got: -1/, fn ->
        Operation.operand(add, -1)
      end

      assert_raise ArgumentError, ~r/no argument 2/, fn ->
        Block.get_arg!(Operation.block(add), 2)
      end
    end

    test "walkers index, and miss with nil", %{add: add, one: one} do
      assert Walker.operands(add)[1] == result(one)
      assert Walker.operands(add)[2] == nil
      assert Walker.attributes(one)[:value] == one[:value]
      assert [{name, _}] = Enum.to_list(Walker.attributes(one))
      assert "#{name}" == "value"
    end

    test "walks visit every part, before or after its own", %{ctx: ctx} do
      module =
        parse(
          ctx,
          ~s|"t.outer"() ({ ^b(%x: i1): %y = "t.inner"(%x)[^c] {k} : (i1) -> i1 ^c: "t.end"() : () -> () }) : () -> ()|
        )

      note = fn
        %Operation{} = op, seen -> {op, [Operation.name(op) | seen]}
        %kind{} = part, seen -> {part, [kind | seen]}
        {%MLIR.Identifier{name: name}, _} = pair, seen -> {pair, [name | seen]}
        {tag, _} = tagged, seen -> {tagged, [tag | seen]}
      end

      outer = find(module, "t.outer")
      inner = ["t.inner", :operand, "k", :result, :successor]
      assert {^outer, seen} = Walker.prewalk(outer, [], note)

      assert Enum.reverse(seen) ==
               ["t.outer", Region, Block, :argument] ++ inner ++ [Block, "t.end"]

      assert {^module, ["builtin.module", Region, Block, "t.outer" | _]} =
               Walker.postwalk(module, [], note)
    end

    test "a walk may erase what it visits", %{ctx: ctx} do
      module = parse(ctx, ~s|"t.a"() ({ "t.b"() : () -> () }) : () -> ()\n"t.c"() : () -> ()|)

      Walker.prewalk(module, fn element ->
        if match?(%Operation{}, element) and Operation.name(element) == "t.a",
          do: Operation.erase(element)

        element
      end)

      assert names(module) == ["t.c"]
    end
  end

  describe "changesets" do
    test "build a function that mlir-opt accepts", %{ctx: ctx} do
      {entry, exit} = {Block.create(), Block.create([Type.i32()], ctx: ctx)}
      [x] = Block.add_args!(entry, [Type.i32(ctx: ctx)])
      square = build(ctx, "arith.muli", [rhs: x, lhs: x], :infer)
      Block.append(entry, square)
      Block.append(entry, build(ctx, "cf.br", [{exit, [result(square)]}]))
      Block.append(exit, build(ctx, "func.return", Walker.arguments(exit)))

      body = fn ->
        region = Region.create(ctx)
        Region.append(region, exit)
        Region.insert(region, 0, entry)
        [region]
      end

      signature = Type.function([Type.i32()], [Type.i32()])
      module = MLIR.Module.empty(Location.unknown(ctx: ctx))
      func = build(ctx, "func.func", [body, sym_name: ~s("square"), function_type: signature])
      Block.append(MLIR.Module.body(module), func)

      assert MLIR.equal?(Block.parent(entry), func)
      assert "#{MLIR.verify!(module)}" == mlir_opt("#{module}")
      assert "#{module}" =~ "arith.muli %arg0, %arg0 : i32\n    cf.br ^bb1(%0 : i32)"
    end

    test "fill in segment sizes", %{ctx: ctx} do
      size = result(build(ctx, "arith.constant", [value: "4 : index"], Type.index()))
      named = build(ctx, "memref.alloc", [dynamicSizes: [size]], Type.get("memref<?xf32>"))
      assert "#{named[:operandSegmentSizes]}" == "array<i32: 1, 0>"

      inferred =
        build(ctx, "memref.alloc", [operand_segment_sizes: :infer], Type.get("memref<f32>"))

      assert "#{inferred[:operandSegmentSizes]}" == "array<i32: 0, 0>"
    end

    test "need only a location", %{ctx: ctx} do
      location = Location.file(name: "here.ex", line: 7, ctx: ctx)
      op = Operation.create(%Changeset{name: "t.op", location: location})
      assert "#{Operation.location(op)}" == "here.ex:7:0"
    end

    test "say what is wrong", %{ctx: ctx, add: add} do
      x = result(add)

      for {message, name, arguments, results} <- [
            {~r/Did you mean "arith.addi"/, "arith.adi", [], []},
            {~r/invalid argument for an op: 42/, "t.op", [42], []},
            {~r/cannot mix/, "arith.addi", [x, rhs: x], []},
            {~r/"k" is given twice/, "t.op", [k: "1", k: "2"], []},
            {~r/cannot hold 1 : i64 as its attribute "sym_name"/, "func.func",
             [sym_name: MLIR.Attribute.get("1")], []},
            {~r/cannot infer its result types/, "func.call", [], :infer},
            {~r/expected a result type/, "t.op", [], "i32"}
          ] do
        assert_raise ArgumentError, message, fn -> build(ctx, name, arguments, results) end
      end

      assert_raise ArgumentError, ~r/needs a context/, fn ->
        Operation.create(%Changeset{name: "t.op"})
      end
    end
  end

  describe "changing" do
    test "attributes, through Access too", %{one: one} do
      assert put_in(one[:value], Attribute.integer(Type.i32(), 7)) == one
      Operation.set_attribute(one, "t.note", ~s("hi"))
      assert "#{one}" =~ ~s|arith.constant {t.note = "hi"} 7 : i32|

      assert {%Attribute{}, _} = pop_in(one["t.note"])

      assert_raise ArgumentError, ~r/wrong kind/, fn ->
        Operation.set_attribute(one, :value, "unit")
      end

      assert "#{one}" =~ "arith.constant 7 : i32"

      Operation.remove_attribute(one, :value)
      refute MLIR.verify?(one)
    end

    test "an op in use cannot be erased", %{module: module, add: add, one: one} do
      assert_raise ArgumentError, ~r/'arith.addi' still uses a result of 'arith.constant'/, fn ->
        Operation.erase(one)
      end

      Value.replace_all_uses(result(one), Operation.operand(add, 0))
      Operation.erase(one)
      assert "#{MLIR.verify!(module)}" =~ "arith.addi %arg0, %arg0"
    end

    test "an op goes in one place, and not in itself", %{module: module, add: add} do
      func = find(module, "func.func")
      block = Operation.block(add)
      assert_raise ArgumentError, ~r/already in a block/, fn -> Block.append(block, add) end

      Operation.detach(func)
      assert_raise ArgumentError, ~r/inside itself/, fn -> Block.append(block, func) end
      Block.append(MLIR.Module.body(module), func)
      assert MLIR.verify?(module)
    end

    test "a value of another module does not verify, and outlives that module safely", context do
      %{ctx: ctx, module: module, add: add} = context
      other = parse(ctx, @source)
      Operation.set_operand(add, 1, result(find(other, "arith.constant")))

      assert {:error, [{:error, _, message, _}]} = MLIR.verify(module)
      assert message =~ "not in the same IR"

      MLIR.Module.destroy(other)
      assert_raise ArgumentError, ~r/operand 1 .* was erased/, fn -> Operation.operand(add, 1) end
      assert "#{module}" =~ "<<NULL VALUE>>"

      assert_raise ArgumentError, ~r/uses something that was erased/, fn ->
        Operation.clone(add)
      end
    end

    test "clones follow and fill a mapping", %{add: add, one: one} do
      IRMapping.with_mapping(fn mapping ->
        argument = Operation.operand(add, 0)
        assert IRMapping.map(mapping, result(one), argument) == mapping

        copy = Operation.clone(add, mapping: mapping)
        assert MLIR.equal?(Operation.operand(copy, 1), argument)
        assert MLIR.equal?(IRMapping.lookup(mapping, result(add)), result(copy))
        assert IRMapping.lookup(mapping, argument) == nil
      end)
    end

    test "a rewriter of one's own keeps an insertion point", %{ctx: ctx, module: module, add: add} do
      rewriter = RewriterBase.create(ctx)
      assert_raise ArgumentError, ~r/no insertion point/, fn -> insert(rewriter, "t.lost") end

      RewriterBase.set_insertion_point_before(rewriter, add)

      RewriterBase.with_insertion_point(rewriter, {:after, add}, fn ->
        insert(rewriter, "t.after")
      end)

      product = insert(rewriter, "arith.muli", Walker.operands(add), :infer)
      RewriterBase.replace_op(rewriter, add, product)
      insert(rewriter, "t.next")

      assert Enum.slice(names(MLIR.verify!(module)), 2..4) == ["arith.muli", "t.next", "t.after"]
    end

    test "a replacement must match in count and type", %{ctx: ctx, add: add} do
      rewriter = RewriterBase.create(ctx)
      flag = Block.get_arg!(Operation.block(add), 1)

      for {message, replacement} <- [
            {~r/has 1 results, but 0 replacements/, []},
            {~r/type i32, but its replacement has type i1/, flag},
            {~r/a value that it defines/, add}
          ] do
        assert_raise ArgumentError, message, fn ->
          RewriterBase.replace_op(rewriter, add, replacement)
        end
      end
    end

    test "blocks split, merge and move", %{ctx: ctx, module: module, add: add} do
      before = "#{module}"
      rewriter = RewriterBase.create(ctx)
      entry = Operation.block(add)

      tail = RewriterBase.split_block_before(rewriter, add)
      assert Operation.block(add) == tail
      RewriterBase.merge_blocks(rewriter, tail, entry)
      assert MLIR.stale?(tail)
      assert "#{module}" == before

      region = Block.region(entry)
      RewriterBase.clone_region_before(rewriter, region, region)
      assert Enum.count(Walker.blocks(region)) == 4
      assert MLIR.verify?(module)
    end
  end
end
