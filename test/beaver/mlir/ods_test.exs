defmodule Beaver.MLIR.ODSTest do
  use ExUnit.Case, async: true

  alias Beaver.MLIR.{Dialect, ODS}

  describe "named operands" do
    test "take their declared order" do
      assert ODS.arrange_operands("arith.subi", rhs: :b, lhs: :a) == {[:a, :b], nil}
    end

    test "give segment sizes, under either spelling" do
      named = [false_dest_operands: [:x, :y], condition: :c, trueDestOperands: :z]
      assert ODS.arrange_operands("cf.cond_br", named) == {[:c, :z, :x, :y], [1, 1, 2]}
      assert ODS.arrange_operands("bufferization.alloc_tensor", copy: :t) == {[:t], [0, 1, 0]}
    end

    test "are refused by name" do
      for {op, named, message} <- [
            {"arith.addi", [left: :a], "no operand left; it has: lhs, rhs"},
            {"arith.addi", [lhs: :a], "rhs of arith.addi takes one value, got 0"},
            {"bufferization.alloc_tensor", [copy: [:a, :b]], "at most one value, got 2"}
          ] do
        error = assert_raise ArgumentError, fn -> ODS.arrange_operands(op, named) end
        assert error.message =~ message
      end
    end
  end

  test "segment sizes are inferred only where one reading is possible" do
    assert ODS.infer_segment_sizes("cf.cond_br", 1) == [1, 0, 0]
    assert ODS.infer_segment_sizes("arith.addi", 2) == nil

    assert_raise ArgumentError, ~r/by name: condition/, fn ->
      ODS.infer_segment_sizes("cf.cond_br", 2)
    end
  end

  test "dialect modules name their ops" do
    assert Dialect.Arith.addi() == "arith.addi"
    assert Dialect.LLVM.mlir_constant() == "llvm.mlir.constant"
    assert Dialect.SCF.for() == "scf.for"
    assert Dialect.SPIRV.f_mul() == "spirv.FMul"
    assert Dialect.PDLInterp.erase() == "pdl_interp.erase"
    assert Dialect.Builtin.module() == "builtin.module"
  end

  test "every dialect with ops that mlir-opt ships has a module" do
    {"Available Dialects: " <> list, 0} =
      System.cmd(Zirium.Runtime.Toolchain.tool!("mlir-opt"), ["--show-dialects"])

    modules =
      for module <- Application.spec(:zirium, :modules),
          ["Beaver", "MLIR", "Dialect", name] <- [String.split(inspect(module), ".")],
          do: String.downcase(name)

    for dialect <- String.split(list, [",", "\n"], trim: true),
        dialect != "dlti" and not String.starts_with?(dialect, "test") do
      assert String.replace(dialect, "_", "") in modules
    end
  end

  test "any other dialect lists its ops" do
    defmodule Vendor do
      use Dialect, dialect: "vendor", ops: ["dma.start"]
    end

    assert Vendor.dma_start() == "vendor.dma.start"
    assert Vendor.dma_start(%Beaver.SSA{evaluator: & &1.op}) == "vendor.dma.start"
  end
end
