defmodule Beaver.MLIR.ConversionTest do
  use ExUnit.Case, async: true

  import Zirium.{IRHelpers, LoweringHelpers}

  alias Beaver.MLIR
  alias Beaver.MLIR.{Conversion, ConversionPattern, ConversionTarget, FrozenRewritePatternSet}
  alias Beaver.MLIR.{HandleError, RewritePatternSet, TypeConverter}

  setup do
    ctx = MLIR.Context.create(allow_unregistered: true)

    target =
      ConversionTarget.create(ctx)
      |> ConversionTarget.add_illegal_op("t.double")
      |> ConversionTarget.mark_unknown_dynamically_legal(fn _ -> true end)

    [
      ctx: ctx,
      target: target,
      converter: TypeConverter.create(conversion: & &1),
      module: parse(ctx, doubling())
    ]
  end

  defp set(%{ctx: ctx, converter: converter}, callback, opts \\ []) do
    ConversionPattern.add(
      RewritePatternSet.create(ctx),
      "t.double",
      converter,
      callback,
      [ctx: ctx] ++ opts
    )
  end

  test "callbacks run in the caller, and a mutable set is consumed",
       %{module: module, target: target} = context do
    test = self()
    set = set(context, &(assert(self() == test) && double(&1, &2, &3)))

    assert Conversion.full(module, target, set) == {:ok, module, []}

    assert assert_raise(HandleError, fn -> Conversion.partial(module, target, set) end).reason ==
             :spent

    assert execute(module, "f", [1]) == 4
    refute_received _
  end

  test "a frozen set lasts, and holds its converter until destroyed",
       %{ctx: ctx, target: target, converter: converter} = context do
    frozen = RewritePatternSet.freeze(set(context, &double/3))

    for mode <- [:full, :partial] do
      refute "t.double" in names(Conversion.apply!(mode, parse(ctx, doubling()), target, frozen))
    end

    assert_raise Kinda.CallError, fn -> TypeConverter.destroy(converter) end
    assert FrozenRewritePatternSet.destroy(frozen) == :ok

    for _twice <- 1..2 do
      assert TypeConverter.destroy(converter) == :ok
      assert ConversionTarget.destroy(target) == :ok
    end

    assert_raise HandleError, fn -> ConversionTarget.add_legal_op(target, "t.a") end
  end

  test "a late callback finds its handles revoked", %{module: module, target: target} = context do
    original = "#{module}"

    late = fn op, operands, rewriter ->
      assert eventually(fn -> MLIR.stale?(op) end)
      send(self(), catch_error(double(op, operands, rewriter)))
      :ok
    end

    assert {:error, error} = Conversion.full(module, target, set(context, late, timeout: 1000))
    assert error.callback_failure == {:error, :timeout}
    assert_received %HandleError{reason: :revoked}
    refute_received _
    assert "#{module}" == original
  end

  test "a callback whose owner has died is an error",
       %{module: module, target: target} = context do
    {pid, monitor} =
      spawn_monitor(fn -> TypeConverter.add_conversion(context.converter, & &1) end)

    assert_receive {:DOWN, ^monitor, _, ^pid, :normal}, 10_000

    assert {:error, error} = Conversion.full(module, target, set(context, &double/3))
    assert error.callback_failure == {:error, :noproc}
  end

  test "everything is released when the caller dies",
       %{ctx: ctx, module: module, target: target} = context do
    test = self()

    caller =
      spawn(fn ->
        set = set(context, fn _, _, _ -> send(test, :running) && Process.sleep(:infinity) end)
        idle = fn _, _, _, state -> {:error, state} end

        RewritePatternSet.add(set, "t.other", idle,
          ctx: ctx,
          destruct: fn _ -> send(test, :destructed) end
        )

        send(test, {:set, set})
        Conversion.full(module, target, set)
      end)

    assert_receive {:set, set}, 10_000
    assert_receive :running, 10_000
    Process.exit(caller, :kill)

    assert_receive :destructed, 10_000
    assert "t.double" in names(module)
    assert TypeConverter.destroy(context.converter) == :ok
    assert_raise HandleError, fn -> RewritePatternSet.freeze(set) end
  end

  test "unknown options and other contexts are refused",
       %{ctx: ctx, module: module, target: target} = context do
    assert_raise ArgumentError, ~r/unsupported conversion options: \[:fast\]/, fn ->
      Conversion.full(module, target, set(context, &double/3), fast: true)
    end

    assert_raise ArgumentError, ~r/unsupported/, fn -> TypeConverter.create(nope: 1) end
    assert_raise ArgumentError, ~r/unsupported/, fn -> ConversionTarget.create(ctx, nope: 1) end

    foreign = ConversionTarget.create(MLIR.Context.create())

    assert_raise HandleError, ~r/another context/, fn ->
      Conversion.full(module, foreign, set(context, &double/3))
    end
  end
end
