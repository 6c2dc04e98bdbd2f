defmodule Zirium.PresetsTest do
  use ExUnit.Case, async: true

  import Zirium.TextHelpers

  alias Zirium.{DialectRegistry, Document, ParsedFile}

  describe "stablehlo" do
    setup do
      {:ok,
       registry: presets(["stablehlo"]), source: File.read!("test/fixtures/stablehlo/forms.mlir")}
    end

    test "lowers to what StableHLO itself prints", %{registry: registry, source: source} do
      expected = File.read!("test/fixtures/stablehlo/forms.generic.mlir")
      assert mlir_opt_generic(expected) == {canonical(source, registry), 0}
    end

    test "prints every op back in custom form", %{registry: registry, source: source} do
      printed = round_trip(source, registry)
      refute printed =~ ~r/"(stablehlo|chlo)\./
      assert printed =~ "applies stablehlo.maximum across dimensions = [0]"
      assert printed =~ "stablehlo.slice %arg0 [1:3, 0:6:2] :"
    end

    test "has each op of Shardy, as jaxlib prints it", %{registry: registry} do
      source = File.read!("test/fixtures/stablehlo/sharding.mlir")
      expected = File.read!("test/fixtures/stablehlo/sharding.generic.mlir")
      assert mlir_opt_generic(expected) == {canonical(source, registry), 0}
      refute round_trip(source, registry) =~ ~s("sdy.)
    end

    test "has the newer fields of top_k and custom_call", %{registry: registry} do
      source = """
      func.func @f(%x: tensor<4xf32>) {
        %0:2 = chlo.top_k(%x, k = 2, is_stable = false) : tensor<4xf32> -> (tensor<2xf32>, tensor<2xi32>)
        stablehlo.custom_call @g(%x) {result_tilings = []} : (tensor<4xf32>) -> ()
        return
      }
      """

      assert canonical(source, registry) =~ "<{is_stable = false, k = 2 : i64}>"
      assert canonical(source, registry) =~ ~s(<{call_target_name = "g", result_tilings = []}>)
      assert round_trip(source, registry) =~ "k = 2, is_stable = false)"
    end

    test "reads hex booleans in both forms, and prints what every MLIR reads", context do
      values = for index <- 1..126, do: rem(index * index, 7) < 2
      rows = values |> Enum.chunk_every(7) |> Enum.chunk_every(9)
      list = inspect(rows, limit: :infinity)
      bytes = for value <- values, into: "", do: if(value, do: "01", else: "00")

      constant =
        &~s["stablehlo.constant"() <{value = dense<#{&1}> : #{&2}}> : () -> tensor<2x9x7xi1>]

      {packed, 0} = mlir_opt_generic(constant.(list, "tensor<2x9x7xi1>"))
      assert packed =~ ~s(dense<"0x)

      for source <- [
            packed,
            ~s(%0 = stablehlo.constant dense<"0x#{bytes}"> : tensor<2x9x7xi1>),
            "!mask = tensor<2x9x7xi1>\n" <> constant.(~s("0x#{bytes}"), "!mask")
          ] do
        assert canonical(source, context.registry) =~ "dense<#{list}>"
        assert round_trip(source, context.registry) =~ "stablehlo.constant dense<#{list}>"
      end

      ctx = Beaver.MLIR.Context.create(allow_unregistered: true)
      read = &Beaver.MLIR.Module.create(constant.(~s("0x#{&1}"), "tensor<2x9x7xi1>"), ctx: ctx)
      assert {:ok, module} = read.(bytes)
      assert mlir_opt_generic(to_string(module)) == {packed, 0}
      assert {:ok, splat} = read.("01")
      assert to_string(splat) =~ "dense<true>"

      assert {:error, [{_, _, "elements hex data size is invalid" <> _, _}]} =
               read.(bytes <> "00")
    end

    test "says what a vhlo file is, and how to get its text", %{registry: registry} do
      artifact = File.read!("test/fixtures/stablehlo/negate.vhlo.mlirbc")

      for {bytes, way} <- [
            {artifact, "--deserialize"},
            {<<4, 0, 0, 0>> <> artifact, "jax.export"}
          ] do
        assert {:error, [%{message: message}]} = ParsedFile.lower_strict(parse(bytes, registry))
        assert message =~ "`vhlo`" and message =~ way
        ctx = Beaver.MLIR.Context.create()
        assert {:error, [{:error, _, ^message, _}]} = Beaver.MLIR.Module.create(bytes, ctx: ctx)
      end
    end

    test "verifies a call inside an op with one region", %{registry: registry} do
      source = """
      func.func private @less(tensor<i8>, tensor<i8>) -> tensor<i1>
      func.func @f(%v: tensor<3xi8>) {
        %0 = "stablehlo.sort"(%v) <{order = #stablehlo<order ANY>}> ({
        ^bb0(%a: tensor<i8>, %b: tensor<i8>):
          %1 = func.call @less(%a, %b) : (tensor<i8>, tensor<i8>) -> tensor<i1>
          stablehlo.return %1 : tensor<i1>
        }) : (tensor<3xi8>) -> tensor<3xi8>
        %t = stablehlo.create_token : !stablehlo.token
        return
      }
      """

      document = lower(source, registry)
      assert Document.verify_semantics(document) == :ok
      again = ParsedFile.lower_strict!(parse(source, registry), ctx: document.ctx)
      assert Document.canonical_bytes(again) == Document.canonical_bytes(document)

      misspelt = lower(String.replace(source, "call @less", "call @more"), registry)
      assert {:error, [%{line: 5}]} = Document.verify_semantics(misspelt)
    end
  end

  test "every dialect of MLIR is a preset" do
    dialects = Beaver.MLIR.Context.dialects(Beaver.MLIR.Context.create())
    assert DialectRegistry.preset_names() -- dialects == ~w(baseline core empty stablehlo)

    assert "scf.forall.in_parallel" in DialectRegistry.operation_names(
             DialectRegistry.from_name!(:scf)
           )
  end

  test "upstream syntax is left to MLIR, with vendor ops inside it" do
    source = """
    #id = affine_map<(d0) -> (d0)>
    #few = affine_set<(d0) : (d0 >= 0, 3 - d0 >= 0)>
    func.func @f(%m: memref<4xf32>, %t: tensor<4xf32>, %s: tensor<f32>, %n: index, %i: i32) -> f32 {
      %c = arith.constant 1.0 : f32
      %sum = scf.for %k = %n to %n step %n iter_args(%acc = %c) -> (f32) {
        %next = VENDOR
        scf.yield %next : f32
      }
      scf.index_switch %n
      case 2 {
        scf.yield
      }
      default {
      }
      %g = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%t : tensor<4xf32>)
      outs(%t : tensor<4xf32>) {
      ^bb0(%in: f32, %out: f32):
        linalg.yield %in : f32
      } -> tensor<4xf32>
      %r = linalg.reduce { arith.addf } ins(%t : tensor<4xf32>) outs(%s : tensor<f32>)
      dimensions = [0]
      %b = linalg.reduce ins(%t : tensor<4xf32>) outs(%s : tensor<f32>) dimensions = [0]
        (%x: f32, %y: f32) {
          linalg.yield %x : f32
        }
      affine.for %j = 0 to 4 { affine.if #few(%j) { affine.store %c, %m[%j] : memref<4xf32> } }
      cf.switch %i : i32, [
        default: ^done(%c : f32),
        1: ^done(%sum : f32)
      ]
    ^done(%v: f32): return %v : f32
    }
    emitc.func @g() { emitc.call_opaque "h"() : () -> () return }
    """

    registry = presets(~w(affine arith cf emitc linalg scf))
    registry = DialectRegistry.extend_operation_shapes!(registry, %{"k.add" => :binary_operands})
    ours = String.replace(source, "VENDOR", "k.add %acc, %c : f32")
    theirs = String.replace(source, "VENDOR", ~s["k.add"(%acc, %c) : (f32, f32) -> f32])
    assert mlir_opt_generic(theirs) == {canonical(ours, registry), 0}
    assert round_trip(ours, registry) =~ ~r/scf.for .*\n.* = k.add /

    formatted = ParsedFile.formatted_bytes(parse(ours, registry))
    assert formatted != ours
    assert canonical(formatted, registry) == canonical(ours, registry)
  end
end
