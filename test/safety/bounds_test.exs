defmodule Zirium.Safety.BoundsTest do
  # Patterns that never settle, and runs that pass their time limit.
  use ExUnit.Case

  import Zirium.{IRHelpers, LoweringHelpers}
  import Zirium.Safety.Limits, only: [pdl: 1]

  alias Beaver.{Composer, MLIR}
  alias Beaver.MLIR.{Diagnostic, Operation, RewriterBase}
  alias Beaver.MLIR.Conversion.Plan

  @moduletag timeout: 300_000, capture_log: true

  # It is also the time in which a busy machine must wind a run down, to keep its context.
  @limit 1_000
  @overdue "the run passed its time limit of #{@limit} ms"

  @renew """
  %op = pdl.operation "restless.declared"
  pdl.rewrite %op {
    %new = pdl.operation "restless.declared"
    pdl.erase %op
  }
  """

  defmodule Restless do
    use Beaver.Slang, name: "restless"

    defop called(), canonicalize: &renew/2
    defop declared(), canonicalize: [pdl: Zirium.Safety.BoundsTest.renew_declared()]
    defop stuck(), results: any(), fold: fn _, _ -> Process.sleep(:infinity) end

    def renew(op, rewriter) do
      insert(rewriter, Operation.name(op))
      RewriterBase.erase_op(rewriter, op)
    end

    def stalling do
      hang = fn _, _, _ -> Process.sleep(:infinity) end
      Plan.add_conversion_pattern(Plan.new(mode: :partial), "restless.called", hang)
    end
  end

  def renew_declared, do: pdl(@renew)

  setup do
    ctx = MLIR.Context.create(allow_unregistered: true)
    Beaver.Slang.load(ctx, Restless)
    [ctx: ctx]
  end

  defp single(ctx, name), do: parse(ctx, ~s|"restless.#{name}"() : () -> ()|)

  defp pattern(:declared), do: renew_declared()

  defp pattern(:called),
    do:
      {"restless.called", fn _, op, rewriter, state -> {Restless.renew(op, rewriter), state} end}

  defp pipeline_error(module, pass, opts) do
    assert {:error, found} = module |> Composer.append(pass) |> Composer.run(opts)
    MLIR.verify!(module)
    Diagnostic.format(found)
  end

  # The error of a run that must leave the IR as it was.
  defp undone(module, run) do
    original = to_string(module)
    assert {:error, error} = run.(module)
    assert to_string(module) == original
    if is_binary(error), do: error, else: Exception.message(error)
  end

  for kind <- [:called, :declared] do
    describe "a #{kind} pattern that never settles" do
      test "fails the greedy driver, at a bound that grows with the IR", %{ctx: ctx} do
        module = single(ctx, unquote(kind))
        error = undone(module, &MLIR.apply_(&1, [pattern(unquote(kind))]))
        assert error =~ "had not settled after 50200 rewrites"
      end

      test "fails canonicalize, at that bound or a chosen one", %{ctx: ctx} do
        for {opts, bound} <- [{[], 50_200}, {[max_rewrites: 7], 7}] do
          error = pipeline_error(single(ctx, unquote(kind)), "canonicalize", opts)
          assert error =~ "had not settled after #{bound} rewrites"
        end
      end

      test "runs to the time limit if its rewrites have no bound", %{ctx: ctx} do
        module = single(ctx, unquote(kind))
        config = [max_num_rewrites: -1, max_iterations: -1, time_limit: @limit]
        assert undone(module, &MLIR.apply_(&1, [pattern(unquote(kind))], config)) =~ @overdue

        opts = [max_rewrites: :infinity, time_limit: @limit]
        assert pipeline_error(module, "canonicalize", opts) =~ @overdue
      end
    end
  end

  test "the bound names the pattern", %{ctx: ctx} do
    assert pipeline_error(single(ctx, :called), "canonicalize", max_rewrites: 0) =~
             ~r/pattern "[^"]*called[^"]*" failed: the IR had not settled/
  end

  describe "a time limit" do
    test "bounds the sum of callbacks that are each in time", %{ctx: ctx} do
      slow = fn op, operands, rewriter -> Process.sleep(20) && double(op, operands, rewriter) end
      plan = Plan.add_conversion_pattern(base_plan(time_limit: @limit), "t.double", slow)
      line = &~s|%v#{&1} = "t.double"(%x) : (i32) -> i32\n|
      module = parse(ctx, "func.func @f(%x: i32) {#{Enum.map_join(1..100, line)} return}")
      assert undone(module, &Plan.run(plan, &1)) =~ @overdue
    end

    test "ends a pass or a folder that hangs", %{ctx: ctx} do
      hang = {"hang", "builtin.module", fn _ -> Process.sleep(:infinity) end}
      assert pipeline_error(single(ctx, :called), hang, time_limit: @limit) =~ @overdue

      module = parse(ctx, ~s|%0 = "restless.stuck"() : () -> i32|)
      assert undone(module, &MLIR.apply_(&1, [], time_limit: @limit)) =~ @overdue
    end

    test "ends a run that a callback started", %{ctx: ctx} do
      config = [max_num_rewrites: -1, max_iterations: -1]
      inner = {"inner", "builtin.module", &MLIR.apply_(&1, [renew_declared()], config)}
      assert pipeline_error(single(ctx, :declared), inner, time_limit: @limit) =~ @overdue
    end

    test "holds for a task's plans" do
      argv = ~w(--dialect #{inspect(Restless)} --plan #{inspect(Restless)}.stalling)
      argv = argv ++ ~w(--time-limit #{@limit})
      input = ~s|"restless.called"() : () -> ()|

      assert {1, "", errors} = Zirium.TaskHelpers.task(Mix.Tasks.Zirium.Opt, argv, input)

      assert errors =~ @overdue
    end

    test "leaves a run that is in time alone, and is checked", %{ctx: ctx} do
      plan = Plan.add_conversion_pattern(base_plan(time_limit: 60_000), "t.double", &double/3)
      assert {:ok, module, []} = Plan.run(plan, parse(ctx, doubling()))
      assert {:ok, _} = MLIR.apply_(module, [], time_limit: 60_000)
      assert {:ok, _, []} = module |> Composer.append("cse") |> Composer.run(time_limit: 60_000)

      for wrong <- [
            fn -> Plan.new(time_limit: -5) end,
            fn -> MLIR.apply_(module, [], time_limit: "1s") end,
            fn -> MLIR.PassManager.create(ctx, time_limit: 1.5) end
          ] do
        assert_raise ArgumentError, ~r/:time_limit must be milliseconds or :infinity/, wrong
      end
    end
  end
end
