defmodule Beaver.MLIR.AlignedResourcesTest do
  use ExUnit.Case, async: true

  alias Beaver.MLIR

  # Several sizes, since a buffer may be well aligned by chance.
  for alignment <- [32, 64, 4096, 65_536] do
    test "bytecode with a resource aligned to #{alignment} reads back" do
      for {words, checksum} <- [{1, true}, {30, true}, {500, true}, {70_000, true}, {30, false}] do
        blob = <<unquote(alignment)::little-32>> <> :binary.copy(<<1, 2, 3, 4>>, words)

        source = """
        %0 = arith.constant dense_resource<blob> : tensor<#{words}xi32>
        {-# dialect_resources: {builtin: {blob: "0x#{Base.encode16(blob)}"}} #-}
        """

        module = MLIR.Module.create!(source, ctx: MLIR.Context.create())
        bytecode = MLIR.Bytecode.write!(module, checksum: checksum)
        assert {:ok, copy} = MLIR.Bytecode.read(bytecode, ctx: MLIR.Context.create())
        assert to_string(copy) == to_string(module)
      end
    end
  end
end
