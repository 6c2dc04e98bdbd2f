defmodule Beaver.MLIR.Conversion.RoundsTest do
  use ExUnit.Case, async: true
  use Beaver

  import Beaver.Pattern
  import Zirium.IRHelpers

  alias Beaver.MLIR.{Operation, PatternTrace, RewriterBase}
  alias Beaver.MLIR.Conversion.Plan
  alias Beaver.MLIR.Dialect.{Arith, SCF}

  defmodule Tick do
    use Beaver.Slang, name: "tick"

    defop add(lhs = any(), rhs = lhs), results: [lhs]
    defop mul(lhs = any(), rhs = lhs), results: [lhs]
    defop repeat(times = Type.index(), start = any()), results: [start], regions: [body: :any]
    defop give(any()), traits: [:terminator]
  end

  defmodule Folded do
    use Beaver.Slang, name: "folded"

    defop same(x = any()), results: [x], fold: fn _op, _constants -> nil end
  end

  setup do
    ctx = MLIR.Context.create(allow_unregistered: true)
    Beaver.Slang.load(ctx, Tick)
    %{ctx: ctx}
  end

  defpat add() do
    {lhs, rhs, t} = {value(), value(), type()}
    {op, _} = Tick.add(lhs, rhs) >>> {:op, t}
    rewrite op, do: replace(op, with: Arith.addi(lhs, rhs) >>> t)
  end

  defpat add_if(asked) do
    {lhs, rhs, t} = {value(), value(), type()}
    {op, _} = Tick.add(lhs, rhs) >>> {:op, t}
    rewrite op when asked.(op), do: replace(op, with: Arith.addi(lhs, rhs) >>> t)
  end

  defpat repeat() do
    {times, start, t} = {value(), value(), type()}
    {op, _} = Tick.repeat(times, start) >>> {:op, t}

    rewrite op do
      [zero, one] = for n <- 0..1, do: Arith.constant(value: Attribute.index(n)) >>> Type.index()
      replace(op, with: SCF.for(zero, times, one, start, regions: op) >>> t)
    end
  end

  @functions 6

  # Each function has about 300 ops, so two make a round.
  defp source(extra \\ fn _index -> "" end) do
    Enum.map_join(1..@functions, fn index ->
      links =
        for n <- 1..60 do
          """
          %a#{n} = "tick.add"(%v#{n - 1}, %v0) : (i8, i8) -> i8
          %v#{n} = "tick.repeat"(%n, %a#{n}) ({
          ^bb0(%i: index, %x: i8):
            %y = "tick.mul"(%x, %a#{n}) : (i8, i8) -> i8
            %z = "tick.add"(%y, %x) : (i8, i8) -> i8
            "tick.give"(%z) : (i8) -> ()
          }) : (index, i8) -> i8
          """
        end

      """
      func.func @f#{index}(%v0: i8, %n: index) -> i8 {
        #{links}
        #{extra.(index)}
        %r = call @f#{rem(index + 2, @functions) + 1}(%v60, %n) : (i8, index) -> i8
        return %r : i8
      }
      """
    end)
  end

  defp widen(type), do: if(to_string(type) == "i8", do: MLIR.Type.i64(), else: type)

  defp plan(opts \\ [], add \\ add()) do
    ~w(arith scf kept)
    |> Enum.reduce(Plan.new(opts), &Plan.add_legal_dialect(&2, &1))
    |> then(&if(opts[:mode] == :partial, do: &1, else: Plan.add_legal_dialect(&1, "builtin")))
    |> Plan.add_illegal_dialect("tick")
    |> Plan.add_conversion(&widen/1)
    |> Plan.add_structural_conversions([:func])
    |> Plan.add_declared_conversion(add)
    |> Plan.add_declared_conversion(repeat())
    |> Plan.add_rename("tick.mul", "arith.muli")
    |> Plan.add_rename("tick.give", "scf.yield")
  end

  # A function that could be given an op keeps the run in one piece, even if it never is.
  defp in_one_piece(plan), do: Plan.add_dynamically_legal_op(plan, "cf.assert", fn _ -> true end)

  defp outcome(plan, module) do
    {{result, report}, trials} =
      PatternTrace.capture(fn -> Plan.run_with_report(plan, module) end)

    %{
      error: with({:error, error} <- result, do: Exception.message(error), else: (_ok -> nil)),
      ir: to_string(module),
      report: Enum.map(report, &Map.take(&1, [:root, :calls, :applied])),
      trials: IO.iodata_to_binary(PatternTrace.format(trials))
    }
  end

  defp same_outcome(ctx, plan, source) do
    outcome = outcome(plan, parse(ctx, source))
    assert outcome == outcome(in_one_piece(plan), parse(ctx, source))
    outcome
  end

  # Whether the first function has lost its old ops when the last one's `f32` is converted.
  defp in_rounds?(ctx, plan, top \\ "") do
    float = ~s|%f = "kept.f"() : () -> f32\n%g = "tick.mul"(%f, %f) : (f32, f32) -> f32|
    module = parse(ctx, source(&if(&1 == @functions, do: float, else: "")) <> top)
    {first, test} = {find(module, "func.func"), self()}

    peek = fn type ->
      if to_string(type) == "f32",
        do: send(test, {:old_ops, Operation.descendants(first, "tick.add") != []})

      :declined
    end

    Plan.run(Plan.add_conversion(plan, peek), module)
    assert_received {:old_ops, old_ops?}
    not old_ops?
  end

  describe "a run of native patterns" do
    test "goes a few functions at a time", %{ctx: ctx} do
      assert in_rounds?(ctx, plan())
      assert in_rounds?(ctx, plan(mode: :partial))
    end

    for mode <- [:full, :partial], rollback <- [true, false] do
      @opts [mode: mode, rollback: rollback]

      test "gives what one piece does, with #{inspect(@opts)}", %{ctx: ctx} do
        %{error: nil, ir: ir} = same_outcome(ctx, plan(@opts), source())
        refute ir =~ "tick"
        assert mlir_opt(ir) == ir
      end

      test "lists each illegal op and restores all, with #{inspect(@opts)}", %{ctx: ctx} do
        source = source(&if(&1 in [3, 6], do: ~s|"stray.odd#{&1}"() : () -> ()|, else: ""))
        plan = Plan.add_illegal_dialect(plan(@opts), "stray")
        %{error: error, ir: ir} = same_outcome(ctx, plan, source)
        assert error =~ ~r/stray.odd3.*stray.odd6/s
        assert ir == to_string(parse(ctx, source))
      end
    end

    test "reports one cast that stays, or else the illegal op after it", %{ctx: ctx} do
      user = ~s|"kept.use"(%v60) : (i8) -> ()|
      module = parse(ctx, source(fn _index -> user end))
      before = to_string(module)
      assert {:error, error} = Plan.run(plan(), module)
      assert [_, _] = String.split(Exception.message(error), "unresolved materialization")
      assert to_string(module) == before

      stray = &if(&1 == @functions, do: ~s|"stray.odd"() : () -> ()|, else: user)
      %{error: error} = same_outcome(ctx, plan(), source(stray))
      assert error =~ "stray.odd"
      refute error =~ "materialization"

      %{error: nil, ir: ir} =
        same_outcome(ctx, plan(build_materializations: false), source(fn _index -> user end))

      assert ir =~ "unrealized_conversion_cast"
    end

    test "names the pattern of an early op that does not verify", %{ctx: ctx} do
      float = ~s|%f = "kept.f"() : () -> f32\n%g = "tick.add"(%f, %f) : (f32, f32) -> f32|
      %{error: error} = same_outcome(ctx, plan(), source(&if(&1 == 1, do: float, else: "")))
      assert error =~ ~s|pattern "add" made or changed 'arith.addi'|
    end

    test "leaves the handles of erased ops stale, and the others valid", %{ctx: ctx} do
      module = parse(ctx, source())
      [old, kept] = for name <- ~w(tick.add func.func), do: Operation.descendants(module, name)
      Plan.run!(plan(), module)
      assert Enum.all?(old, &MLIR.stale?/1)
      assert Enum.map(kept, &Operation.name/1) == List.duplicate("func.func", @functions)
    end
  end

  describe "a run stays in one piece" do
    test "if a function of the plan is given IR", %{ctx: ctx} do
      erase = fn op, _operands, rewriter -> RewriterBase.erase_op(rewriter, op) end

      for plan <- [
            in_one_piece(plan()),
            plan([], add_if(fn _op -> true end)),
            Plan.add_conversion_pattern(plan(), "cf.assert", erase),
            Plan.add_value_conversion(plan(), fn _value -> :declined end),
            Plan.add_source_materialization(plan(), fn _, _, _, _ -> :declined end)
          ] do
        refute in_rounds?(ctx, plan)
      end
    end

    test "if a dialect of the context has callbacks", %{ctx: ctx} do
      Beaver.Slang.load(ctx, Folded)
      refute in_rounds?(ctx, plan())
    end

    test "if values link the module's ops, or a pattern may replace one", %{ctx: ctx} do
      refute in_rounds?(ctx, plan(), ~s|%top = "kept.top"() : () -> i1|)
      renaming = Plan.add_rename(plan(), "stray.top", "kept.top")
      refute in_rounds?(ctx, renaming, ~s|"stray.top"() : () -> ()|)
      assert in_rounds?(ctx, renaming, ~s|"kept.top"() : () -> ()|)
    end

    test "if the rules say more of the module than that it may stay", %{ctx: ctx} do
      skipping = Plan.add_legal_op(plan(), "builtin.module")
      skipping = Plan.mark_recursively_legal(skipping, "builtin.module")
      assert same_outcome(ctx, skipping, source()).ir == to_string(parse(ctx, source()))

      %{error: error} = same_outcome(ctx, Plan.add_illegal_op(plan(), "builtin.module"), source())
      assert error =~ "builtin.module"
    end
  end
end
