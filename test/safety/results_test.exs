defmodule Zirium.Safety.ResultsTest do
  # A run whose output does not verify fails and names the pattern, and an exception shows where it
  # came from.
  use ExUnit.Case, async: true

  import ExUnit.CaptureLog
  import Zirium.{IRHelpers, LoweringHelpers}

  alias Beaver.{Composer, MLIR}
  alias Beaver.MLIR.{Diagnostic, Operation, RewriterBase, Type, Value}
  alias Beaver.MLIR.Conversion.Plan

  @source """
  func.func @f(%x: i32, %wide: i64) -> i32 {
    %y = "t.double"(%x) : (i32) -> i32
    %later = "u.later"() : () -> i32
    return %y : i32
  }
  """

  defmodule Culprit do
    # Each ends in a call, so the VM keeps no frame of it.
    def one(_), do: Map.fetch!(Process.get(:nothing, %{}), :oops)
    def two(_, _), do: Map.fetch!(Process.get(:nothing, %{}), :oops)
    def three(_, _, _), do: Map.fetch!(Process.get(:nothing, %{}), :oops)
    def four(_, _, _, _), do: Map.fetch!(Process.get(:nothing, %{}), :oops)
  end

  defmodule Raising do
    use Beaver.Slang, name: "raising"

    defop verified(), verify: &Culprit.one/1
    defop folded(), results: any(), fold: &Culprit.two/2
    defop rewritten(), canonicalize: &Culprit.two/2
    defop early(any()), canonicalize: &Zirium.Safety.ResultsTest.use_next/2
  end

  setup do
    ctx = MLIR.Context.create(allow_unregistered: true)
    Beaver.Slang.load(ctx, Raising)
    module = parse(ctx, @source)
    [ctx: ctx, module: module, original: to_string(module)]
  end

  def use_next(op, _rewriter) do
    later = result(Operation.next(op))

    if MLIR.equal?(Operation.operand(op, 0), later),
      do: :no_match,
      else: Operation.set_operand(op, 0, later)
  end

  defp mixing(opts) do
    mix = fn op, [x], rewriter ->
      wide = MLIR.Block.get_arg!(Operation.block(op), 1)

      RewriterBase.replace_op(
        rewriter,
        op,
        insert(rewriter, "arith.addi", [x, wide], Value.type(x))
      )
    end

    base_plan([mode: :partial, folding_mode: :never] ++ opts)
    |> Plan.add_conversion_pattern("t.double", mix, name: "mix")
  end

  describe "output that does not verify" do
    for rollback <- [true, false] do
      test "fails a plan with rollback: #{rollback}", %{module: module, original: original} do
        assert {:error, error} = Plan.run(mixing(rollback: unquote(rollback)), module)
        assert Exception.message(error) =~ "'arith.addi' op requires the same type"
        assert Exception.message(error) =~ ~s(pattern "mix" made or changed 'arith.addi')
        assert to_string(module) == original
      end
    end

    test "is laid to a rule that runs natively", %{module: module, original: original} do
      plan = Plan.add_rename(base_plan(mode: :partial), "t.double", "arith.negf")
      assert {:error, error} = Plan.run(plan, module)

      assert Exception.message(error) =~
               ~r/pattern "[^"]*t.double[^"]*" made or changed 'arith.negf'/

      assert to_string(module) == original
    end

    test "is laid to the pattern beside the op that fails", %{module: module} do
      widen = fn op, _, rewriter ->
        wide = MLIR.Block.get_arg!(Operation.block(op), 1)
        RewriterBase.replace_op(rewriter, op, insert(rewriter, "func.return", [wide]))
      end

      plan =
        Plan.new(mode: :partial)
        |> Plan.add_dynamically_legal_op(
          "func.return",
          &("#{Value.type(Operation.operand(&1, 0))}" == "i64")
        )
        |> Plan.add_conversion_pattern("func.return", widen, name: "widen")

      assert {:error, error} = Plan.run(plan, module)
      assert Exception.message(error) =~ ~s(pattern "widen" made or changed 'func.return')
    end

    test "fails the greedy driver, for a use before its definition", context do
      early = fn _, op, rewriter, state ->
        {if(use_next(op, rewriter) == :ok, do: :ok, else: :error), state}
      end

      assert {:error, text} = MLIR.apply_(context.module, [{"t.double", early}])
      assert text =~ "does not dominate this use"
      assert text =~ ~r/pattern "[^"]*" made or changed 't.double'/
      assert to_string(context.module) == context.original

      assert {:ok, _} = MLIR.apply_(context.module, [{"t.double", early}], verify: false)
      refute MLIR.verify?(context.module)
    end

    test "fails canonicalize, which names the pattern too", %{ctx: ctx} do
      module =
        parse(
          ctx,
          String.replace(@source, ~s|%later =|, ~s|"raising.early"(%x) : (i32) -> () %later =|)
        )

      assert {:error, found} = module |> Composer.append("canonicalize") |> Composer.run()
      assert Diagnostic.format(found) =~ ~r/pattern "[^"]*" made or changed 'raising.early'/
    end

    test "passes a plan with verify: false", %{module: module} do
      assert {:ok, _, []} = Plan.run(mixing(verify: false), module)
      refute MLIR.verify?(module)
    end
  end

  describe "an exception keeps the frame of" do
    defp frame(name, arity), do: Exception.format_mfa(Culprit, name, arity)

    test "a conversion's callbacks", %{module: module} do
      lowering = &Plan.add_conversion_pattern(&1, "t.double", fn a, b, c -> double(a, b, c) end)

      cast = fn rewriter, type, values, _, _ ->
        result(insert(rewriter, "u.cast", values, type))
      end

      widening =
        &(&1
          |> Plan.add_conversion(fn _ -> Type.i64() end)
          |> Plan.add_target_materialization(cast))

      base = base_plan(mode: :partial)

      for {plan, name} <- [
            {Plan.add_conversion_pattern(base, "t.double", &Culprit.three/3), :three},
            {Plan.add_dynamically_legal_op(base, "t.double", &Culprit.one/1), :one},
            {base |> Plan.add_conversion(&Culprit.one/1) |> lowering.(), :one},
            {base
             |> widening.()
             |> Plan.add_source_materialization(&Culprit.four/4)
             |> lowering.(), :four}
          ] do
        assert {:error, %{callback_failure: {:exception, :error, %KeyError{}, stack}}} =
                 Plan.run(plan, module)

        assert Enum.any?(stack, &match?({Culprit, ^name, _, _}, &1))
      end
    end

    test "a pass and a greedy pattern", %{module: module} do
      pass = {"raising", "builtin.module", &Culprit.one/1}

      {{:error, found}, log} =
        with_log(fn -> module |> Composer.append(pass) |> Composer.run() end)

      assert Diagnostic.format(found) <> log =~ frame(:one, 1)

      assert capture_log(fn -> MLIR.apply_(module, [{"t.double", &Culprit.four/4}]) end) =~
               frame(:four, 4)
    end

    test "a dialect's callbacks", %{ctx: ctx} do
      for {source, name, arity} <- [
            {~s|"raising.verified"() : () -> ()|, :one, 1},
            {~s|%0 = "raising.folded"() : () -> i1|, :two, 2},
            {~s|"raising.rewritten"() : () -> ()|, :two, 2}
          ] do
        log =
          capture_log(fn ->
            with {:ok, module} <- MLIR.Module.create(source, ctx: ctx),
                 do: module |> Composer.append("canonicalize") |> Composer.run()
          end)

        assert log =~ frame(name, arity)
      end
    end
  end
end
