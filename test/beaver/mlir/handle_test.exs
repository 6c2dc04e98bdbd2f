defmodule Beaver.MLIR.HandleTest do
  use ExUnit.Case, async: true

  import Zirium.IRHelpers

  alias Beaver.MLIR
  alias Beaver.MLIR.{Block, Context, HandleError, Module, Operation, Type, Value}

  @source """
  func.func @kept(%x: i32) -> i32 {
    %dead = arith.addi %x, %x : i32
    return %x : i32
  }
  func.func private @dropped()
  """

  setup do
    ctx = Context.create(allow_unregistered: true)
    [ctx: ctx, module: parse(ctx, @source)]
  end

  defp reason(fun), do: assert_raise(HandleError, fun).reason

  defp census(ctx), do: Zirium.Runtime.Native.context_census(ctx)

  test "an erased op is stale, with all that was in it", %{module: module} do
    func = find(module, "func.func")
    add = find(module, "arith.addi")
    {value, block} = {result(add), Operation.block(add)}
    Operation.erase(func)

    assert reason(fn -> Operation.name(add) end) == :stale
    assert reason(fn -> Value.type(value) end) == :stale
    assert reason(fn -> Block.get_arg!(block, 0) end) == :stale
    assert inspect(add) == "#Beaver.MLIR.Operation<stale>"
  end

  test "a stale handle never refers to the op that reuses its memory", %{ctx: ctx} do
    erased = for _ <- 1..100, do: tap(build(ctx, "t.old"), &Operation.erase/1)
    fresh = for _ <- 1..100, do: build(ctx, "t.new")
    assert Enum.all?(erased, &MLIR.stale?/1)
    refute Enum.any?(fresh, &MLIR.stale?/1)
  end

  test "after a pass the root, its body and surviving symbols are valid", %{module: module} do
    [kept, dropped] = Operation.descendants(module, "func.func")
    {body, ret} = {Module.body(module), find(module, "func.return")}
    module |> Beaver.Composer.append("symbol-dce,canonicalize") |> Beaver.Composer.run!()

    assert Block.first_op(body) == kept
    assert MLIR.stale?(dropped)
    assert MLIR.stale?(ret)
  end

  test "destroying a module or a context makes its handles stale", %{ctx: ctx, module: module} do
    {op, type} = {find(module, "arith.addi"), Type.i32(ctx: ctx)}
    assert Module.destroy(module) == :ok
    assert reason(fn -> Operation.name(op) end) == :stale
    assert reason(fn -> Module.destroy(module) end) == :stale
    assert "#{type}" == "i32"

    assert Context.destroy(ctx) == :ok
    assert reason(fn -> "#{type}" end) == :destroyed
    assert reason(fn -> parse(ctx, "") end) == :destroyed
    assert inspect({ctx, type}) == "{#Beaver.MLIR.Context<stale>, #Beaver.MLIR.Type<stale>}"
  end

  test "handles of two contexts do not mix", %{module: module} do
    other = Context.create(allow_unregistered: true)
    value = result(find(module, "arith.addi"))

    assert reason(fn -> build(other, "t.op", [value]) end) == :foreign
    assert reason(fn -> Block.append(Module.body(module), build(other, "t.op")) end) == :foreign
    refute MLIR.equal?(Type.i32(ctx: other), Value.type(value))
  end

  test "a wrong or forged handle is refused", %{ctx: ctx, module: module} do
    op = find(module, "arith.addi")

    for wrong <- [
          42,
          nil,
          op,
          %Value{},
          %{op | __struct__: Value},
          %{result(op) | ref: make_ref()}
        ] do
      assert reason(fn -> Value.type(wrong) end) == :wrong_kind
    end

    assert MLIR.stale?(%{op | id: 123_456_789})
    assert MLIR.stale?(%{op | ref: ctx.ref})
    assert reason(fn -> "#{%{Type.i32(ctx: ctx) | id: 999_999}}" end) == :wrong_kind

    assert_raise HandleError, "expected a Beaver.MLIR.Value handle, got: 42", fn ->
      Value.type(42)
    end
  end

  test "a handle is read whatever other fields its struct has gained", %{module: module} do
    for count <- [1, 40] do
      padded = Map.merge(module, Map.new(1..count, &{&1, nil}))
      assert Operation.name(padded) == "builtin.module"
      assert Operation.location(padded) == Operation.location(module)
    end
  end

  test "an atom names an attribute in any script", %{ctx: ctx} do
    unit = MLIR.Attribute.unit(ctx: ctx)
    long = String.to_atom(String.duplicate("語", 200))

    for name <- [:plain, :größe, :高さ, long], _again <- 1..2 do
      op = build(ctx, "t.op", [{name, unit}], [])
      assert op[Atom.to_string(name)] == unit
    end
  end

  test "a block without a context joins the first that uses it", %{ctx: ctx} do
    block = Block.create()
    assert Enum.to_list(Beaver.Walker.operations(block)) == []
    Block.append(block, build(ctx, "t.op"))
    assert MLIR.context(block) == ctx

    unused = Block.create()
    assert Block.destroy(unused) == :ok
    assert MLIR.stale?(unused)
  end

  test "any handle keeps its module and context alive" do
    value =
      Task.await(
        Task.async(fn -> result(find(parse(Context.create(), @source), "arith.addi")) end)
      )

    :erlang.garbage_collect()
    {:ok, add} = Value.owner(value)
    assert "#{Operation.parent(add)}" =~ "@kept"
  end

  test "the garbage collector frees modules and detached ops", %{ctx: ctx, module: module} do
    before = census(ctx)

    Task.await(
      Task.async(fn ->
        for _ <- 1..20 do
          value = result(find(parse(ctx, @source), "arith.addi"))
          build(ctx, "t.user", [value, result(build(ctx, "t.def", [], Type.i1()))])
        end

        assert census(ctx) > before
      end)
    )

    assert eventually(fn -> census(ctx) == before end)
    assert MLIR.verify?(module)
  end

  test "a pass refuses to run while a detached op uses its IR", %{ctx: ctx, module: module} do
    user = build(ctx, "t.user", [result(find(module, "arith.addi"))])

    assert_raise ArgumentError, ~r/'t.user' uses a result of 'arith.addi'.*insert or erase/, fn ->
      MLIR.apply!(module, [])
    end

    Operation.erase(user)
    refute "arith.addi" in names(MLIR.apply!(module, []))
  end

  test "processes share a context, and each gets its own diagnostics", %{ctx: ctx} do
    run = fn index ->
      for _ <- 1..20 do
        assert {:error, [{:error, _, message, _}]} = Module.create("arith.no#{index}", ctx: ctx)
        assert message =~ "'arith.no#{index}'"
        assert Operation.name(build(ctx, "t.op#{index}")) == "t.op#{index}"
      end
    end

    assert 1..20 |> Task.async_stream(run, max_concurrency: 20, timeout: 60_000) |> Enum.count() ==
             20
  end
end
