defmodule Beaver.PatternRegionsTest do
  use ExUnit.Case, async: true
  use Beaver

  import Beaver.Pattern
  import Zirium.IRHelpers

  alias Beaver.MLIR.Conversion.Plan
  alias Beaver.MLIR.Dialect.{Arith, SCF}
  alias Beaver.MLIR.PatternTrace

  defmodule Flow do
    use Beaver.Slang, name: "flow"

    defop repeat(times = Type.index(), start = any()), results: [start], regions: [body: :any]
    defop choose(Type.i1()), results: [any()], regions: [yes: :any, no: :any]
    defop give(any()), traits: [:terminator]
  end

  setup do
    ctx = MLIR.Context.create()
    Beaver.Slang.load(ctx, Flow)
    %{ctx: ctx}
  end

  defpat repeat() do
    {times, start, t} = {value(), value(), type()}
    {op, _} = Flow.repeat(times, start) >>> {:op, t}

    rewrite op do
      [zero, one] = for n <- 0..1, do: Arith.constant(value: Attribute.index(n)) >>> Type.index()
      replace(op, with: SCF.for(zero, times, one, start, regions: op) >>> t)
    end
  end

  defpat choose() do
    condition = value()
    {op, _} = Flow.choose(condition) >>> {:op, type()}

    rewrite op do
      {new, _} = SCF.if(condition, regions: op) >>> {:op, :infer}
      replace(op, with: new)
    end
  end

  defpat give() do
    given = value()
    {op, _} = Flow.give(given) >>> {:op, []}

    rewrite op do
      {new, _} = SCF.yield(given) >>> {:op, []}
      replace(op, with: new)
    end
  end

  @nested """
  func.func @f(%n: index, %c: i1, %x: i8) -> i8 {
    %r = "flow.repeat"(%n, %x) ({
    ^bb0(%i: index, %a: i8):
      %b = "flow.choose"(%c) ({ "flow.give"(%a) : (i8) -> () }, { "flow.give"(%x) : (i8) -> () })
        : (i1) -> i8
      "flow.give"(%b) : (i8) -> ()
    }) : (index, i8) -> i8
    return %r : i8
  }
  """

  defp plan(patterns, opts) do
    Plan.new(opts)
    |> Plan.add_illegal_dialect("flow")
    |> then(
      &Enum.reduce(~w(builtin arith scf), &1, fn it, p -> Plan.add_legal_dialect(p, it) end)
    )
    |> Plan.add_conversion(fn type ->
      case to_string(type) do
        "i8" -> MLIR.Type.i64()
        "f16" -> :declined
        _other -> type
      end
    end)
    |> Plan.add_structural_conversions([:func])
    |> then(&Enum.reduce(patterns, &1, fn it, p -> Plan.add_declared_conversion(p, it) end))
  end

  test "in a conversion the regions move, and their arguments are converted", %{ctx: ctx} do
    expected =
      mlir_opt("""
      func.func @f(%n: index, %c: i1, %x: i64) -> i64 {
        %zero = arith.constant 0 : index
        %one = arith.constant 1 : index
        %r = scf.for %i = %zero to %n step %one iter_args(%a = %x) -> i64 {
          %b = scf.if %c -> i64 { scf.yield %a : i64 } else { scf.yield %x : i64 }
          scf.yield %b : i64
        }
        return %r : i64
      }
      """)

    for rollback <- [true, false] do
      plan = plan([repeat(), choose(), give()], rollback: rollback, folding_mode: :never)
      assert to_string(Plan.run!(plan, parse(ctx, @nested))) == expected
    end
  end

  test "a conversion that fails afterwards gives the regions back", %{ctx: ctx} do
    for rollback <- [true, false] do
      module = parse(ctx, @nested)
      assert {:error, error} = Plan.run(plan([repeat(), give()], rollback: rollback), module)
      assert Exception.message(error) =~ "flow.choose"
      assert to_string(module) == to_string(parse(ctx, @nested))
    end
  end

  test "an argument whose type does not convert is no match", %{ctx: ctx} do
    module = parse(ctx, String.replace(@nested, "%i: index", "%i: f16"))
    assert {:error, error} = Plan.run(plan([repeat(), choose(), give()], []), module)
    assert Exception.message(error) =~ "no type conversion accepts f16"
  end

  defpat looser_bound() do
    {from, step, start, x, t} = {value(), value(), value(), value(), type()}
    bound = Arith.minui(x, value()) >>> type()
    {op, _} = SCF.for(from, bound, step, start) >>> {:op, t}
    rewrite op, do: replace(op, with: SCF.for(from, x, step, start, regions: op) >>> t)
  end

  defp loop(bound) do
    """
    func.func @f(%m: index, %n: index, %s: index, %x: i32) -> i32 {
      #{if bound == "%least", do: "%least = arith.minui %m, %n : index"}
      %r = scf.for %i = %s to #{bound} step %s iter_args(%a = %x) -> i32 {
        %b = arith.muli %a, %x : i32
        scf.yield %b : i32
      }
      return %r : i32
    }
    """
  end

  test "the greedy driver moves them as they are", %{ctx: ctx} do
    module = MLIR.apply!(parse(ctx, loop("%least")), [looser_bound()])
    assert to_string(module) == mlir_opt(loop("%m"))
  end

  defpat from_inside() do
    {from, to, step, x, t} = {value(), value(), value(), value(), type()}
    {op, _} = SCF.for(from, to, step, x) >>> {:op, t}
    {inner, _} = Arith.muli(value(), x) >>> {:op, t}

    rewrite inner do
      replace(op, with: SCF.for(from, to, step, x, regions: op) >>> t)
    end
  end

  test "regions with a matched op in them stay where they are", %{ctx: ctx} do
    module = parse(ctx, loop("%m"))
    {_module, trials} = PatternTrace.capture(fn -> MLIR.apply!(module, [from_inside()]) end)
    assert PatternTrace.format(trials) =~ "'scf.for' would give away an op that has matched"
    assert to_string(module) == mlir_opt(loop("%m"))
  end

  defpat wrong(mistake) do
    {x, t} = {value(), type()}
    {op, _} = SCF.if(x) >>> {:op, t}
    if mistake == :matched, do: SCF.if(x, regions: op) >>> t

    rewrite op do
      {new, _} = SCF.if(x, regions: op) >>> {:op, t}

      case mistake do
        :kept -> nil
        :twice -> replace(op, with: SCF.if(x, regions: op) >>> t)
        :new -> replace(op, with: SCF.if(x, regions: new) >>> t)
        :two -> replace(op, with: SCF.if(x, regions: op, regions: op) >>> t)
      end
    end
  end

  test "mistakes are named", %{ctx: ctx} do
    for {mistake, message} <- [
          matched: ~r/regions: belongs inside rewrite/,
          kept: ~r/must replace or erase the op whose regions it takes/,
          twice: ~r/gives the regions of one op to two others/,
          new: ~r/regions of one op, which the pattern has matched/,
          two: ~r/regions of one op, which the pattern has matched/
        ] do
      assert_raise ArgumentError, message, fn ->
        MLIR.apply!(parse(ctx, loop("%m")), [wrong(mistake)])
      end
    end
  end
end
