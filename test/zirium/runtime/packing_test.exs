defmodule Zirium.Runtime.PackingTest do
  use ExUnit.Case, async: true

  import Zirium.{IRHelpers, LoweringHelpers}

  alias Beaver.MLIR
  alias Beaver.MLIR.{HandleError, Operation, Type}
  alias Zirium.Runtime.Native

  setup do
    ctx = MLIR.Context.create(allow_unregistered: true)
    [op | _] = Operation.descendants(parse(ctx, doubling()), "t.double")
    [ctx: ctx, op: op]
  end

  test "an error holds the very handle that was given", %{ctx: ctx, op: op} do
    for wrong <- [Type.i32(ctx: ctx), Operation.op_operand(op, 0), %{id: 1, ref: ctx.ref}] do
      error = assert_raise HandleError, fn -> Operation.set_operands(op, [wrong]) end
      assert error.handle == wrong
      error = assert_raise HandleError, fn -> Operation.name(wrong) end
      assert error.handle == wrong
    end
  end

  test "a message shows handles as structs", %{op: op} do
    value = Operation.operand(op, 0)

    assert_raise ArgumentError, ~r/expected a list, got: #Beaver.MLIR.Value</, fn ->
      Native.op_set_operands(op, value)
    end
  end

  test "a term that a native only holds comes back as it was", %{op: op} do
    term = {op, [op | :improper], %{op => {:zirium_handle, 1, 2, 3}}}
    assert term |> Native.cell_create() |> Native.cell_read() |> elem(1) == term
  end
end
