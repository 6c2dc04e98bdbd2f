defmodule Beaver.PatternTest do
  use ExUnit.Case, async: true
  use Beaver

  import Beaver.Pattern

  alias Beaver.MLIR.Conversion.Plan
  alias Beaver.MLIR.Dialect.{Arith, Math, MemRef}

  defmodule Pair do
    use Beaver.Slang, name: "pair"
    defop select(first = any(), rest = variadic(any()), last = optional(any())), do: [any()]
  end

  defpat times_to_shift(factor, bits) do
    x = value()
    t = Type.i32()
    constant = Arith.constant(value: Attribute.integer(t, factor)) >>> t
    {product, _} = Arith.muli(rhs: constant, lhs: x) >>> {:op, t}

    rewrite product do
      amount = Arith.constant(value: Attribute.integer(t, bits)) >>> t
      replace(product, with: Arith.shli(x, amount) >>> :infer)
    end
  end

  defpat fuse() do
    [a, b, c] = for _ <- 1..3, do: value()
    t = type()
    flags = attribute()
    product = Arith.mulf(a, b, fastmath: flags) >>> t
    {sum, [_]} = Arith.addf(product, c, fastmath: flags) >>> {:op, [t]}

    rewrite sum do
      {fused, _} = Math.fma(a, b, c, fastmath: flags) >>> {:op, t}
      replace(sum, with: fused)
    end
  end

  defpat swap_results() do
    x = value(type(~t{i8}))
    t = type()
    {signed, _} = Arith.mulsi_extended(x, x) >>> {:op, [t, t]}

    rewrite signed do
      [low, high] = Arith.mului_extended(x, x) >>> [t, t]
      replace(signed, with: [high, low])
    end
  end

  defpat to_stack() do
    size = value()
    t = type()
    {heap, _} = MemRef.alloc(size) >>> {:op, t}

    rewrite heap do
      replace(heap, with: MemRef.alloca(dynamic_sizes: size) >>> t)
    end
  end

  defpat drop_deallocs() do
    dealloc = MemRef.dealloc(values()) >>> []

    rewrite dealloc do
      erase(dealloc)
    end
  end

  defpat to_select() do
    {x, y, t} = {value(), value(), type()}
    {op, _} = Arith.maxsi(x, y) >>> {:op, t}

    rewrite op do
      replace(op, with: Pair.select(last: y, first: x) >>> t)
    end
  end

  setup do: %{ctx: MLIR.Context.create()}

  defp assert_rewrites(ctx, patterns, signature, before, expected) do
    [module, expected] =
      for body <- [before, expected] do
        MLIR.Module.create!("func.func @f#{signature} {\n#{body}}", ctx: ctx)
      end

    assert {:ok, _} = MLIR.apply_(module, patterns)
    assert MLIR.to_string(MLIR.verify!(module)) == MLIR.to_string(expected)
  end

  test "constants match only themselves, and the highest benefit wins", %{ctx: ctx} do
    assert_rewrites(
      ctx,
      [times_to_shift(8, 1), times_to_shift(8, 3, benefit: 2), times_to_shift(8, 2)],
      "(%x: i32) -> i32",
      """
      %eight = arith.constant 8 : i32
      %nine = arith.constant 9 : i32
      %a = arith.muli %x, %eight : i32
      %b = arith.muli %a, %nine : i32
      return %b : i32
      """,
      """
      %nine = arith.constant 9 : i32
      %three = arith.constant 3 : i32
      %a = arith.shli %x, %three : i32
      %b = arith.muli %a, %nine : i32
      return %b : i32
      """
    )
  end

  test "an attribute that is used twice must be equal, and is carried over", %{ctx: ctx} do
    rest = """
    %c = arith.mulf %b, %x fastmath<fast> : f32
    %d = arith.addf %c, %y : f32
    return %d : f32
    """

    assert_rewrites(
      ctx,
      [fuse()],
      "(%x: f32, %y: f32) -> f32",
      "%a = arith.mulf %x, %y fastmath<fast> : f32\n%b = arith.addf %a, %x fastmath<fast> : f32\n" <>
        rest,
      "%b = math.fma %x, %y, %x fastmath<fast> : f32\n" <> rest
    )
  end

  test "several results are replaced by a list, where the operand's type matches", %{ctx: ctx} do
    rest = "%c, %d = arith.mulsi_extended %y, %y : i16\nreturn %a, %d : i8, i16\n"

    assert_rewrites(
      ctx,
      [swap_results()],
      "(%x: i8, %y: i16) -> (i8, i16)",
      "%a, %b = arith.mulsi_extended %x, %x : i8\n" <> rest,
      "%b, %a = arith.mului_extended %x, %x : i8\n" <> rest
    )
  end

  test "ops are erased, and named operands get their segment sizes", %{ctx: ctx} do
    assert_rewrites(
      ctx,
      [to_stack(), drop_deallocs()],
      "(%n: index) -> memref<?xi8>",
      "%m = memref.alloc(%n) : memref<?xi8>\nmemref.dealloc %m : memref<?xi8>\nreturn %m : memref<?xi8>",
      "%m = memref.alloca(%n) : memref<?xi8>\nreturn %m : memref<?xi8>"
    )
  end

  test "a Slang op is created with named operands", %{ctx: ctx} do
    Beaver.Slang.load(ctx, Pair)

    assert_rewrites(
      ctx,
      [to_select()],
      "(%x: i8, %y: i8) -> i8",
      "%r = arith.maxsi %x, %y : i8\nreturn %r : i8",
      """
      %r = "pair.select"(%x, %y) {operandSegmentSizes = array<i32: 1, 0, 1>} : (i8, i8) -> i8
      return %r : i8
      """
    )
  end

  test "a pattern legalizes an op in a plan", %{ctx: ctx} do
    module = ~m"func.func @f(%n: index) { %m = memref.alloc(%n) : memref<?xi8> return }".(ctx)

    Plan.new(mode: :partial)
    |> Plan.add_illegal_op("memref.alloc")
    |> Plan.add_legal_op("memref.alloca")
    |> Plan.add_pattern(to_stack())
    |> Plan.run!(module)

    assert MLIR.to_string(module) =~ "memref.alloca(%arg0)"
  end

  test "a pattern is written into any block as PDL", %{ctx: ctx} do
    module = ~m"".(ctx)
    pattern = drop_deallocs(benefit: 4).(ctx, MLIR.Module.body(module))
    assert to_string(MLIR.Operation.location(pattern)) =~ ~r/drop_deallocs.*pattern_test.exs/

    expected = ~m"""
    pdl.pattern : benefit(4) {
      %all = pdl.operands
      %op = pdl.operation "memref.dealloc"(%all : !pdl.range<value>)
      pdl.rewrite %op { pdl.erase %op }
    }
    """

    assert MLIR.to_string(module) == MLIR.to_string(expected.(ctx))
  end

  test "mistakes are named", %{ctx: ctx} do
    matched = "{op, r} = Arith.negf(value()) >>> {:op, type()}\n"

    for {{body, message}, n} <-
          Enum.with_index([
            {matched <> "{op, r}", ~r/pattern wrong must end with `rewrite root do`/},
            {matched <> "rewrite(r, do: op)", ~r/expected an op, .* got: a pattern's value/},
            {matched <> "replace(op, with: r)", ~r/replace belongs inside rewrite/},
            {matched <> "rewrite(op, do: {r, value()})", ~r/value\(\) belongs before rewrite/},
            {matched <> "rewrite(op, do: replace(op, by: r))", ~r/unsupported replace options/},
            {"Arith.negf(type()) >>> type()", ~r/expected a value, got: a pattern's type/},
            {"Arith.negf(value()) >>> value()", ~r/expected a type, got: a pattern's value/},
            {"Arith.negf(value(), do: nil) >>> []", ~r/cannot describe the regions/}
          ]) do
      [{module, _}] =
        Code.compile_string("""
        defmodule Beaver.PatternTest.Wrong#{n} do
          use Beaver.Pattern
          alias Beaver.MLIR.Dialect.Arith
          defpat wrong() do
            #{body}
          end
        end
        """)

      assert_raise ArgumentError, message, fn -> module.wrong().(ctx, MLIR.Block.create()) end
    end

    assert_raise ArgumentError, ~r/non-negative integer/, fn -> fuse(benefit: -1) end
    assert_raise ArgumentError, ~r/belongs inside defpat/, fn -> value() end
  end
end
