defmodule Bench.StableHLO do
  @moduledoc "The realistic workload: `examples/stablehlo` on a convolutional network from JAX."

  import Bench.Measure

  alias Beaver.MLIR
  alias StableHLO.Program

  @example Path.expand("../../examples/stablehlo", __DIR__)
  @repeats 3

  @spec measure() :: [Bench.Rows.row()]
  def measure do
    source = File.read!(Path.join(@example, "digits/model.mlir"))
    {[image], [expected]} = {buffers("input"), buffers("output")}
    program = Program.compile!(source)

    lowering =
      for _ <- 1..@repeats do
        module = Program.parse!(source, MLIR.Context.create())
        elem(timed(fn -> Program.lower!(module) end), 0)
      end

    compiling = for _ <- 1..@repeats, do: elem(timed(fn -> Program.compile!(source) end), 0)

    running =
      for _ <- 1..(10 * @repeats) do
        {seconds, [result]} = timed(fn -> Program.call!(program, [image]) end)
        StableHLO.Check.calls()["check.expect_almost_eq"].(result, expected)
        seconds
      end

    [xla_compiling, xla_running] =
      for task <- ~w(xla-compile xla-run),
          do: Bench.Baselines.python([task, Path.join(@example, "digits"), "#{@repeats}"])

    [
      {"StableHLO: the Elixir lowering, over all compiling", lowering, compiling, nil},
      {"StableHLO: compiling, over XLA", compiling, xla_compiling, nil},
      {"StableHLO: running, over XLA", running, xla_running, nil}
    ]
  end

  defp buffers(name) do
    text = File.read!(Path.join(@example, "digits/#{name}.txt"))
    [MLIR.Attribute.to_buffer(MLIR.Attribute.get(text, ctx: MLIR.Context.create()))]
  end
end
