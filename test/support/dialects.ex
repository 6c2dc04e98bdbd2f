defmodule Zirium.Dialects do
  @moduledoc "Helpers for the tests of run-time dialects."

  import ExUnit.Assertions

  alias Beaver.MLIR

  @doc "A new context with these Slang modules loaded."
  def context(modules \\ [], options \\ []) do
    ctx = MLIR.Context.create()
    for module <- List.wrap(modules), do: Beaver.Slang.load(ctx, module, options)
    ctx
  end

  @doc "Puts `body` in a function, after one value of each type: `%i32`, `%f32` and so on."
  def function(body, results \\ "") do
    arguments = Enum.map_join(~w(i1 i8 i32 i64 f32 index), ", ", &"%#{&1}: #{&1}")
    "func.func @f(#{arguments}) -> (#{results}) {\n#{body}\n}"
  end

  def parse!(ctx, source), do: MLIR.Module.create!(source, ctx: ctx)

  @doc "The message of the first error in a source that must have one."
  def error(ctx, source) do
    assert {:error, [{:error, _, message, _} | _]} = MLIR.Module.create(source, ctx: ctx)
    message
  end

  @doc "Every op of this name, outermost first."
  def ops(ir, name), do: MLIR.Operation.descendants(ir, name)

  @doc "Runs a pipeline, and gives the IR as text with the messages of its diagnostics."
  def run(module, pipeline) do
    case module |> Beaver.Composer.append(pipeline) |> Beaver.Composer.run() do
      {:ok, module, diagnostics} -> {MLIR.to_string(module), messages(diagnostics)}
      {:error, diagnostics} -> {:error, messages(diagnostics)}
    end
  end

  def messages(diagnostics), do: Enum.map(diagnostics, &elem(&1, 2))

  @doc "Runs stock `mlir-opt` with a schema, and gives its output, its errors and its status."
  def stock(dir, schema, input, flags \\ []) do
    [schema, input, errors] =
      for {name, text} <- [{"schema.mlir", schema}, {"input.mlir", input}, {"errors", ""}] do
        tap(Path.join(dir, name), &File.write!(&1, text))
      end

    command = [Zirium.Runtime.Toolchain.tool!("mlir-opt"), "--irdl-file=#{schema}", input | flags]
    {output, status} = System.cmd("sh", ["-c", ~s("$@" 2>"$0"), errors | command])
    {output, File.read!(errors), status}
  end
end
