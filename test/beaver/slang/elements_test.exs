defmodule Beaver.Slang.ElementsTest do
  # Enums, plain and optional parameters, and the formats of types and attributes.
  use ExUnit.Case, async: true

  import Zirium.Dialects

  alias Beaver.{Deferred, MLIR, Slang}
  alias Beaver.MLIR.{Attribute, Type}

  defmodule Cloth do
    use Beaver.Slang, name: "cloth"

    defenum weave, [:plain, :twill, satin: 7]
    defenum care, [:wash, :iron, both: 3, dry: 8], bits: true

    deftype bolt(width = integer(Type.i32())), format: "`<` $width `>`", traits: [:memref_element]
    deftype grid(cell = any(), count = integer()), format: "`<` $cell `x` $count `>`"
    deftype sizes(all = list_of(integer(Type.i16()))), format: "`<` `[` $all `]` `>`"
    deftype patch(weave = weave(), note = optional(string())), format: "`<` params `>`"
    deftype seam(length = optional(integer(), default: 4)), format: "(`<` $length^ `>`)?"
    deftype pair(name = string(), type = any()), format: "`<` $name `:` $type `>`"
    deftype spool(turns = integer(Type.i8()), tag = optional(any()))
    deftype thread(), name: "Fine.silk-thread"
    deftype worded(count = any()), format: "`of` $count `yards`"

    defattr label(
              care = care(),
              weight = optional(float(Type.f32())),
              weave = optional(weave(), default: :twill),
              dyed = optional(boolean())
            ),
            format: "`<` struct(params) `>`"

    deftype named(size = integer()), format: "`<` $size `>`", alias: &name_large/1
    defattr motif(name = string()), alias: "motif"

    defop cut(from = bolt(90)), results: [base(thread())]
    defop fold_up(from = patch(:satin, _))

    defp name_large(type), do: if(named_size(type) > 9, do: "large")
  end

  setup do: [ctx: context(Cloth)]

  defp read("!" <> _ = text, ctx), do: Type.get(text, ctx: ctx)
  defp read(text, ctx), do: Attribute.get(text, ctx: ctx)

  defp spellings do
    [
      {Cloth.weave(:satin), "#cloth.weave<satin>", ["#cloth.weave<7>"]},
      {Cloth.care([]), "#cloth.care<none>", []},
      {Cloth.care([:dry, :wash]), "#cloth.care<wash|dry>", ["#cloth.care<dry | wash>"]},
      {Cloth.care([:wash, :iron, :dry]), "#cloth.care<both|dry>", []},
      {Cloth.bolt(90), "!cloth.bolt<90>", ["!cloth.bolt<90 : i32>", "!cloth<bolt<90>>"]},
      {Cloth.grid(Type.f32(), 12), "!cloth.grid<f32 x 12>", ["!cloth.grid<f32 x12>"]},
      {Cloth.grid(Cloth.bolt(1), -2), "!cloth.grid<!cloth.bolt<1> x -2>", []},
      {Cloth.sizes([1, 2]), "!cloth.sizes<[1, 2]>", ["!cloth.sizes<[1 : i16, 2]>"]},
      {Cloth.sizes([]), "!cloth.sizes<[]>", []},
      {Cloth.patch(:twill), "!cloth.patch<twill>", ["!cloth.patch<#cloth.weave<twill>>"]},
      {Cloth.patch(:plain, "a>b"), ~s(!cloth.patch<plain, "a>b">), []},
      {Cloth.seam(), "!cloth.seam", ["!cloth.seam<4>"]},
      {Cloth.seam(5), "!cloth.seam<5>", []},
      {Cloth.pair("x", Type.i8()), ~s(!cloth.pair<"x" : i8>), []},
      {Cloth.spool(3), "!cloth.spool<3 : i8>", ["!cloth.spool<3>", "!cloth.spool<3, unit>"]},
      {Cloth.spool(3, 4), "!cloth.spool<3 : i8, 4 : i64>", []},
      {Cloth.thread(), "!cloth<Fine.silk-thread>", ["!cloth.Fine.silk-thread"]},
      {Cloth.worded(3), "!cloth<worded of 3 yards>", []},
      {Cloth.label(:dry), "#cloth.label<care = dry>",
       ["#cloth.label<weave = twill, care = dry>"]},
      {Cloth.label([:wash, :dry], 2, :plain, false),
       "#cloth.label<care = wash|dry, weight = 2.000000e+00, weave = plain, dyed = false>", []}
    ]
  end

  test "each prints by its format, and reads from that and from the longer forms", %{ctx: ctx} do
    for {element, printed, others} <- spellings() do
      made = Deferred.create(element, ctx)
      assert to_string(made) == printed
      for text <- [printed | others], do: assert({text, read(text, ctx)} == {text, made})
    end
  end

  test "an IRDL export carries all of it, and stock tools load that" do
    text = to_string(Cloth.__slang_dialect__(MLIR.Context.create()))
    ctx = context()
    assert MLIR.IRDL.load(ctx, text) == {:ok, ["cloth"]}
    for {_, printed, _} <- spellings(), do: assert(to_string(read(printed, ctx)) == printed)
    assert Type.get("memref<2x!cloth.bolt<1>>", ctx: ctx)
    assert Slang.fetch!(read("!cloth.patch<satin>", ctx), :weave) == :satin
  end

  test "they pass through bytecode", %{ctx: ctx} do
    entries =
      for {{_, text, _}, index} <- Enum.with_index(spellings()), do: "t.k#{index} = #{text}"

    module = parse!(ctx, "module attributes {#{Enum.join(entries, ", ")}} {}")
    again = MLIR.Bytecode.read!(MLIR.Bytecode.write!(module), ctx: context(Cloth))
    assert to_string(again) == to_string(module)
  end

  test "accessors give plain values", %{ctx: ctx} do
    label = read("#cloth.label<care = both, weight = 0.5>", ctx)
    assert Cloth.label_care(label) == [:wash, :iron, :both]
    assert {Cloth.label_weight(label), Cloth.label_weave(label)} == {0.5, :twill}
    assert Cloth.label_dyed(label) == nil
    assert Cloth.sizes_all(read("!cloth.sizes<[4, 5]>", ctx)) == [4, 5]
    assert Cloth.weave_value(read("#cloth.weave<plain>", ctx)) == :plain
    assert Attribute.value(read("[#cloth.weave<satin>, #cloth.care<none>]", ctx)) == [:satin, []]
  end

  test "plain values and cases in a constraint are of the parameter's type", %{ctx: ctx} do
    use_of = &~s|func.func @f(%x: #{&2}) { "cloth.#{&1}"(%x) : (#{&2}) -> (#{&3}) return }|
    assert parse!(ctx, use_of.("cut", "!cloth.bolt<90>", "!cloth.Fine.silk-thread"))
    assert error(ctx, use_of.("cut", "!cloth.bolt<91>", "!cloth.Fine.silk-thread")) =~ "expected"
    assert parse!(ctx, use_of.("fold_up", ~s(!cloth.patch<satin, "x">), ""))
    assert error(ctx, use_of.("fold_up", "!cloth.patch<twill>", "")) =~ "operand #0"
  end

  test "bad text is refused with its cause", %{ctx: ctx} do
    for {text, cause} <- [
          {"#cloth.weave<tweed>", "expected one of 'plain', 'twill', 'satin', found 'tweed'"},
          {"#cloth.weave<plain|twill>", "expected `>`, found `|`"},
          {"#cloth.weave<2>", "has no case '2 : i64'"},
          {"#cloth.care<4>", "has no case"},
          {"!cloth.bolt", "expected `<`"},
          {"!cloth.bolt<1 : i8>", "parameter #0 ('width')"},
          {"!cloth.bolt<99999999999>", "out of range"},
          {"!cloth.grid<f32, 2>", "expected `x`, found `,`"},
          {"#cloth.label<weight = 1.0>", "'care' is missing"},
          {"#cloth.label<care = dry, care = dry>", "expected one of 'weight', 'weave', 'dyed'"},
          {"!cloth.spool", "expects 2 parameter(s)"},
          {"!cloth<seam<1> more>", "unexpected text after 'seam'"},
          {"!cloth.blot<1>", ~s(Did you mean "bolt")},
          {"!cloth<>", "unknown type"}
        ] do
      assert error(ctx, "module attributes {t.k = #{text}} {}") =~ cause
    end
  end

  test "a bad value from Elixir is refused with its cause", %{ctx: ctx} do
    for {element, cause} <- [
          {Cloth.weave(:tweed), "expected one of :plain, :twill, :satin, got: :tweed"},
          {Cloth.bolt("wide"), "width of !cloth.bolt: expected an integer"},
          {Cloth.bolt(2 ** 40), "does not fit in i32"},
          {Cloth.bolt(nil), "it is required"}
        ] do
      error = assert_raise ArgumentError, fn -> Deferred.create(element, ctx) end
      assert error.message =~ cause
    end
  end

  test "only a type with the trait goes in a memref", %{ctx: ctx} do
    assert Type.memref!([2], Cloth.bolt(1), ctx: ctx) ==
             Type.get("memref<2x!cloth.bolt<1>>", ctx: ctx)

    assert error(ctx, "func.func private @f(memref<2x!cloth.seam>)") =~ "invalid memref element"
  end

  test "aliases are printed, and read back", %{ctx: ctx} do
    types = "!cloth.named<1>, !cloth.named<10>, !cloth.grid<!cloth.named<11> x 2>"

    text =
      to_string(
        parse!(ctx, ~s|func.func private @f(#{types}) attributes {a = #cloth.motif<"x">}|)
      )

    assert text == """
           !large = !cloth.named<10>
           !large1 = !cloth.named<11>
           #motif = #cloth.motif<"x">
           module {
             func.func private @f(!cloth.named<1>, !large, !cloth.grid<!large1 x 2>) attributes {a = #motif}
           }
           """

    assert to_string(parse!(ctx, text)) == text
  end

  test "the reference page and the diagram have the cases and the formats" do
    page = Slang.to_markdown(Cloth)
    assert page =~ "Any union of: `none` (0), `wash` (1), `iron` (2), `both` (3), `dry` (8)."
    assert page =~ "| Parameter | `note` | optional: any `#builtin.string`, as a plain value |"
    assert page =~ "Format: `` `<` $cell `x` $count `>` ``."
    assert Zirium.Diagram.to_mermaid(Cloth) =~ "case satin = 7"
  end

  test "a format that cannot be read back does not compile" do
    for {declaration, cause} <- [
          {"t(a = any(), b = any()), format: \"`<` $a `>`\"", "the parameter `$b` is missing"},
          {"t(a = any()), format: \"`<` $a\"", "a `>` is missing"},
          {"t(a = any(), b = any()), format: \"`<` $a `:` $b `>`\"", "the `:` after `$a`"},
          {"t(a = optional(integer()), b = integer()), format: \"`<` $a $b `>`\"",
           "would be read as that part"},
          {"t(a = any()), format: \"(`<` $a^ `>`)?\"", "is required"}
        ] do
      module = "Faulty#{System.unique_integer([:positive])}"

      source =
        ~s(defmodule #{module} do\nuse Beaver.Slang, name: "f"\ndeftype #{declaration}\nend)

      error = assert_raise ArgumentError, fn -> Code.compile_string(source) end
      assert error.message =~ "nofile:3: invalid format for !f.t" and error.message =~ cause
    end
  end
end
