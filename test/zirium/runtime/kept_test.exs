defmodule Zirium.Runtime.KeptTest do
  # Any context that is destroyed has every process forget.
  use ExUnit.Case, async: false

  import Zirium.{IRHelpers, LoweringHelpers}

  alias Beaver.MLIR
  alias Beaver.MLIR.{Attribute, HandleError, Type}
  alias Beaver.MLIR.Conversion.Plan
  alias Zirium.Runtime.Kept

  setup do
    [ctx: MLIR.Context.create(allow_unregistered: true)]
  end

  # What `look` gives in each of the two calls of a pattern.
  defp in_patterns(ctx, look) do
    test = self()
    tag = make_ref()

    pattern = fn op, operands, rewriter ->
      send(test, {tag, look.(op)})
      double(op, operands, rewriter)
    end

    base_plan()
    |> Plan.add_conversion_pattern("t.double", pattern)
    |> Plan.run!(parse(ctx, doubling()))

    for _call <- 1..2 do
      assert_received {^tag, seen}
      seen
    end
  end

  defp samples(ctx) do
    types = [Type.i32(), Type.si32(), Type.ui32(), Type.i64(), Type.index()]
    types = Enum.map(types, & &1.(ctx))
    others = [Type.f32(ctx: ctx), Type.none(ctx: ctx)]
    types ++ others ++ for(type <- types, n <- [0, 1, 32, 257], do: Attribute.integer(type, n))
  end

  test "a pattern gets the types and attributes that any other code does", %{ctx: ctx} do
    expected = samples(ctx)
    assert expected == Enum.uniq(expected)
    assert in_patterns(ctx, fn _op -> samples(ctx) end) == [expected, expected]
  end

  test "those of another context stay apart", %{ctx: ctx} do
    other = MLIR.Context.create(allow_unregistered: true)
    expected = {samples(ctx), samples(other), samples(ctx)}
    look = fn _op -> {samples(ctx), samples(other), samples(ctx)} end
    assert in_patterns(ctx, look) == [expected, expected]
  end

  test "a conversion inside a pattern has its own", %{ctx: ctx} do
    other = MLIR.Context.create(allow_unregistered: true)

    look = fn _op ->
      {samples(ctx), in_patterns(other, fn _ -> samples(other) end), samples(ctx)}
    end

    expected = {samples(ctx), [samples(other), samples(other)], samples(ctx)}
    assert in_patterns(ctx, look) == [expected, expected]
  end

  test "bad arguments are refused after good ones", %{ctx: ctx} do
    in_patterns(ctx, fn op ->
      i32 = Type.i32(ctx: ctx)
      Attribute.integer(i32, 1)
      assert_raise ArgumentError, fn -> Attribute.integer(i32, 1.0) end
      assert_raise HandleError, fn -> Attribute.integer(%{i32 | id: i32.id + 8}, 1) end
      assert_raise HandleError, fn -> Type.i32(ctx: op) end
    end)
  end

  test "nothing is kept once the callbacks have ended", %{ctx: ctx} do
    i32 = Type.i32(ctx: ctx)
    one = Kept.during(ctx.ref, fn -> Attribute.integer(i32, 1) end)
    assert to_string(one) == "1 : i32"

    MLIR.Context.destroy(ctx)
    assert_raise HandleError, fn -> Attribute.integer(i32, 1) end
  end

  test "a late callback finds that its context has been destroyed", %{ctx: ctx} do
    i32 = Type.i32(ctx: ctx)
    makers = [fn -> Attribute.integer(i32, 1) end, fn -> Type.i32(ctx: ctx) end]

    Kept.during(ctx.ref, fn ->
      Enum.each(makers, & &1.())
      Task.await(Task.async(fn -> MLIR.Context.destroy(ctx) end))
      for make <- makers, do: assert(%{reason: :destroyed} = assert_raise(HandleError, make))
    end)
  end

  test "a thing is made once", %{ctx: ctx} do
    make = fn -> tap(Type.i1(ctx: ctx), fn _ -> send(self(), :made) end) end
    Kept.during(ctx.ref, fn -> for _ <- 1..3, do: Kept.fetch(ctx, :group, 1, make) end)
    assert_received :made
    refute_received :made
  end
end
