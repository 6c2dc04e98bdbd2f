Code.require_file("../../examples/twin/dialect.exs", __DIR__)

defmodule Examples.TwinTest do
  use ExUnit.Case, async: true

  import Zirium.IRHelpers

  alias Beaver.Composer
  alias Zirium.{Dialects, RandomProgram, Twins}

  @moduletag timeout: :infinity

  @seeds 1..25

  for {pipeline, mirrored} <- [
        {"inline{default-pipeline=}", Twins.all()},
        {"inline{default-pipeline=}", ~w(scf. memref. tensor. cf.)},
        {"inline{default-pipeline=}", ~w(func.)},
        {"sccp", Twins.all()},
        {"mem2reg", Twins.all()},
        {"loop-invariant-code-motion", Twins.all()},
        {"control-flow-sink", Twins.all()},
        {"int-range-optimizations", Twins.all()},
        {"cse,symbol-dce", Twins.all()},
        {"inline{default-pipeline=},mem2reg,sccp,cse", Twins.all()},
        {"one-shot-bufferize{bufferize-function-boundaries}", ~w(tensor.)}
      ] do
    test "#{pipeline} does to the twins of #{Enum.join(mirrored, " ")} what mlir-opt does" do
      {pipeline, mirrored} = {unquote(pipeline), unquote(mirrored)}
      ctx = Dialects.context(Twin)

      changed =
        Enum.count(seeds(pipeline), fn seed ->
          source = seed |> RandomProgram.generate() |> settle(pipeline)
          expected = mlir_opt(source, ["--pass-pipeline=builtin.module(#{pipeline})"])
          twin = parse(ctx, Twins.mirror(source, mirrored, ctx))
          assert {:ok, _, []} = twin |> Composer.append(pipeline) |> Composer.run()
          assert {seed, Twins.restore(twin)} == {seed, expected}
          expected != to_string(parse(ctx, source))
        end)

      assert changed > Range.size(@seeds) / 4
    end
  end

  # This pass keeps facts by the addresses of erased block arguments, and on that one program
  # `mlir-opt` itself gives other IR from run to run.
  defp seeds("int-range" <> _), do: Enum.to_list(@seeds) -- [14]
  defp seeds(_pipeline), do: @seeds

  # Bufferization makes the globals of several functions in no fixed order.
  defp settle(source, "one-shot" <> _),
    do: String.replace(source, "dense<7>", "dense<[1, 2, 3, 4]>")

  defp settle(source, _pipeline), do: source

  test "the programs use every op of the dialect" do
    ctx = Dialects.context(Twin)
    mirror = &parse(ctx, Twins.mirror(RandomProgram.generate(&1), Twins.all(), ctx))
    used = Enum.flat_map(@seeds, &names(mirror.(&1)))
    declared = Beaver.MLIR.Dialect.Registry.ops("twin", ctx: ctx)
    assert length(declared) == 16
    assert Enum.map(declared, &"twin.#{&1}") -- used == []
  end
end
