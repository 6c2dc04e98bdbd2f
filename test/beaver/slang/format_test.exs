defmodule Beaver.Slang.FormatTest do
  use ExUnit.Case, async: true

  alias Beaver.MLIR
  alias Zirium.{DialectRegistry, Document, ParsedFile}

  defmodule Kiln do
    use Beaver.Slang, name: "kiln"

    deftype pot(clay = any())

    defop load(),
      results: [pot: any()],
      attributes: [value: any()],
      traits: [:constant_like, :pure],
      format: "$value attr-dict"

    defop number(),
      results: [result: any()],
      attributes: [value: any()],
      format: "$value attr-dict `:` type($result)"

    defop sized(),
      results: [result: any()],
      attributes: [value: any()],
      format: ["$value `of` type($value, $result)", "$value `:` type($value) `->` type($result)"]

    defop mix(left = any(), right = left),
      results: [both: left],
      format: "$left `,` $right attr-dict `:` type($left)"

    defop less(left = Type.i32(), right = left), results: [Type.i1()], format: "$left `<` $right"

    defop shape(clay = any()), results: [pot: pot(clay)], format: "$clay `` `:` type($clay)"

    defop swap(first = any(), second = any()),
      results: [result: any()],
      traits: [:same_operands_and_result_type],
      format: "$second `before` $first `:` type($result)"

    defop fire(pots = variadic(any(), mixed: true), until = optional(Type.index())),
      attributes: [
        slow: optional(Attribute.unit()),
        heat: optional(base("#builtin.integer"), default: Attribute.get("900"))
      ],
      format: """
      (`slowly` $slow^)? ` ` (`(` $pots^ `:` type($pots) `)`):(`nothing`)?
      (`until` $until^)? (`at` $heat^)? attr-dict
      """

    defop run(arguments = variadic(any(), mixed: true)),
      results: [values: variadic(any(), mixed: true)],
      attributes: [callee: any()],
      format: "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $values)"

    defop recipe(),
      attributes: [function_type: any()],
      regions: [body: :any],
      traits: [:symbol, :isolated_from_above],
      format:
        "$sym_name function-signature($function_type, $body) attr-dict-with-keyword ($body^)?"

    defop repeat(start = variadic(any(), mixed: true)),
      results: [final: start],
      regions: [body: :any, cooling: :any],
      format:
        "$start `:` type($start) `as` ` ` arguments($body) $body (`then` $cooling^)? attr-dict"

    defop done(values = variadic(any(), mixed: true)),
      traits: [:terminator],
      format: "attr-dict ($values^ `:` type($values))?"

    defop choose(flag = Type.i1()),
      successors: [first: :any, others: :variadic],
      format: "$flag `?` $first `:` `[` $others `]`"

    defop plain(value = any())
  end

  @program """
           module {
             kiln.recipe @declared(i32, f32) -> (i1, i1)
             kiln.recipe @main(%arg0: i32, %arg1: index) -> i32 attributes {note = "é"} {
               %0 = kiln.load 2 : i64
               %1 = kiln.load 1.500000e+00 : f32 {tag}
               %2 = kiln.number 5 : i32
               %3 = kiln.number 5 : i8 : i32
               %4 = kiln.number "five" : !kiln.pot<i8>
               %5 = kiln.number #arith.overflow<none> : i32
               %6 = kiln.sized 7 of i16
               %7 = kiln.sized 7 : i16 -> f64
               %8 = kiln.mix %arg0, %2 {tag = 1 : i64} : i32
               %9 = kiln.less %8 < %3
               %10 = kiln.shape %1: f32
               %11 = kiln.swap %2 before %3 : i32
               kiln.fire nothing
               kiln.fire slowly (%10, %0 : !kiln.pot<f32>, i64) until %arg1 at 1200 {tag}
               kiln.fire nothing until %arg1
               %12:2 = kiln.run @declared(%8, %1) : (i32, f32) -> (i1, i1)
               %13:2 = kiln.repeat %8, %1 : i32, f32 as (%arg2: i32, %arg3: f32) {
                 kiln.done %arg2, %arg3 : i32, f32
               } then {
               ^bb0(%arg2: i8):
                 kiln.done
               } {tag}
               "kiln.plain"(%13#1) : (f32) -> ()
               kiln.choose %9 ? ^bb1 : [^bb1, ^bb2]
             ^bb1:  // 2 preds: ^bb0, ^bb0
               kiln.choose %9 ? ^bb2 : []
             ^bb2:  // 2 preds: ^bb0, ^bb1
               kiln.done {tag} %11 : i32
             }
           }
           """
           |> String.replace("é", "\\C3\\A9")

  setup do
    ctx = MLIR.Context.create()
    Beaver.Slang.load(ctx, Kiln)
    {:ok, ctx: ctx}
  end

  defp read(text, ctx), do: MLIR.Module.create!(text, ctx: ctx)
  defp generic(module), do: MLIR.to_string(module, generic: true)

  defp refusal(text, ctx) do
    {:error, found} = MLIR.Module.create(text, ctx: ctx)
    MLIR.Diagnostic.format(found)
  end

  test "a program prints as it was written, also from its generic form", %{ctx: ctx} do
    module = read(@program, ctx)
    assert MLIR.to_string(module) == @program
    assert MLIR.to_string(read(generic(module), ctx)) == @program
  end

  test "what is left out is filled in", %{ctx: ctx} do
    text = generic(read(@program, ctx))

    for op <- [
          ~s["kiln.load"() {tag, value = 1.500000e+00 : f32} : () -> f32],
          ~s["kiln.number"() {value = 5 : i64} : () -> i32],
          ~s["kiln.sized"() {value = 7 : i16} : () -> i16],
          ~s["kiln.less"(%8, %3) : (i32, i32) -> i1],
          ~s["kiln.shape"(%1) : (f32) -> !kiln.pot<f32>],
          ~s["kiln.swap"(%3, %2) : (i32, i32) -> i32],
          ~s["kiln.fire"(%arg1) {heat = 900 : i64, operandSegmentSizes = array<i32: 0, 1>} : (index) -> ()],
          ~s[{heat = 1200 : i64, operandSegmentSizes = array<i32: 2, 1>, slow, tag}],
          ~s[{function_type = (i32, f32) -> (i1, i1), sym_name = "declared"}],
          ~s[{tag} : (i32, f32) -> (i32, f32)]
        ] do
      assert text =~ op
    end
  end

  test "locations survive", %{ctx: ctx} do
    located = MLIR.to_string(read(@program, ctx), debug_info: true)
    assert MLIR.to_string(read(located, ctx), debug_info: true) == located
  end

  test "layout, aliases and long ops make no difference", %{ctx: ctx} do
    long = "dense<[#{Enum.join(1..3000, ", ")}]> : tensor<3000xi32>"

    body =
      "%a = kiln.load #{long} %b = kiln.mix %a, // é\r\n %a : !t kiln.fire\r\nslowly nothing\r\nat 3"

    printed = MLIR.to_string(read("\uFEFF!t = tensor<3000xi32>\r\n" <> body, ctx))
    assert printed =~ "kiln.mix %0, %0 : tensor<3000xi32>\n  kiln.fire slowly nothing at 3\n"
  end

  test "regions nest a thousand deep", %{ctx: ctx} do
    nested =
      String.duplicate("kiln.repeat : as () {\n", 1000) <> String.duplicate("kiln.done }\n", 1000)

    assert length(String.split(MLIR.to_string(read(nested, ctx)), "kiln.repeat")) == 1001
  end

  test "an op that its format cannot hold prints in generic form", %{ctx: ctx} do
    op = ~s["kiln.shape"(%0) {extra} : (i8) -> !kiln.pot<i8>]
    assert MLIR.to_string(read("%0 = kiln.load 1 : i8\n%1 = " <> op, ctx)) =~ op
  end

  test "a mistake in the text says what was expected, and where", %{ctx: ctx} do
    start = "%a = kiln.load 1 : i8\n"

    for {text, expected} <- [
          {"kiln.mix %a %a : i8", "2:13: custom op 'kiln.mix' expected `,`, found `%a`"},
          {"kiln.mix %a, %a :", "2:18: custom op 'kiln.mix' expected a type"},
          {"kiln.sized 1 : i8 => i8", "expected `->`, found `=`"},
          {"kiln.fire nothing at", "expected an attribute"},
          {"kiln.run @f(%a) : () -> ()", "has 1 operand(s) here, but 0 type(s)"},
          {"kiln.less %a < %a", "expects different type than prior uses: 'i32' vs 'i8'"},
          {"%b = kiln.load unit", "nothing fixes the type of 'pot'"},
          {"kiln.plain %a", "has no custom syntax"}
        ] do
      assert refusal(start <> text, ctx) =~ expected
    end
  end

  test "no prefix of a program takes the parser down", %{ctx: ctx} do
    for size <- 10..(byte_size(@program) - 2) do
      assert {:error, [_ | _]} = MLIR.Module.create(binary_part(@program, 0, size), ctx: ctx)
    end
  end

  test "a bad format is a compile error at its line" do
    for {declaration, expected} <- [
          {~s|format: "$a $c"|, "column 4: unknown name `$c`: use one of $a, $b, $r, $n, $body"},
          {~s|format: "$a $body attr-dict"|, "the operand `$b` is missing"},
          {~s|format: "$a $b attr-dict"|, "the region `$body` is missing"},
          {~s|format: "$a $b $body"|, "the attribute `$n` needs a place"},
          {~s|format: "$a $b $body $n type($a, $b)"|,
           "nothing fixes the type of `$r`: add type($r)"},
          {~s|format: "$b `,` $a"|, "the operands before would take this one"},
          {~s|format: "(`x` $a^)?"|, "cannot be in an optional group"},
          {~s|format: "(`x` $b)?"|, "needs an anchor"},
          {~s|format: "$a $a"|, "captured twice"},
          {~s|format: ["$a $b $body $n type($a, $b, $r)", "$r"]|,
           "a result appears only in type(...)\n\n    $r\n    ^"},
          {~s|format: :short|, ":format is a string or a list of strings"}
        ] do
      source = """
      defmodule Beaver.Slang.FormatTest.Bad#{System.unique_integer([:positive])} do
        use Beaver.Slang, name: "bad"

        defop op(a = any(), b = variadic(any())), results: [r: any()], attributes: [n: any()],
          regions: [body: :any], #{declaration}
      end
      """

      error = assert_raise ArgumentError, fn -> Code.compile_string(source, "bad.ex") end
      assert error.message =~ "bad.ex:4: "
      assert error.message =~ expected
    end
  end

  test "the reference page shows the formats" do
    assert Beaver.Slang.to_markdown(Kiln) =~ "Format: `` $left `<` $right ``"
  end

  describe "registries" do
    test "the exported formats read and print the same text without the dialect", %{ctx: ctx} do
      registry =
        DialectRegistry.from_config!([
          DialectRegistry.export(Kiln),
          ~s({"builtins": ["builtin.module"], "operation_shapes": []})
        ])

      assert DialectRegistry.operation_names(registry) ==
               ~w(builtin.module kiln.load kiln.mix kiln.number kiln.run kiln.sized)

      text = """
      module {
        %0 = kiln.load 2 : i64 {tag}
        %1 = kiln.number 5 : i8 : i32
        %2 = kiln.sized 7 of i16
        %3 = kiln.sized 7 : i16 -> f64
        %4 = kiln.mix %1, %1 : i32
        %5:2 = kiln.run @f(%4, %4) : (i32, i32) -> (i1, i1)
        kiln.run @f() : () -> ()
      }
      """

      document = text |> Zirium.parse_text!(registry: registry) |> ParsedFile.lower_strict!()
      assert Document.custom_bytes(document) == text
      assert generic(read(Document.canonical_bytes(document), ctx)) == generic(read(text, ctx))
    end

    test "with the dialect loaded, every format serves a document", %{ctx: ctx} do
      file = Zirium.parse_text!(@program, registry: DialectRegistry.from_dialect(Kiln))
      document = ParsedFile.lower_strict!(file, ctx: ctx)
      assert Document.custom_bytes(document) == @program
    end
  end
end
