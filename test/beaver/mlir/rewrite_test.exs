defmodule Beaver.MLIR.RewriteTest do
  use ExUnit.Case, async: true
  use Beaver.Pattern.Native

  import ExUnit.CaptureLog
  import Zirium.{IRHelpers, LoweringHelpers}

  alias Beaver.MLIR
  alias Beaver.MLIR.{CAPI, FrozenRewritePatternSet, LogicalResult, Operation, PatternRewriter}
  alias Beaver.MLIR.{Rewrite, RewritePattern, RewritePatternSet, Type}
  alias Beaver.MLIR.Conversion.Plan

  defmodule Counting do
    use RewritePattern

    def construct(test), do: {test, 0}
    def destruct({test, count}), do: send(test, {:rewrote, count})

    def match_and_rewrite(_pattern, op, rewriter, {test, count}) do
      double(op, [Operation.operand(op, 0)], PatternRewriter.as_base(rewriter))
      {:ok, {test, count + 1}}
    end
  end

  defrewrite lower(op, rewriter, _state), root: "t.double", operands: [x], results: [_] do
    double(op, [x], rewriter)
  end

  defrewrite scale(op, rewriter, count), root: "t.double", init_state: 0, attributes: [by: factor] do
    by = result(insert(rewriter, "arith.constant", [value: factor], :infer))
    product = insert(rewriter, "arith.muli", [Operation.operand(op, 0), by], :infer)
    PatternRewriter.replace_op(rewriter, op, product)
    {:ok, count + 1}
  end

  defrewrite babble(_op, _rewriter, state), root: "t.double" do
    state
  end

  setup do
    ctx = MLIR.Context.create(allow_unregistered: true)
    module = parse(ctx, doubling())
    [ctx: ctx, module: module, original: "#{module}"]
  end

  defp pattern(body),
    do: {"t.double", fn _pattern, op, rewriter, state -> {body.(op, rewriter), state} end}

  test "a descriptor's match patterns choose its ops", %{module: module} do
    Operation.set_attribute(find(module, "t.double"), :by, "10 : i32")
    assert MLIR.apply_(module, [lower(), scale(benefit: 2)]) == {:ok, module}
    assert execute(module, "f", [3]) == 60
  end

  test "descriptors work in plans", %{module: module} do
    test = self()

    plan =
      Plan.add_pattern(base_plan(), lower(destruct: &send(test, {:gone, &1}), init_state: 7),
        version: 1
      )

    assert List.last(Plan.declaration(plan).entries) ==
             %{kind: :add_pattern, name: :lower, root: "t.double", benefit: 1, version: 1}

    assert execute(Plan.run!(plan, module), "f", [3]) == 12
    assert_received {:gone, 7}
  end

  test "a frozen set keeps its state, and destructs before destroy returns", %{ctx: ctx} do
    set =
      RewritePatternSet.add(RewritePatternSet.create(ctx), "t.double", Counting,
        ctx: ctx,
        init_state: self()
      )

    frozen = RewritePatternSet.freeze(set)
    for _ <- 1..3, do: Rewrite.apply_patterns!(parse(ctx, doubling()), frozen)

    refute_received _
    assert FrozenRewritePatternSet.threaded_destroy(ctx, frozen) == :ok
    assert_received {:rewrote, 6}
  end

  test "a set that is dropped is destructed", %{ctx: ctx} do
    test = self()

    spawn(fn ->
      RewritePatternSet.add(RewritePatternSet.create(ctx), "t.double", Counting,
        ctx: ctx,
        init_state: test
      )
    end)

    assert_receive {:rewrote, 0}, 10_000
  end

  test "patterns run in another process, and may decline", %{
    ctx: ctx,
    module: module,
    original: original
  } do
    test = self()
    decline = fn _, _, _, state -> send(test, {:in, self()}) && {:error, state} end
    pattern = RewritePattern.create("t.double", ctx: ctx, match_and_rewrite: decline)

    assert {result, []} =
             Rewrite.apply_patterns(
               module,
               RewritePatternSet.add(RewritePatternSet.create(ctx), pattern)
             )

    assert LogicalResult.success?(result)
    assert_received {:in, pid}
    assert pid != self()
    assert "#{module}" == original
  end

  test "an exception or a bad result is logged, and is no match", %{module: module} do
    log =
      capture_log(fn ->
        raising = pattern(fn _, _ -> raise "broken pattern" end)
        odd = pattern(fn _, _ -> :maybe end)
        MLIR.apply!(module, [raising, odd, babble(init_state: :perhaps), lower(benefit: 0)])
      end)

    assert log =~ "broken pattern"
    assert log =~ "must return {:ok, state} or {:error, state}"
    assert log =~ "unsupported outcome of babble: :perhaps"
    refute "t.double" in names(module)
  end

  test "a timeout fails the run and loses nothing", %{
    ctx: ctx,
    module: module,
    original: original
  } do
    hang = fn _, op, rewriter, _ ->
      double(op, [Operation.operand(op, 0)], rewriter)
      Process.sleep(:infinity)
    end

    set =
      RewritePatternSet.add(RewritePatternSet.create(ctx), "t.double", hang,
        ctx: ctx,
        timeout: 500
      )

    assert {:error, text} = MLIR.apply_(module, set)
    assert text =~ "did not return within 500 ms"
    assert "#{module}" == original
  end

  test "an invalid op fails the run and loses nothing", %{
    ctx: ctx,
    module: module,
    original: original
  } do
    for {message, operands} <- [
          {"expected 2 operands", fn -> [] end},
          {"never inserted",
           fn -> List.duplicate(result(build(ctx, "t.loose", [], Type.i32())), 2) end}
        ] do
      invalid =
        pattern(
          &PatternRewriter.replace_op(&2, &1, insert(&2, "arith.addi", operands.(), Type.i32()))
        )

      assert {:error, text} = MLIR.apply_(module, [invalid])
      assert text =~ message
      assert "#{module}" == original
    end
  end

  test "changes made without the rewriter reach the driver", %{module: module} do
    direct =
      pattern(fn op, _rewriter ->
        MLIR.Value.replace_all_uses(result(op), Operation.operand(op, 0))
        Operation.erase(op)
      end)

    assert names(MLIR.apply!(module, [direct])) == ~w(func.func func.return)
  end

  test "a pattern that never settles fails to converge", %{module: module} do
    assert_raise RuntimeError, ~r/pattern application failed to converge/, fn ->
      Rewrite.apply_patterns!(module, [pattern(fn _, _ -> :ok end)], max_iterations: 3)
    end
  end

  test "the configuration reaches the driver", %{ctx: ctx} do
    text =
      "func.func @f(%x: i32) -> i32 { %z = arith.constant 0 : i32\n %y = arith.addi %x, %z : i32\n return %y : i32 }"

    assert "arith.addi" in names(MLIR.apply!(parse(ctx, text), [], enable_folding: false))
    refute "arith.addi" in names(MLIR.apply!(parse(ctx, text), []))

    once = &CAPI.mlirGreedyRewriteDriverConfigSetMaxIterations(&1, 1)
    assert {:error, _} = MLIR.apply_(parse(ctx, doubling()), [lower()], once)
    assert Rewrite.to_config_callback(once) == once

    read = &Beaver.Native.to_term(CAPI.mlirGreedyRewriteDriverConfigGetMaxNumRewrites(&1))
    assert Rewrite.with_default_config(read) == -1
    assert Rewrite.with_default_config([max_num_rewrites: 4], read) == 4
    assert_raise ArgumentError, ~r/unsupported/, fn -> Rewrite.to_config_callback(nope: 1) end
  end

  test "a pass can apply patterns to its op", %{module: module} do
    pass = {"lower", "func.func", &MLIR.apply!(&1, [lower()])}

    assert execute(
             module |> Beaver.Composer.nested("func.func", pass) |> Beaver.Composer.run!(),
             "f",
             [2]
           ) == 8
  end

  test "mistakes in a defrewrite are named" do
    for {message, definition} <- [
          {"requires the :root option", "defrewrite a(o, r, s), benefit: 1, do: :ok"},
          {":operands must be a literal list pattern",
           ~s|defrewrite a(o, r, s), root: "t.a", operands: x, do: :ok|},
          {"callback arguments must be variables",
           ~s|defrewrite a(o, r, {s}), root: "t.a", do: :ok|}
        ] do
      compile = fn ->
        Code.eval_string("defmodule Mistaken do use Beaver.Pattern.Native; #{definition} end")
      end

      assert Exception.message(assert_raise(ArgumentError, compile)) =~ message
    end

    assert_raise ArgumentError, ~r/unsupported native rewrite builder options/, fn ->
      lower(operands: [])
    end

    assert_raise ArgumentError, ~r/non-negative integer/, fn -> lower(benefit: -1) end
    assert lower(root: "t.other").root == "t.other"
  end
end
