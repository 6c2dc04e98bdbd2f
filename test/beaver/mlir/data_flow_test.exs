defmodule Beaver.MLIR.DataFlowTest do
  use ExUnit.Case, async: true

  import Zirium.IRHelpers

  alias Beaver.{Composer, MLIR}
  alias Beaver.MLIR.{Attribute, DataFlow, Operation, Value}

  defmodule Bounds do
    @behaviour DataFlow

    def transfer(op, operands) do
      case {Operation.name(op), operands} do
        {"arith.constant", []} -> [{Attribute.value(op[:value]), Attribute.value(op[:value])}]
        {"arith.addi", [{a, b}, {c, d}]} -> [{a + c, b + d}]
        {"arith.remui", [{_, high}, {_, most}]} -> [{0, min(high, most - 1)}]
        {"arith.remui", [_, {_, most}]} -> [{0, most - 1}]
        _other -> :unknown
      end
    end

    def join({a, b}, {c, d}), do: {min(a, c), max(b, d)}
    def join(_left, _right), do: :any
    def unknown(_value), do: :any
    def widen(_held, _grown), do: :any
  end

  # Which tagged ops each value flows into.
  defmodule Sinks do
    @behaviour DataFlow

    def transfer(op, results) do
      own = if op[:sink], do: [[Attribute.value(op[:sink])]], else: []
      fact = (own ++ results) |> Enum.reject(&is_nil/1) |> Enum.reduce(nil, &join(&1, &2 || []))
      List.duplicate(fact, Enum.count(Beaver.Walker.operands(op)))
    end

    def join(left, right), do: Enum.sort(Enum.uniq(left ++ right))
    def unknown(_value), do: ["outside"]
  end

  @loop """
  func.func @f(%n: index) -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %one = arith.constant 1 : i32
    %fifty = arith.constant 50 : i32
    %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %one) -> i32 {
      %next = arith.addi %a, %one {tag = "next"} : i32
      %rest = arith.remui %next, %fifty {tag = "rest"} : i32
      scf.yield %next : i32
    } {tag = "loop"}
    return %r : i32
  }
  """

  @calls """
  func.func private @outside(i32) -> i32
  func.func private @twice(%x: i32) -> i32 {
    %y = arith.addi %x, %x {tag = "twice"} : i32
    return %y : i32
  }
  func.func @main(%p: i1) -> i32 {
    %two = arith.constant {tag = "two"} 2 : i32
    %five = arith.constant {tag = "five"} 5 : i32
    %never = arith.constant false
    cf.cond_br %never, ^dead, ^pick
  ^dead:
    %big = arith.constant {tag = "dead"} 100 : i32
    cf.br ^meet(%big : i32)
  ^pick:
    cf.cond_br %p, ^meet(%two : i32), ^meet(%five : i32)
  ^meet(%m: i32):
    %t = call @twice(%m) {tag = "call"} : (i32) -> i32
    %o = call @outside(%t) {tag = "outside", sink = "external"} : (i32) -> i32
    return %t : i32
  }
  """

  setup do: %{ctx: MLIR.Context.create()}

  defp tagged(facts, ir) do
    for op <- Operation.descendants(ir), op[:tag], into: %{} do
      {Attribute.value(op[:tag]), facts[result(op)]}
    end
  end

  defp bounds(changes) do
    [transfer: &Bounds.transfer/2, join: &Bounds.join/2, unknown: &Bounds.unknown/1]
    |> Keyword.merge(changes)
  end

  test "facts flow forward through branches and calls, and skip dead code", %{ctx: ctx} do
    module = parse(ctx, @calls)

    assert %{"twice" => {4, 10}, "call" => {4, 10}, "dead" => nil, "outside" => :any} =
             tagged(DataFlow.forward!(module, Bounds), module)

    assert %{"twice" => :any, "call" => :any, "two" => {2, 2}} =
             tagged(DataFlow.forward!(module, Bounds, interprocedural: false), module)
  end

  test "widening ends a loop, and only where paths meet", %{ctx: ctx} do
    module = parse(ctx, @loop)

    assert tagged(DataFlow.forward!(module, Bounds), module) ==
             %{"next" => :any, "loop" => :any, "rest" => {0, 49}}

    assert {:error, found} = DataFlow.forward(module, bounds([]), max_changes: 20)
    assert MLIR.Diagnostic.format(found, "") =~ ~r/more than 20 times.*widen\/2/
  end

  test "facts flow backward through branches and calls", %{ctx: ctx} do
    module = parse(ctx, @calls)

    assert %{"two" => both, "twice" => both, "outside" => nil, "dead" => nil} =
             tagged(DataFlow.backward!(module, Sinks), module)

    assert both == ["external", "outside"]
  end

  test "a function on its own has unknown callers", %{ctx: ctx} do
    twice = MLIR.SymbolTable.lookup(parse(ctx, @calls), "twice")
    assert tagged(DataFlow.forward!(twice, Bounds), twice) == %{"twice" => :any}
    assert tagged(DataFlow.backward!(twice, Sinks), twice) == %{"twice" => ["outside"]}
  end

  test "a pass edits by its facts, and new values have none", %{ctx: ctx} do
    source = """
    func.func @f(%x: i32) -> i32 {
      %c = arith.constant 8 : i32
      %a = arith.remui %x, %c : i32
      %b = arith.remui %a, %c : i32
      return %b : i32
    }
    """

    simplify = fn function ->
      facts = DataFlow.forward!(function, Bounds)

      for op <- Operation.descendants(function, "arith.remui"),
          {0, 7} <- [facts[Operation.operand(op, 0)]] do
        [x, modulus] = Enum.to_list(Beaver.Walker.operands(op))
        Value.replace_all_uses(result(op), x)
        Operation.erase(op)
        fresh = build(ctx, "arith.remui", [x, modulus], [Value.type(x)])
        assert facts[result(fresh)] == nil
        Operation.erase(fresh)
      end
    end

    module =
      parse(ctx, source) |> Composer.append({"tidy", "func.func", simplify}) |> Composer.run!()

    assert [_one] = Operation.descendants(module, "arith.remui")
  end

  test "a mistake in an analysis is named", %{ctx: ctx} do
    module = parse(ctx, @calls)

    for {changes, message} <- [
          {[transfer: fn _, _ -> [1, 2] end],
           "gave 2 facts for the 1 results of 'arith.constant'"},
          {[transfer: fn _, _ -> 1 end], "a list of facts or :unknown, got: 1"},
          {[transfer: fn _, _ -> [nil] end], "transfer/2 gave nil"},
          {[unknown: fn _ -> nil end], "unknown/1 gave nil"},
          {[transfer: fn op, _ -> Operation.erase(op) end], "may read the IR, but not change it"},
          {[join: nil], "needs the function join/2"},
          {[meet: &max/2], "unsupported analysis options: [:meet]"}
        ] do
      error = assert_raise ArgumentError, fn -> DataFlow.forward!(module, bounds(changes)) end
      assert error.message =~ message
    end

    broken = bounds(join: fn _, _ -> raise KeyError, key: :k end)
    assert_raise KeyError, fn -> DataFlow.forward!(module, broken) end
    assert {:error, [{:error, _, "join/2 failed: " <> _, _}]} = DataFlow.forward(module, broken)

    assert_raise ArgumentError, ~r/isolated from above.*'scf.for' is not/, fn ->
      DataFlow.forward!(find(parse(ctx, @loop), "scf.for"), Bounds)
    end
  end
end
