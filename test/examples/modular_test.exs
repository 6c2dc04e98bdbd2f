Code.require_file("../../examples/modular/dialect.exs", __DIR__)
Code.require_file("../../examples/modular/lowering.exs", __DIR__)
Code.require_file("../../examples/modular/passes.exs", __DIR__)

defmodule Examples.ModularTest do
  use Zirium.Case,
    dialects: [Modular],
    passes: [Modular.Simplify, Modular.Reductions, Modular.Compile]

  import ExUnit.CaptureIO
  import Zirium.IRHelpers

  alias Beaver.MLIR

  @prime 1_000_000_007
  @folder Path.expand("../../examples/modular", __DIR__)

  # Sums the series as one exact fraction, and inverts once, by Euclid's algorithm.
  defp series(terms) do
    {top, bottom} =
      Enum.reduce(1..terms//1, {0, 1}, fn k, {top, bottom} ->
        {top * k + if(rem(k, 2) == 1, do: bottom, else: -bottom), bottom * k}
      end)

    {1, inverse, _} = Integer.extended_gcd(bottom, @prime)
    Integer.mod(top * inverse, @prime)
  end

  mlir_tests "examples/modular/test"

  test "the script shows the source, the lowered IR and the answer" do
    output = capture_io(fn -> Code.eval_file("run.exs", @folder) end)
    assert [_, source, lowered, answer] = String.split(output, ~r/^== \w+$/m)

    assert source =~ "mod.mul"
    assert mlir_opt(lowered) =~ "arith.remui"
    assert String.trim(answer) == "series(1000) = #{series(1000)}"
  end

  test "the compiled series agrees with Elixir", %{ctx: ctx} do
    module = parse(ctx, File.read!(Path.join(@folder, "series.mlir")))
    lowered = module |> Beaver.Composer.append(Modular.Compile) |> Beaver.Composer.run!()
    engine = MLIR.ExecutionEngine.create!(lowered)

    for terms <- [0, 1, 2, 3, 50, 777] do
      assert MLIR.ExecutionEngine.call(engine, "series", [terms]) == {:ok, series(terms)}
    end
  end

  test "moduli must agree, and be in range", %{ctx: ctx} do
    mixed = """
    func.func @f(%a: !mod.int<5>, %b: !mod.int<7>) {
      %sum = "mod.add"(%a, %b) : (!mod.int<5>, !mod.int<7>) -> !mod.int<5>
      return
    }
    """

    assert_diagnostics mixed, [{:error, 2, ~r/rhs.*!mod.int<7/}]

    assert_raise RuntimeError, ~r/modulus from 2/, fn ->
      MLIR.Type.get("!mod.int<0>", ctx: ctx)
    end
  end
end
