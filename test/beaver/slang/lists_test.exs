defmodule Beaver.Slang.ListsTest.Knit do
  use Beaver.Slang, name: "knit"

  defattr span(from = integer(), to = integer()), format: "`<` custom<Span>($from, $to) `>`"
  defenum sort, [:plain, :purl], name: "stitch"

  defop done(values = variadic(any(), mixed: true)),
    traits: [:terminator],
    format: "$values (`:` type($values)^)?"

  defop pass(values = variadic(any(), mixed: true)), format: "each($values `:` type($values))"

  defop loop(state = variadic(any(), mixed: true)),
    regions: [test: :any, body: :any],
    format: "`(` each(name($test, $body) `=` $state) `)` `:` type($state) $test `then` $body"

  defop fold(items = variadic(any(), mixed: true), seeds = variadic(any(), mixed: true)),
    regions: [body: :any],
    traits: [:same_variadic_operand_size, implicit_terminator: :done],
    format: [
      "each($items `from` $seeds) `by` applied($body, $seeds, $items) `:` type(operands)",
      "each($items `from` $seeds) `:` type(operands) each-spaced(`(` argument($body) `,` argument($body) `)`) $body"
    ]

  defop stitch(),
    attributes: [
      rows: optional(dense_array()),
      kind: optional(sort()),
      span: optional(base(span()))
    ],
    format: "`<` struct($rows, as = $kind, $span) `>`"

  defop is_real(z = tensor_of(complex_of(part = any()), shape = any())),
    results: [flags: tensor_of(Type.i1(), shape), parts: tensor_of(part, shape)],
    format: ["$z `:` type($z)", "$z `:` functional-type(operands, results)"]

  defop repeat(strip = tensor_of(any()), extra = optional(any())),
    attributes: [times: integer()],
    results: [longer: any()],
    interfaces: [result_types: &longer/1]

  defp longer(%{strip: strip, extra: nil, times: times}),
    do: Beaver.MLIR.Type.with_shape(strip, [times * hd(Beaver.MLIR.Type.shape(strip))])

  def parse_span(text) do
    case Regex.run(~r/\A(\d+) to (\d+)(.*)\z/s, text) do
      [_, from, to, rest] -> {:ok, [String.to_integer(from), String.to_integer(to)], rest}
      nil -> :error
    end
  end

  def print_span(from, to), do: "#{from} to #{to}"
end

