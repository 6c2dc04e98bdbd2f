defmodule Zirium.ShapesTest do
  use ExUnit.Case, async: true

  import Zirium.TextHelpers

  alias Zirium.{DialectRegistry, Document, ParsedFile}

  @values """
  %a = "k.a"() : () -> i32
  %p:2 = "k.p"() : () -> (i32, f32)
  """

  setup_all do
    registry =
      shapes(%{
        "k.fn" => :func_like,
        "k.call" => :call_like,
        "k.one" => :unary_operand,
        "k.many" => :variadic_operands,
        "k.out" => :optional_typed_operands,
        "k.first" => :attr_first_optional_typed_operands,
        "k.lit" => :literal_attribute,
        "k.mix" => :operand_clauses,
        "k.loop" => :region_clauses
      })

    {:ok, registry: registry}
  end

  defp errors(source, registry) do
    {:error, found} = ParsedFile.lower_strict(parse(@values <> source, registry))
    Enum.map(found, &to_string/1)
  end

  test "clause text is kept and printed back", %{registry: registry} do
    clauses = [
      "LT, %0, %0",
      "GT, %0, %0",
      "@f(%0)",
      "%0 [0:2]",
      "%0 [0:3]",
      "%0, dims = [1] x [0]",
      "%0, dims = [1] x [1]",
      "%0, mode = fast",
      ~s(%0, mode = "fast"),
      "%0, as = [HIGH, LOW]",
      "%0, by = {%0, -1}",
      "%0 like tensor<2xi8>",
      "%0, n = 1 : i8, m = 2"
    ]

    forms =
      for text <- clauses do
        source = ~s[%0 = "k.a"() : () -> i32\n%1 = k.mix #{text} : i32\n]
        printed = round_trip(source, registry)
        if not (text =~ "i8, m"), do: assert(printed =~ "%1 = k.mix #{text} : i32")
        canonical(source, registry)
      end

    assert forms == Enum.uniq(forms)
    assert Enum.at(forms, 7) =~ ~s(mode = "fast")
    assert List.last(forms) =~ "{m = 2 : i64, n = 1 : i8}"
  end

  test "header bindings get the types of their values, or those written", %{registry: registry} do
    source = """
    #{@values}
    %r = k.loop (%x = %a, %y = %p#1) ins(%a : i32) : (i32, f32, i32) -> i32 {
      k.out %x, %y : i32, f32
    } after (%z: i64) {
      k.out %z : i64
    }
    """

    generic = canonical(source, registry)
    assert generic =~ ~s["k.loop"(%0, %1#1, %0)]
    assert generic =~ ~r/\^bb0\(%arg\d: i32, %arg\d: f32\):/
    assert generic =~ ~r/\^bb0\(%arg\d: i64\):/
    printed = round_trip(source, registry)
    assert printed =~ "k.loop (%arg0 = %0, %arg1 = %1#1) ins(%0 : i32) : (i32, f32, i32) -> i32 {"
    assert printed =~ "} after (%arg0: i64) {"
  end

  test "operands without a written type take that of their definition" do
    registry =
      DialectRegistry.extend_operation_shapes!(presets(["arith"]), %{"k.if" => :region_clauses})

    source = """
    func.func @f(%n: i32) {
      %less = arith.cmpi slt, %n, %n : i32
      %r = k.if %less with %n -> f32 {
        "k.end"() : () -> ()
      }
      return
    }
    """

    assert canonical(source, registry) =~ "(i1, i32) -> f32"
    assert round_trip(source, registry) =~ "k.if %0 with %arg0 -> f32 {"
  end

  test "ordinary syntax is accepted", %{registry: registry} do
    source = """
    #{@values}
    k.fn private @declared(i32, f32 {k.unit}) -> (i32 {k.out = 1}, (i8) -> i8)
    k.fn @defined(%x: i32 {k.in}) {
      func.call @plain() : () -> ()
      k.call @declared::@inner() : () -> ()
      k.out
    }
    func.func @plain() {
      call @plain() : () -> ()
      return
    }
    %0 = k.one %p#0 : i32
    k.out %a, %p#1 : i32, f32
    k.first {k} %a, %p#1 : i32, f32
    %1 = k.lit 0x10 : i32
    %2 = k.lit dense<[1, 2]> : tensor<2xi8>
    %3:2 = k.many %a, %p#1 : i8, i16
    """

    generic = canonical(source, registry)
    assert generic =~ ~s["k.many"(%0, %1#1) : (i32, f32) -> (i8, i16)]
    assert generic =~ ~s(sym_name = "declared", sym_visibility = "private")

    assert generic =~
             "arg_attrs = [{}, {k.unit}], function_type = (i32, f32) -> (i32, (i8) -> i8), res_attrs = [{k.out = 1 : i64}, {}]"

    assert generic =~ "value = 16 : i64"
    assert generic =~ "value = dense<[1, 2]> : tensor<2xi8>"
    assert Document.verify_semantics(lower(source, registry)) == :ok

    printed = round_trip(source, registry)

    assert printed =~
             "k.fn private @declared(i32, f32 {k.unit}) -> (i32 {k.out = 1 : i64}, (i8) -> i8)"

    assert printed =~ "k.fn @defined(%arg0: i32 {k.in}) {"
    assert printed =~ "k.lit dense<[1, 2]> : tensor<2xi8>"
    assert printed =~ "k.first {k} %0, %1#1 : i32, f32"
  end

  test "a written type must be that of the definition", %{registry: registry} do
    assert [error] = errors("%r = k.one   %a : f32", registry)
    assert error =~ "in.mlir:3:14: error: use of value '%a' expects different type"
  end

  test "a clause may not be repeated in the dictionary", %{registry: registry} do
    assert errors("k.mix %a, dim = 0 {dim = 1} : i32", registry) ==
             [
               "in.mlir:3:20: error: `k.mix` cannot be lowered: the attribute `dim` is defined twice"
             ]
  end

  test "a function with a body names its arguments", %{registry: registry} do
    assert [error] = errors("k.fn @f(i32) {\n k.out\n}", registry)
    assert error =~ "its arguments need names"
  end

  test "every shape recovers when the input ends early", %{registry: registry} do
    for name <- ~w(k.fn k.call k.one k.many k.lit k.mix) do
      assert [%{kind: :mismatch}] = ParsedFile.diagnostics(parse(name, registry))
    end
  end

  test "an op that its syntax cannot hold prints in generic form", %{registry: registry} do
    for op <- [
          ~s["k.one"(%0, %0) : (i32, i32) -> ()],
          ~s["k.one"(%0) <{p}> : (i32) -> ()],
          ~s["k.call"() {callee = "text"} : () -> ()],
          ~s["k.fn"() {sym_name = "f"} : () -> ()],
          ~s["k.out"() ({\n  }) : () -> ()],
          ~s["k.mix"(%0) {zirium.clauses = "%operand + %operand %types"} : (i32) -> ()]
        ] do
      assert round_trip(~s[%0 = "k.a"() : () -> i32\n] <> op, registry) =~ op
    end
  end

  test "named literals keep their own types" do
    format =
      "$attr(label) `,` $attr(start) `:` type($attr(start)) `,` $attr(step) `:` type($result)"

    registry =
      DialectRegistry.from_config!(%{
        builtins: [],
        operation_shapes: [],
        operation_formats: [%{name: "k.seq", format: format}]
      })

    for text <- [~s("a", 1 : i8, 2 : f32), ~s("a", true : i1, 2 : i16 : f32)] do
      assert round_trip("%0 = k.seq " <> text, registry) =~ "%0 = k.seq " <> text
    end

    assert canonical(~s(%0 = k.seq "a", 1 : i8, 2 : f32), registry) =~
             ~s[{label = "a", start = 1 : i8, step = 2 : i64} : () -> f32]
  end
end
