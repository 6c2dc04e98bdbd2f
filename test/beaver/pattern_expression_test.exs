defmodule Beaver.PatternExpressionTest do
  use ExUnit.Case, async: true
  use Beaver.Pattern

  import Bitwise, only: [band: 2]
  import ExUnit.CaptureLog
  import Zirium.IRHelpers

  alias Beaver.{Composer, MLIR}
  alias Beaver.MLIR.{Attribute, PatternTrace}
  alias Beaver.MLIR.Conversion.Plan
  alias Beaver.MLIR.Dialect.Arith

  setup do: %{ctx: MLIR.Context.create()}

  defp product(ctx, factor, type \\ "i32") do
    parse(ctx, """
    func.func @f(%x: #{type}) -> #{type} {
      %c = arith.constant #{factor} : #{type}
      %y = arith.muli %x, %c : #{type}
      %z = arith.muli %y, %x : #{type}
      return %z : #{type}
    }
    """)
  end

  defp constant(module), do: Attribute.value(find(module, "arith.constant")[:value])

  defpat shift(log) do
    {x, n, t} = {value(), attribute(), type()}
    {op, _} = Arith.muli(x, Arith.constant(value: n) >>> t) >>> {:op, t}

    rewrite op when n > 1 and band(n, n - 1) == 0 and Type.width(t) in 8..32 do
      amount = Arith.constant(value: attribute(from: log.(n + 0), type: t)) >>> t
      replace(op, with: Arith.shli(x, amount) >>> t)
    end
  end

  defp log2(n), do: length(Integer.digits(n, 2)) - 1

  test "a function is called only after the structure and the guard", %{ctx: ctx} do
    test = self()
    log = &log2(send(test, &1))
    module = MLIR.apply!(product(ctx, 8), [shift(log)])
    assert {constant(module), "arith.shli" in names(module)} == {3, true}
    assert_received 8

    for module <- [product(ctx, 6), product(ctx, 8, "i64")],
        do: refute("arith.shli" in names(MLIR.apply!(module, [shift(log)])))

    refute_received _
  end

  for {expression, index} <-
        Enum.with_index(
          ["n + 3", "n - k", "n * n", "-n", "abs(n)", "div(n, 4)", "rem(n, 4)", "min(n, k)"] ++
            ["max(n, k)", "Integer.mod(n, 4)", "Integer.floor_div(n, 4)", "n ** 3", "band(n, 6)"] ++
            ["Bitwise.bor(n, 9)", "Bitwise.bxor(n, k)", "Bitwise.bnot(n)", "Bitwise.bsl(n, 3)"] ++
            ["Bitwise.bsr(n, 1)", "div(n * 2 ** 70, 2 ** 69)", "round(n / 4)"] ++
            [
              "if(n in [7, 8] or not (n > -8), do: 1, else: k + 0)",
              "(n > 0 && n * 2) || k",
              "Enum.at([], abs(n)) || k"
            ]
        ) do
    name = :"computing_#{index}"
    code = Code.string_to_quoted!(expression)

    Code.eval_quoted(
      quote do
        defpat unquote(name)(var!(k)) do
          {x, var!(n), t} = {value(), attribute(), type()}
          _ = var!(k)
          {op, _} = Arith.muli(x, Arith.constant(value: var!(n)) >>> t) >>> {:op, t}

          rewrite op do
            result = attribute(from: unquote(code), type: t)
            replace(op, with: Arith.constant(value: result) >>> t)
          end
        end
      end,
      [],
      __ENV__
    )

    test "#{expression} means what it does in Elixir", %{ctx: ctx} do
      for n <- [7, -7, -13] do
        module = MLIR.apply!(product(ctx, n), [unquote(name)(5)], enable_folding: false)
        {expected, _} = Code.eval_string("import Bitwise; " <> unquote(expression), n: n, k: 5)
        assert constant(module) == expected
      end
    end
  end

  defpat widen() do
    {x, y, t} = {value(), value(), type()}
    {op, _} = Arith.muli(x, y) >>> {:op, t}

    rewrite op when x == y or t == Type.i8() do
      wide = type(from: Type.i(2 * Type.width(t)))
      exact = Arith.addi(Arith.extsi(x) >>> wide, Arith.extsi(y) >>> wide) >>> wide
      replace(op, with: Arith.trunci(exact) >>> t)
    end
  end

  test "a type is computed, and values and types are compared", %{ctx: ctx} do
    assert to_string(MLIR.apply!(product(ctx, 3, "i8"), [widen()])) =~ "i8 to i16"
    refute to_string(MLIR.apply!(product(ctx, 3, "i32"), [widen()])) =~ "extsi"
  end

  test "a trace says which condition failed", %{ctx: ctx} do
    {_module, trials} =
      PatternTrace.capture(fn -> MLIR.apply!(product(ctx, 6), [shift(&log2/1)]) end)

    text = PatternTrace.format(trials)
    assert text =~ "arith.muli at -:3:8: shift: no match: `band(n, n - 1) == 0` is false"
    assert text =~ "at -:4:8: shift: no match: operand 1 of 'arith.muli' is not the result of"
  end

  test "a pipeline's trace has the trials of its passes in order", %{ctx: ctx} do
    plan =
      Plan.new(mode: :partial)
      |> Plan.add_legal_op("arith.shrui")
      |> Plan.add_rename("arith.shli", "arith.shrui")

    pipeline = product(ctx, 4) |> Composer.append([shift(&log2/1)]) |> Composer.append(plan)
    {_module, trials} = PatternTrace.capture(fn -> Composer.run!(pipeline) end)
    applied = for %{outcome: :applied} = trial <- trials, do: {trial.pattern, trial.op}
    assert applied == [{"shift", "arith.muli"}, {"arith.shli -> arith.shrui", "arith.shli"}]
  end

  test "a function that raises is no match, but fails a conversion", %{ctx: ctx} do
    pattern = shift(fn _ -> raise "no logarithm" end)
    module = product(ctx, 8)
    assert capture_log(fn -> MLIR.apply!(module, [pattern]) end) =~ "no logarithm"

    assert {:error, error} = Plan.run(Plan.add_pattern(Plan.new(mode: :partial), pattern), module)
    assert {:exception, :error, %RuntimeError{}, _} = error.callback_failure
    assert to_string(module) == to_string(product(ctx, 8))
  end

  test "a function that computes nil declines, and one that hangs fails", %{ctx: ctx} do
    refute "arith.shli" in names(MLIR.apply!(product(ctx, 8), [shift(fn _ -> nil end)]))

    plan =
      Plan.add_pattern(
        Plan.new(mode: :partial, timeout: 100),
        shift(fn _ -> Process.sleep(:infinity) end)
      )

    assert {:error, %{callback_failure: {:error, :timeout}}} = Plan.run(plan, product(ctx, 8))
  end

  defpat add_for_mul() do
    {x, y, t} = {value(), value(), type()}
    {op, _} = Arith.muli(x, y) >>> {:op, t}
    rewrite op, do: replace(op, with: Arith.addi(x, y) >>> t)
  end

  test "in a conversion the rewrite gets converted operands and types", %{ctx: ctx} do
    source =
      &"func.func @f(%x: #{&1}) -> #{&1} { %y = arith.#{&2} %x, %x : #{&1}\n return %y : #{&1} }"

    for rollback <- [true, false] do
      plan =
        Plan.new(mode: :partial, rollback: rollback)
        |> Plan.add_legal_op("arith.addi")
        |> Plan.add_conversion(fn _ -> MLIR.Type.i64() end)
        |> Plan.add_structural_conversions([:func])
        |> Plan.add_declared_conversion(add_for_mul())

      assert to_string(Plan.run!(plan, parse(ctx, source.("i8", "muli")))) ==
               mlir_opt(source.("i64", "addi"))
    end
  end
end
