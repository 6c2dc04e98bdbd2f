defmodule Zirium.Safety.InputsTest do
  use ExUnit.Case, async: true

  import Zirium.IRHelpers

  alias Beaver.MLIR
  alias Zirium.ChildVM
  alias Zirium.Safety.Inputs

  @moduletag timeout: 600_000

  test "each IRDL hazard fares the same as text, as bytecode and through the builders" do
    hazards = ChildVM.call(Inputs, :hazards)
    assert %{text: [:ok, :refused], script: [:ok]} = hazards["segments_overflow"]
    assert %{text: [:refused], script: [:refused]} = hazards["empty_type_name"]

    for {name, routes} <- hazards do
      assert {name, routes.bytecode, routes.builders} == {name, routes.text, routes.text}
      assert Enum.all?(routes.text ++ routes.script, &(&1 in [:ok, :refused])), name
    end
  end

  test "truncated bytecode is refused, whoever wrote it" do
    for producer <- [:zirium, :foreign] do
      # No bytes at all are an empty module.
      assert [ok: 1, refused: _] =
               Enum.sort(ChildVM.call(Inputs, :truncated_bytecode, [producer]))
    end
  end

  test "our own bytecode is refused if it is damaged" do
    assert ChildVM.call(Inputs, :damaged_bytecode, [:zirium, 1, 3000]) == %{refused: 3000}
  end

  test "another tool's bytecode is read or refused if it is damaged" do
    count = String.to_integer(System.get_env("ZIRIUM_DAMAGED", "200"))
    tally = ChildVM.call(Inputs, :damaged_bytecode, [:foreign, 1, count], seconds: 300 + count)
    assert [ok: _, refused: _] = Enum.sort(tally)
  end

  test "another tool's bytecode gives the IR and the locations that ours does" do
    source = """
    #{Zirium.Safety.Arguments.program()}
    "mill.data"() <{level = 2}> {blob = dense_resource<bits> : tensor<1xi32>, nan = 0x7FC00001 : f32} : () -> ()
    {-# dialect_resources: {builtin: {bits: "0x0400000007000000"}} #-}
    """

    read = &MLIR.Module.create!(&1, ctx: MLIR.Context.create(allow_unregistered: true))

    [ours, theirs] =
      for it <- [true, false], do: MLIR.Bytecode.write!(read.(source), checksum: it)

    refute theirs =~ "Zirium"
    assert MLIR.to_string(read.(theirs), debug_info: true) =~ "0x0400000007000000"

    assert MLIR.to_string(read.(theirs), debug_info: true) ==
             MLIR.to_string(read.(ours), debug_info: true)
  end

  test "another tool's bytecode may have a plugin's ops" do
    ctx = MLIR.Context.create()
    {:ok, _} = MLIR.Plugin.load_dialect(ctx, Zirium.TestPlugins.gauge())
    module = parse(ctx, ~s|%0 = arith.constant 1 : i32 %1 = "gauge.probe"(%0) : (i32) -> i32|)
    copy = MLIR.Bytecode.read!(MLIR.Bytecode.write!(module, checksum: false), ctx: ctx)
    assert to_string(copy) == to_string(module)
  end

  test "bytecode keeps its checksum in a form that later releases read" do
    ctx = MLIR.Context.create()
    bytes = MLIR.Bytecode.write!(parse(ctx, ""))
    assert <<head::binary-5, "Zirium crc32:", digits::binary-8, rest::binary>> = bytes
    assert String.to_integer(digits, 16) == :erlang.crc32([head, "Zirium crc32:00000000", rest])

    assert_raise ArgumentError, ~r/damaged or cut short/, fn ->
      MLIR.Bytecode.read!(bytes <> "x", ctx: ctx)
    end
  end

  test "upstream ops with the wrong parts can be inferred, verified and printed" do
    dialects = ~w(arith cf func index linalg math memref scf shape tensor vector)
    assert [ok: _] = Enum.sort(ChildVM.call(Inputs, :upstream_ops, [dialects]))
  end
end
