defmodule Beaver.MLIR.CAPITest do
  use ExUnit.Case, async: true

  alias Beaver.MLIR
  alias Beaver.MLIR.{Attribute, CAPI, OpOperand, Operation, StringRef}

  test "a dialect is loaded by name, and an unknown one is null" do
    ctx = MLIR.Context.create()
    refute MLIR.null?(CAPI.mlirContextGetOrLoadDialect(ctx, StringRef.create("scf")))
    assert MLIR.null?(CAPI.mlirContextGetOrLoadDialect(ctx, StringRef.create("absent")))
  end

  test "operands are read and attributes set, with the usual checks" do
    source = "%a = arith.constant 1 : i8\n%b = arith.addi %a, %a : i8"
    ctx = MLIR.Context.create()
    [constant, add] = source |> MLIR.Module.create!(ctx: ctx) |> Operation.descendants()

    assert MLIR.equal?(CAPI.mlirOperationGetOperand(add, 1), Operation.result(constant, 0))
    assert %OpOperand{index: 1} = CAPI.mlirOperationGetOpOperand(add, 1)
    assert_raise ArgumentError, fn -> CAPI.mlirOperationGetOperand(add, 2) end

    CAPI.mlirOperationSetAttributeByName(add, StringRef.create("seen"), Attribute.unit(ctx: ctx))
    assert Attribute.value(add[:seen]) == :unit
  end
end
