defmodule Beaver.PlainValuesTest do
  use ExUnit.Case, async: true
  use Beaver
  use Beaver.Pattern

  import Zirium.IRHelpers

  alias Beaver.MLIR.{Attribute, Operation, Type}
  alias Beaver.MLIR.Dialect.Arith
  alias Zirium.Dialects

  defmodule Dial do
    use Beaver.Slang, name: "dial"

    defenum band, [:am, :fm]
    deftype knob()

    defop tune(),
      attributes: [
        band: optional(band(), default: :fm),
        presets: optional(array_of(band())),
        kiloHertz: optional(typed(Type.i32())),
        gain: optional(float(Type.f32())),
        station: optional(string()),
        then: optional(base("#builtin.symbol_ref")),
        stereo: optional(boolean()),
        mute: optional(Attribute.unit()),
        other: optional(any())
      ]

    defop grab(), results: [base(knob()), base("!builtin.index")]
  end

  setup do: [ctx: Dialects.context(Dial)]

  defp attributes(ctx, op, given),
    do: Map.new(Operation.attributes(build(ctx, op, given)), fn {name, it} -> {name, "#{it}"} end)

  test "upstream's ops take them wherever the type is fixed", %{ctx: ctx} do
    for {op, given, name, text} <- [
          {"arith.cmpi", [predicate: :slt], "predicate", "2 : i64"},
          {"arith.cmpf", [predicate: false], "predicate", "0 : i64"},
          {"arith.addf", [fastmath: [:nnan, :ninf]], "fastmath", "#arith.fastmath<nnan,ninf>"},
          {"arith.addf", [fastmath: []], "fastmath", "#arith.fastmath<none>"},
          {"arith.addi", [overflow_flags: :nsw], "overflowFlags", "#arith.overflow<nsw>"},
          {"arith.addi", [overflow_flags: ~a{#arith.overflow<nuw>}], "overflowFlags",
           "#arith.overflow<nuw>"},
          {"memref.alloc", [alignment: 64], "alignment", "64 : i64"},
          {"memref.load", [nontemporal: true], "nontemporal", "true"},
          {"memref.global", [constant: true], "constant", "unit"},
          {"memref.global", [constant: false], "constant", nil},
          {"memref.alloc", [alignment: nil], "alignment", nil},
          {"func.call", [callee: "f"], "callee", "@f"},
          {"func.call", [callee: "@f"], "callee", "@f"},
          {"func.func", [sym_name: :f], "sym_name", ~s("f")},
          {"func.func", [sym_name: ~s("f")], "sym_name", ~s("f")},
          {"vector.transpose", [permutation: [1, 0]], "permutation", "array<i64: 1, 0>"},
          {"vector.transpose", [permutation: []], "permutation", "array<i64>"},
          {"tensor.collapse_shape", [reassociation: [[0, 1], [2]]], "reassociation",
           "[[0, 1], [2]]"},
          {"llvm.func", [linkage: :internal], "linkage", "#llvm.linkage<internal>"},
          {"gpu.thread_id", [dimension: :y], "dimension", "#gpu<dim y>"},
          {"scf.for", [unsigned_cmp: true], "unsignedCmp", "unit"}
        ] do
      assert {op, attributes(ctx, op, given)[name]} == {op, text}
    end
  end

  test "every case of every enum of upstream's makes an attribute", %{ctx: ctx} do
    kinds =
      for {dialect, ops} <- MLIR.ODS.Upstream.by_dialect(),
          op <- ops,
          %{kind: {:enum, enum}} <- MLIR.ODS.Upstream.get("#{dialect}.#{op}").attributes,
          uniq: true,
          do: enum

    assert length(kinds) > 100

    for enum <- kinds do
      made =
        for {name, _} <- enum.cases,
            do: Beaver.Deferred.create(MLIR.ODS.PlainValue.convert!(name, {:enum, enum}), ctx)

      assert {enum.name, length(Enum.uniq(made))} ==
               {enum.name, length(Enum.uniq_by(enum.cases, &elem(&1, 1)))}
    end
  end

  test "a Slang op takes them, and its accessors give them back", %{ctx: ctx} do
    given = [
      presets: [:am],
      kilo_hertz: 540,
      gain: 2,
      station: "one",
      then: :next,
      stereo: false,
      mute: true
    ]

    assert attributes(ctx, "dial.tune", given) == %{
             "band" => "#dial.band<fm>",
             "presets" => "[#dial.band<am>]",
             "kiloHertz" => "540 : i32",
             "gain" => "2.000000e+00 : f32",
             "station" => ~s("one"),
             "then" => "@next",
             "stereo" => "false",
             "mute" => "unit"
           }

    op = build(ctx, "dial.tune", given)
    assert {Dial.tune_band(op), Dial.tune_gain(op), Dial.tune_stereo(op)} == {:fm, 2.0, false}
    assert Dial.tune_kiloHertz(op) == Attribute.integer(Type.i32(ctx: ctx), 540)
  end

  test "a value that does not fit is refused, with what would", %{ctx: ctx} do
    for {op, given, cause} <- [
          {"arith.cmpi", [predicate: :lt],
           "predicate of arith.cmpi: expected one of :eq, :ne, :slt"},
          {"memref.alloc", [alignment: :big], "expected an integer, got: :big"},
          {"arith.constant", [value: 1], "since nothing fixes its type"},
          {"arith.addi", [speed: 3], "does not declare speed"},
          {"dial.tune", [band: [:am]], "expected one of :am, :fm"},
          {"dial.tune", [kilo_hertz: 2 ** 40], "does not fit in i32"},
          {"dial.tune", [other: true], "since nothing fixes its type"}
        ] do
      error = assert_raise ArgumentError, fn -> build(ctx, op, given) end
      assert error.message =~ cause
    end
  end

  test "a type that has one instance is inferred", %{ctx: ctx} do
    assert to_string(build(ctx, "dial.grab", [], :infer)) =~ "-> (!dial.knob, index)"
  end

  defpat flip() do
    {a, b} = {value(), value()}
    {op, _} = Arith.cmpi(a, b, predicate: :sgt) >>> {:op, Type.i1()}

    rewrite op do
      replace(op, with: Arith.cmpi(b, a, predicate: :slt) >>> Type.i1())
    end
  end

  test "a declarative pattern takes them", %{ctx: ctx} do
    body = "%b = arith.addi %i8, %i8 : i8\n%c = arith.cmpi sgt, %i8, %b : i8\nreturn %c : i1"
    module = MLIR.apply!(parse(ctx, Dialects.function(body, "i1")), [flip()])
    assert to_string(module) =~ "arith.cmpi slt, %0, %arg1"
  end

  test "a dense resource is read as dense elements are", %{ctx: ctx} do
    module =
      parse(ctx, """
      %0 = arith.constant dense_resource<pair> : tensor<1x2xi16>
      %1 = arith.constant dense_resource<pair> : tensor<3xi16>
      %2 = arith.constant dense_resource<lost> : tensor<2xi16>
      {-# dialect_resources: { builtin: { pair: "0x020000000500FFFF" } } #-}
      """)

    [whole, short, lost] = Enum.map(Operation.descendants(module), & &1[:value])
    assert Attribute.value(whole) == [[5, -1]]
    assert Attribute.to_buffer(whole) == MLIR.Buffer.new([[5, -1]], :i16)
    assert_raise ArgumentError, ~r/needs 6 bytes, but has 4/, fn -> Attribute.value(short) end
    assert_raise ArgumentError, ~r/is not in its file/, fn -> Attribute.to_buffer(lost) end
  end
end
