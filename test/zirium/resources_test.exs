defmodule Zirium.ResourcesTest do
  use ExUnit.Case, async: true

  import Zirium.TextHelpers

  alias Beaver.MLIR
  alias Zirium.{Document, ParsedFile}

  @source """
  // The weights.
  func.func @weights() -> tensor<2xi32> {
    %first = arith.constant   dense_resource<pair> : tensor<2xi32>
    %second = arith.constant   dense_resource<pair_1> : tensor<2xi32>
    "u.note"() : () -> ()
    %sum = arith.addi   %first, %second : tensor<2xi32>
    return %sum : tensor<2xi32>
  }

  {-#
    dialect_resources: {
      builtin: { pair: "0x040000000700000009000000", pair_1: "0x040000000a0000000b000000" }
    },
    external_resources: {
      bakery: { recipe: "rye", rested: true, starter: "0x0800000001020304" }
    }
  #-}
  """

  defp create(source),
    do: MLIR.Module.create(source, ctx: MLIR.Context.create(allow_unregistered: true))

  defp generic(module), do: String.trim_trailing(MLIR.to_string(module, generic: true)) <> "\n"

  test "every output keeps external resources, as mlir-opt does" do
    {expected, 0} = mlir_opt_generic(@source)
    assert expected =~ ~s(starter: "0x0800000001020304")
    {:ok, module} = create(@source)
    module |> Beaver.Composer.append("strip-debuginfo") |> Beaver.Composer.run!()
    assert generic(module) == expected

    for checksum <- [true, false] do
      bytecode = MLIR.Bytecode.write!(module, checksum: checksum)
      assert mlir_opt_generic(bytecode) == {expected, 0}
      {:ok, copy} = create(bytecode)
      assert generic(copy) == expected
    end

    # The core leaves `arith` generic.
    for {source, preset} <- [{@source, "arith"}, {expected, "core"}] do
      document = lower(source, presets([preset]))
      assert Document.canonical_bytes(document) == expected
      assert Document.custom_bytes(document) =~ "func.func @weights"
      assert mlir_opt_generic(Document.custom_bytes(document)) == {expected, 0}
    end
  end

  test "external resources stay with their own module" do
    {:ok, module} = create(@source)
    other = MLIR.Module.create!("module {}", ctx: MLIR.context(module))
    refute MLIR.to_string(other) =~ "bakery"
    assert MLIR.to_string(module) =~ "bakery"
  end

  test "preserving keeps the source's resources and their names, also in a shared context" do
    file = parse(@source, presets(["arith"]))
    first = ParsedFile.lower_strict!(file)

    for document <- [first, ParsedFile.lower_strict!(file, ctx: first.ctx)] do
      assert Document.preserving_bytes(document) == @source
      [op, _] = Document.query!(document, ~s[filter(op("arith.constant"))])
      MLIR.Operation.set_attribute(op, "u.mark", MLIR.Attribute.unit(ctx: document.ctx))

      assert Document.preserving_bytes(document) ==
               String.replace(
                 @source,
                 "   dense_resource<pair>",
                 " {u.mark} dense_resource<pair>"
               )
    end
  end

  test "preserving adds a resource that the source lacks" do
    document = lower(@source, presets(["arith"]))

    other = """
    %0 = arith.constant dense_resource<more> : tensor<2xi32>
    {-# dialect_resources: { builtin: { more: "0x040000000100000002000000" } } #-}
    """

    other = other |> parse(presets(["arith"])) |> ParsedFile.lower_strict!(ctx: document.ctx)
    [donor] = Document.query!(other, "subtree")
    [op, _] = Document.query!(document, ~s[filter(op("arith.constant"))])
    MLIR.Operation.set_attribute(op, "value", MLIR.Operation.attributes(donor)["value"])

    printed = Document.preserving_bytes(document)
    assert printed =~ "%second = arith.constant   dense"
    assert mlir_opt_generic(printed) == {Document.canonical_bytes(document), 0}
  end

  test "a bad resource is a diagnostic, and the context stays usable" do
    ctx = MLIR.Context.create()

    for section <- ["dialect_resources: { builtin", "external_resources: { tool"],
        blob <- ~w(0x0000000001000000 0x0300000001000000 0x0000008001000000 0x01 0x0400000g) do
      source = ~s(module {}\n{-# #{section}: { blob: "#{blob}" } } #-})
      assert {:error, [{:error, location, message, _} | _]} = MLIR.Module.create(source, ctx: ctx)
      assert message =~ "blob"
      assert {_, 2, _} = MLIR.Location.position(location)
      assert {:error, [%{line: 2}]} = ParsedFile.lower_strict(parse(source, presets(["core"])))
    end

    # This is how MLIR prints an empty blob.
    empty = ~s({-# dialect_resources: { builtin: { blob: "0x00000000" } } #-})
    assert {:ok, _} = MLIR.Module.create(empty, ctx: ctx)
  end
end
