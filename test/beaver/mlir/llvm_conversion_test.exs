defmodule Beaver.MLIR.LlvmConversionTest do
  use ExUnit.Case, async: true

  import Zirium.IRHelpers

  alias Beaver.MLIR
  alias Beaver.MLIR.{ConversionPatternRewriter, ExecutionEngine, Operation, Type, Value}
  alias Beaver.MLIR.Conversion.Plan

  setup do: %{ctx: MLIR.Context.create(allow_unregistered: true)}

  defp lowering(dialects, opts \\ []), do: Plan.add_llvm_conversions(Plan.new(opts), dialects)

  @many """
  func.func @f(%n: index, %x: f32, %v: vector<4xf32>) -> f32 {
    %m = memref.alloc(%n) : memref<?xf32>
    %i = index.sub %n, %n
    %root = math.sqrt %x : f32
    %z = complex.create %root, %x : complex<f32>
    %re = complex.re %z : complex<f32>
    memref.store %re, %m[%i] : memref<?xf32>
    %e = vector.extract %v[1] : f32 from vector<4xf32>
    %u = ub.poison : f32
    cf.br ^end(%u : f32)
  ^end(%y: f32):
    %sum = arith.addf %e, %y : f32
    return %sum : f32
  }
  """

  test "it gives what upstream's pass does, with or without the identity", %{ctx: ctx} do
    plan = lowering([:func, :arith, :cf, :memref, :index, :math, :complex, :vector, :ub])

    for plan <- [plan, Plan.add_conversion(plan, & &1)] do
      assert to_string(Plan.run!(plan, parse(ctx, @many))) ==
               mlir_opt(@many, ["--convert-to-llvm"])
    end
  end

  test "loops, and a type that becomes an index, reach machine code", %{ctx: ctx} do
    source = """
    func.func @sum(%n: !my.count) -> i64 {
      %end = "my.index"(%n) : (!my.count) -> index
      %zero = arith.constant 0 : i64
      %total = affine.for %i = 0 to %end iter_args(%a = %zero) -> i64 {
        %k = arith.index_cast %i : index to i64
        %b = arith.addi %a, %k : i64
        affine.yield %b : i64
      }
      return %total : i64
    }
    """

    for rollback <- [true, false] do
      plan =
        lowering([:func, :affine], rollback: rollback)
        |> Plan.add_conversion(
          &if(to_string(&1) == "!my.count", do: Type.index(), else: :declined)
        )
        |> Plan.add_conversion_pattern(
          "my.index",
          &ConversionPatternRewriter.replace_op(&3, &1, &2)
        )

      module = Plan.run!(plan, parse(ctx, source))
      assert ExecutionEngine.call(ExecutionEngine.create!(module), "sum", [5]) == {:ok, 10}
    end
  end

  test "what cannot be lowered is an error that says why", %{ctx: ctx} do
    module = parse(ctx, @many)
    text = to_string(module)

    for {plan, ir, message} <- [
          {lowering([:tensor]), & &1, "no patterns that lower the 'tensor' dialect"},
          {lowering([:func, :arith]), & &1, "failed to legalize operation 'math.sqrt'"},
          {lowering([:func]), &find(&1, "func.func"), "'func.func'"}
        ] do
      assert {:error, error} = Plan.run(plan, ir.(module))
      assert Exception.message(error) =~ message
      assert to_string(module) == text
    end
  end

  test "conversions that go round in a circle end", %{ctx: ctx} do
    swap = &if(to_string(&1) == "i8", do: Type.i16(), else: Type.i8())
    module = parse(ctx, "func.func private @f(i8)")
    assert {:ok, _, _} = Plan.run(Plan.add_conversion(lowering([:func]), swap), module)
  end

  test "a value conversion gives values of one type different ones", %{ctx: ctx} do
    source = """
    %a = "old.make"() {bits = 8} : () -> !my.number
    %b = "old.make"() {bits = 16} : () -> !my.number
    "old.scope"() ({
    ^entry(%c: !my.number):
      "old.use"(%a, %b, %c) : (!my.number, !my.number, !my.number) -> ()
    }) : () -> ()
    """

    by_maker = fn value ->
      if Value.result?(value),
        do: Type.i(MLIR.Attribute.value(Value.definer(value)[:bits])),
        else: [Type.i1(), Type.i1()]
    end

    make = fn op, [], rewriter ->
      types = ConversionPatternRewriter.convert_types!(rewriter, [Operation.result(op, 0)])
      ConversionPatternRewriter.replace_op(rewriter, op, insert(rewriter, "new.make", [], types))
    end

    for rollback <- [true, false] do
      plan =
        Plan.new(mode: :partial, rollback: rollback)
        |> Plan.add_legal_dialect("new")
        |> Plan.add_value_conversion(
          &if(to_string(Value.type(&1)) == "!my.number", do: by_maker.(&1), else: :declined)
        )
        |> Plan.add_conversion_pattern("old.make", make)
        |> Plan.add_rename("old.scope", "new.scope")
        |> Plan.add_rename("old.use", "new.use")

      text = to_string(Plan.run!(plan, parse(ctx, source)))
      assert text =~ ": (i8, i16, i1, i1) -> ()"
      refute text =~ "unrealized"
    end
  end
end
