defmodule Bench.Building do
  @moduledoc "Builds one long function with `>>>`. `baseline.cpp` does so with `OpBuilder`."

  use Beaver

  import Bench.Measure

  alias Beaver.MLIR.Dialect.{Arith, Func}

  @ops 100_000
  @repeats 3

  @spec measure() :: [Bench.Rows.row()]
  def measure do
    %{seconds: theirs, output: expected} = Bench.Baselines.cpp("build", "", @repeats)

    ours =
      for _ <- 1..@repeats do
        ctx = context()
        {seconds, module} = timed(fn -> ctx |> build() |> MLIR.verify!() end)
        String.trim(to_string(module)) == String.trim(expected) || raise "the wrong IR was built"
        MLIR.Context.destroy(ctx)
        seconds
      end

    [{"Building with >>>, over OpBuilder", ours, theirs, {:at_most, 4}}]
  end

  defp build(ctx) do
    mlir ctx: ctx do
      module do
        Func.func chain(function_type: Type.function([Type.i32()], [Type.i32()])) do
          region do
            block entry(x >>> Type.i32()) do
              last = Enum.reduce(1..@ops, x, fn _, value -> Arith.addi(value, x) >>> :infer end)
              Func.return(last) >>> []
            end
          end
        end
      end
    end
  end
end
