# Parses a program in the `mod` dialect, lowers it, compiles it with LLVM and runs it.
Code.require_file("dialect.exs", __DIR__)
Code.require_file("lowering.exs", __DIR__)
Code.require_file("passes.exs", __DIR__)

alias Beaver.MLIR

path = Path.join(__DIR__, "series.mlir")
source = File.read!(path)
IO.puts("== Source\n\n#{source}")

ctx = MLIR.Context.create()
Beaver.Slang.load(ctx, Modular)
module = MLIR.Module.create!(source, ctx: ctx, file: Path.relative_to_cwd(path))

module |> Beaver.Composer.append({Modular.Compile, to: :arith}) |> Beaver.Composer.run!()
IO.puts("== Lowered\n\n#{module}")

engine = MLIR.ExecutionEngine.create!(module, lower: true)
{:ok, answer} = MLIR.ExecutionEngine.call(engine, "series", [1000])
IO.puts("== Answer\n\nseries(1000) = #{answer}")