defmodule Beaver.Slang.ListsTest do
  use Zirium.Case, dialects: [Beaver.Slang.ListsTest.Knit]
  use Beaver

  alias __MODULE__.Knit
  alias Beaver.MLIR.{Operation, Value}
  alias Beaver.MLIR.Dialect.Arith

  @values "%a = arith.constant 1 : i8\n%b = arith.constant 2.0 : f32\n%z = ub.poison : tensor<?x2xcomplex<f32>>\n"

  defp last(text, ctx) do
    module = MLIR.Module.create!(@values <> text, ctx: ctx)
    again = MLIR.Module.create!(to_string(module), ctx: ctx)
    assert MLIR.to_string(again, generic: true) == MLIR.to_string(module, generic: true)
    MLIR.Block.last_op(MLIR.Module.body(module))
  end

  defp arguments(op, region) do
    block = MLIR.Region.first_block(Operation.region(op, region))
    Enum.map(Beaver.Walker.arguments(block), &to_string(Value.type(&1)))
  end

  test "each writes lists side by side", %{ctx: ctx} do
    assert to_string(last("knit.pass %a : i8, %b : f32", ctx)) ==
             "knit.pass %c1_i8 : i8, %cst : f32"

    assert to_string(last("knit.pass", ctx)) == "knit.pass"
  end

  test "name gives several regions the operands' types", %{ctx: ctx} do
    op =
      last(
        "knit.loop(%x = %a, %y = %b) : i8, f32 { knit.done %x : i8 } then { knit.done %y : f32 }",
        ctx
      )

    assert {arguments(op, 0), arguments(op, 1)} == {~w(i8 f32), ~w(i8 f32)}
    assert to_string(op) =~ "knit.loop(%arg0 = %c1_i8, %arg1 = %cst)"

    other =
      ~s|"knit.loop"(%a) ({ ^bb0(%x: i8): knit.done }, { ^bb0(%x: i1): knit.done }) : (i8) -> ()|

    assert to_string(last(other, ctx)) =~ ~s("knit.loop")
  end

  test "arguments that are written in pairs are stored in runs", %{ctx: ctx} do
    op =
      last(
        "knit.fold %a from %a, %b from %b : i8, f32, i8, f32 (%p: i1, %q: i2) (%r: i3, %s: i4) { knit.done }",
        ctx
      )

    assert arguments(op, 0) == ~w(i1 i3 i2 i4)
    assert %{items: [_, _], seeds: [_, _]} = Beaver.Slang.fields(op)
    assert %{items: [1, 2], seeds: [3, 4]} = Beaver.Slang.fields(op, [1, 2, 3, 4])
    assert_raise ArgumentError, ~r/4 operand/, fn -> Beaver.Slang.fields(op, [1]) end
    refute op[:operandSegmentSizes]

    assert_diagnostics @values <> ~s|"knit.fold"(%a) ({ knit.done }) : (i8) -> ()|,
      error: "evenly"
  end

  test "applied stands for a region of one commutative op", %{ctx: ctx} do
    op = last("knit.fold %a from %a by arith.addi : i8, i8", ctx)
    assert Enum.map(Operation.descendants(op), &Operation.name/1) == ~w(arith.addi knit.done)
    assert to_string(op) =~ "by arith.addi"

    assert_diagnostics @values <> "knit.fold %a from %a by arith.subi : i8, i8",
      error: "commutative"

    swapped =
      "knit.fold %a from %a : i8, i8 (%p: i8, %q: i8) { %r = arith.addi %q, %p : i8\n knit.done %r : i8 }"

    refute to_string(last(swapped, ctx)) =~ "by"
  end

  test "struct takes its entries in any order", %{ctx: ctx} do
    op = last("knit.stitch<span = <1 to 4>, as = purl, rows = [1, -2]>", ctx)
    assert to_string(op) == "knit.stitch<rows = [1, -2], as = purl, span = #knit.span<1 to 4>>"
    assert to_string(op[:rows]) == "array<i64: 1, -2>"
    assert %{rows: [1, -2], kind: :purl, span: span} = Beaver.Slang.fields(op)
    assert Beaver.Slang.fields(span) == %{from: 1, to: 4}
    assert to_string(last("knit.stitch<rows = []>", ctx)) == "knit.stitch<rows = []>"
    assert_diagnostics "knit.stitch<rows = [1], rows = [2]>", error: "expected"
  end

  test "an attribute that its directive cannot read back is refused", %{ctx: ctx} do
    assert_raise ArgumentError, ~r/does not read back.*-1 to 2/, fn ->
      Beaver.Deferred.create(Knit.span(-1, 2), ctx)
    end

    assert_raise ArgumentError, ~r/expected Span/, fn ->
      MLIR.Attribute.get("#knit.span<1>", ctx: ctx)
    end
  end

  test "exported IRDL keeps the constraints, and writes such an attribute in full", %{ctx: ctx} do
    other = MLIR.Context.create()
    assert {:ok, ["knit"]} = MLIR.IRDL.load(other, to_string(Knit.__slang_dialect__(ctx)))

    assert to_string(MLIR.Attribute.get("#knit.span<1, 2>", ctx: other)) =~
             "#knit.span<1 : i64, 2 : i64>"

    assert_diagnostics ~s|"knit.stitch"() {rows = array<i32: 1>} : () -> ()|,
                       [error: "dense array"],
                       ctx: other
  end

  test "types follow from the parts of tensors and complex numbers", %{ctx: ctx} do
    for text <- [
          "tensor<?x2xcomplex<f32>>",
          "(tensor<?x2xcomplex<f32>>) -> (tensor<?x2xi1>, tensor<?x2xf32>)"
        ] do
      op = last("%r:2 = knit.is_real %z : #{text}", ctx)

      assert Enum.map(Operation.results(op), &to_string(Value.type(&1))) ==
               ~w(tensor<?x2xi1> tensor<?x2xf32>)
    end

    wrong =
      "%r:2 = knit.is_real %z : (tensor<?x2xcomplex<f32>>) -> (tensor<3x2xi1>, tensor<?x2xf32>)"

    assert_diagnostics @values <> wrong, error: "must agree with operand 'z'"
  end

  test "helpers build where they are lent, and inference gets parts by name", %{ctx: ctx} do
    helper = fn ->
      mlir do:
             Knit.repeat(Beaver.SSA.op("tensor.empty") >>> ~t{tensor<2xi8>}, times: 3) >>> :infer
    end

    mlir ctx: ctx do
      built = module do: longer = Beaver.Env.lend(helper)
    end

    assert to_string(Value.type(longer)) == "tensor<6xi8>"
    assert length(Operation.descendants(built)) == 2
    assert_raise ArgumentError, ~r/there is no/, helper
  end

  test "apply_block copies a body, and gives what it returns", %{ctx: ctx} do
    op = last("knit.fold %a from %a by arith.muli : i8, i8", ctx)
    {body, block} = {MLIR.Region.first_block(Operation.region(op, 0)), Operation.block(op)}
    three = mlir ip: block, do: Arith.constant(value: ~a{3}i8) >>> :infer

    assert [product] = MLIR.Utilities.apply_block(body, [three, three], block)
    assert to_string(product) =~ "arith.muli %c3_i8, %c3_i8"
    assert_raise ArgumentError, ~r/takes 2/, fn -> MLIR.Utilities.apply_block(body, [], block) end
  end

  test "mistakes in the new elements are compile errors" do
    for {format, problem} <- [
          {"each($one) `:` type($one) $many $body", "only variadic"},
          {"each(name($body)) $one $many $body", "type of an operand"},
          {"$one each(name($body) `=` $many) $body type($many)", "after all types"},
          {"$one $many applied($body, $one)", ":implicit_terminator"},
          {"struct($one) $many $body", "an entry is"}
        ] do
      assert_raise ArgumentError, ~r/#{problem}/, fn ->
        Code.eval_string("""
        defmodule Mistake#{System.unique_integer([:positive])} do
          use Beaver.Slang, name: "mistake"
          defop it(one = Type.i1(), many = variadic(Type.i1())), regions: [body: :any], format: #{inspect(format)}
        end
        """)
      end
    end
  end
end
