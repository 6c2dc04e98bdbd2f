defmodule Beaver.MLIR.MemoTest do
  # Symbols, positions, names and dominance are kept between calls, and must follow every change.
  use ExUnit.Case, async: true

  import Zirium.IRHelpers

  alias Beaver.{Composer, MLIR, Walker}
  alias Beaver.MLIR.{Attribute, Block, Operation, RewriterBase, SymbolTable, Type, Value}
  alias Beaver.MLIR.Conversion.Plan
  alias Zirium.Document

  @names for number <- 1..30, do: "f#{number}"

  setup do: [ctx: MLIR.Context.create(allow_unregistered: true)]

  defp symbols(ctx), do: parse(ctx, Enum.map_join(1..24, &"func.func private @f#{&1}()\n"))
  defp children(module), do: Enum.to_list(Walker.operations(MLIR.Module.body(module)))
  defp key(op), do: op && MLIR.key(op)
  defp name(op), do: op[:sym_name] && Attribute.value(op[:sym_name])

  # Enumerating a walker keeps nothing, so it is the reference.
  defp check_table(module) do
    {ops, walker} = {children(module), Walker.operations(MLIR.Module.body(module))}
    first = ops |> Enum.reverse() |> Map.new(&{name(&1), key(&1)})

    for name <- @names,
        do: assert({name, key(SymbolTable.lookup(module, name))} == {name, first[name]})

    assert Enum.count(walker) == length(ops)
    assert Enum.map(0..length(ops), &key(walker[&1])) == Enum.map(ops, &key/1) ++ [nil]
  end

  defp edit_table(module) do
    {ops, body} = {children(module), MLIR.Module.body(module)}
    [op, other] = Enum.take_random(ops, 2)

    case Enum.random(if length(ops) > 20, do: 1..7, else: 1..4) do
      1 -> Operation.set_attribute(op, :sym_name, Attribute.string(Enum.random(@names)))
      2 -> Operation.move_before(op, other)
      3 -> Block.append(body, Operation.clone(op))
      4 -> Block.insert(body, Enum.random(0..length(ops)), Operation.clone(op))
      5 -> Operation.erase(op)
      6 -> Operation.detach(op)
      7 -> Operation.remove_attribute(op, :sym_name)
    end
  end

  test "symbols and positions follow random edits", %{ctx: ctx} do
    for _round <- 1..20, module = symbols(ctx), _edit <- 1..12 do
      check_table(module)
      edit_table(module)
    end
  end

  test "they follow passes, also between the callbacks of one run", %{ctx: ctx} do
    module = tap(symbols(ctx), &check_table/1)
    test = self()

    look = fn op ->
      send(test, {:found, Enum.count(@names, &SymbolTable.lookup(op, &1))})
      :ok
    end

    passes = [{"before", "builtin.module", look}, "symbol-dce", {"after", "builtin.module", look}]
    module |> Composer.append(passes) |> Composer.run!()
    assert Process.info(self(), :messages) == {:messages, [found: 24, found: 0]}
    check_table(module)
  end

  test "they follow a conversion that is undone", %{ctx: ctx} do
    module = tap(symbols(ctx), &check_table/1)

    erase = fn op, [], rewriter ->
      Enum.each(@names, &SymbolTable.lookup(op, &1))
      if name(op) == "f24", do: :no_match, else: RewriterBase.erase_op(rewriter, op)
    end

    plan = Plan.new() |> Plan.add_legal_op("builtin.module")
    assert {:error, _} = Plan.run(Plan.add_conversion_pattern(plan, "func.func", erase), module)
    assert length(children(module)) == 24
    check_table(module)
  end

  test "uses by position follow their operands", %{ctx: ctx} do
    uses = String.duplicate(~s|"t.use"(%a) : (i1) -> ()\n|, 20)
    module = parse(ctx, ~s|%a = "t.a"() : () -> i1 %b = "t.b"() : () -> i1\n| <> uses)
    [a, b] = for name <- ~w(t.a t.b), do: result(find(module, name))
    counts = fn -> Enum.map([a, b], &Enum.count(Walker.uses(&1))) end

    assert counts.() == [20, 0]
    Operation.set_operand(find(module, "t.use"), 0, b)
    assert counts.() == [19, 1]
    Operation.erase(List.last(children(module)))
    assert counts.() == [18, 1]
    copy = build(ctx, "t.use", [a])
    assert counts.() == [19, 1]
    Value.replace_all_uses(a, b)
    assert counts.() == [0, 20]
    Operation.erase(copy)
    assert counts.() == [0, 19]
  end

  test "a walker knows its own members", %{ctx: ctx} do
    module = parse(ctx, "func.func @f() { return } func.func @g() { return }")
    [f, g] = for op <- children(module), do: Operation.region(op, 0)
    {block, return} = {MLIR.Region.first_block(f), find(module, "func.return")}

    assert {block in Walker.blocks(f), block in Walker.blocks(g)} == {true, false}
    assert return in Walker.operations(block)
    refute return in Walker.operations(MLIR.Module.body(module))
    refute Operation.clone(return) in Walker.operations(block)
  end

  test "a printed op follows the names, the form asked for, and the validity around it", %{
    ctx: ctx
  } do
    module = parse(ctx, "func.func @f(%x: i32) { %y = arith.addi %x, %x : i32\n return }")
    sum = find(module, "arith.addi")

    for _ <- 1..2 do
      assert to_string(sum) == "%0 = arith.addi %arg0, %arg0 : i32"
      assert MLIR.to_string(sum, generic: true) =~ ~s|%0 = "arith.addi"(%arg0, %arg0)|
      assert MLIR.to_string(Operation.block(sum)) =~ "%0 = arith.addi %arg0, %arg0 : i32"
    end

    Operation.move_before(build(ctx, "t.first", [], Type.i32()), sum)
    assert to_string(sum) == "%1 = arith.addi %arg0, %arg0 : i32"
    Value.set_type(result(sum), Type.i64())
    assert to_string(sum) =~ ~s|%1 = "arith.addi"|
  end

  test "dominance follows a branch that is redirected, and an op that is moved" do
    source = """
    func.func @f() {
      cf.br ^middle
    ^middle:
      "t.first"() : () -> ()
      "t.second"() : () -> ()
      cf.br ^last
    ^last:
      return
    }
    """

    file = Zirium.parse_text!(source, registry: Zirium.DialectRegistry.baseline())
    %{module: module} = document = Zirium.ParsedFile.lower_strict!(file)
    [first, second, return] = for name <- ~w(t.first t.second func.return), do: find(module, name)

    assert Document.dominates?(document, first, second)
    Operation.move_before(second, first)
    refute Document.dominates?(document, first, second)

    assert Document.dominates?(document, first, return)
    Operation.set_successor(find(module, "cf.br"), 0, Operation.block(return))
    refute Document.dominates?(document, first, return)
  end
end
