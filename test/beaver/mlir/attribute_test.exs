defmodule Beaver.MLIR.AttributeTest do
  use ExUnit.Case, async: true

  alias Beaver.{MLIR, Native}
  alias Beaver.MLIR.{Attribute, Buffer, Location, Type}

  setup do: %{ctx: MLIR.Context.create()}

  defp dense(values, type), do: Attribute.dense_elements(values, Type.get(type))

  test "each constructor makes what MLIR parses from its text, and gives its value", %{ctx: ctx} do
    sum = {:add, {:floor_div, {:dim, 1}, 2}, {:mod, {:symbol, 0}, 3}}

    for {attribute, text, value} <- [
          {Attribute.unit(), "unit", :unit},
          {Attribute.bool(true), "true", true},
          {Attribute.integer(Type.i1(), 0), "false", false},
          {Attribute.integer(Type.i8(), 255), "-1 : i8", -1},
          {Attribute.integer(Type.i8(), -128), "-128 : i8", -128},
          {Attribute.integer(Type.ui64(), 2 ** 64 - 1), "#{2 ** 64 - 1} : ui64", 2 ** 64 - 1},
          {Attribute.integer(Type.si(200), -(2 ** 199)), "-#{2 ** 199} : si200", -(2 ** 199)},
          {Attribute.index(-3), "-3 : index", -3},
          {Attribute.float(Type.f32(), 2), "2.0 : f32", 2.0},
          {Attribute.float(Type.f16(), :neg_infinity), "0xFC00 : f16", :neg_infinity},
          {Attribute.float(Type.f64(), :nan), "0x7FF8000000000000 : f64", :nan},
          {Attribute.string(<<0, 255, ?">>), ~S("\00\FF\22"), <<0, 255, ?">>},
          {Attribute.type(Type.i8()), "i8", Type.i8(ctx: ctx)},
          {Attribute.array(["1", Attribute.array([])]), "[1, []]", [1, []]},
          {Attribute.dictionary(b: "true", a: Attribute.unit()), "{a, b = true}",
           %{"a" => :unit, "b" => true}},
          {Attribute.flat_symbol_ref(:f), "@f", "f"},
          {Attribute.symbol_ref(["a b", "c"]), ~s(@"a b"::@c), ["a b", "c"]},
          {Attribute.dense_array([1, -2], Native.I32), "array<i32: 1, -2>", [1, -2]},
          {Attribute.dense_array([], Native.I64), "array<i64>", []},
          {Attribute.dense_array([true, false], Native.Bool), "array<i1: true, false>",
           [true, false]},
          {Attribute.dense_array([0.5], Type.f32()), "array<f32: 0.5>", [0.5]},
          {Attribute.strided_layout([:dynamic, -1], 2), "strided<[?, -1], offset: 2>",
           %{strides: [:dynamic, -1], offset: 2}},
          {Attribute.affine_map(2, 1, [sum, -4]),
           "affine_map<(i, j)[n] -> (j floordiv 2 + n mod 3, -4)>",
           %{dims: 2, symbols: 1, results: [sum, -4]}},
          {Attribute.identity_map(0), "affine_map<() -> ()>", %{dims: 0, symbols: 0, results: []}}
        ] do
      assert MLIR.equal?(attribute.(ctx), Attribute.get(text)), text
      assert Attribute.value(attribute.(ctx)) == value
    end
  end

  test "dense elements equal their text, and give their values", %{ctx: ctx} do
    bits = [true, false, false, true, true, false, true, false, true]

    for {values, literal, type, value} <- [
          {[[1, 2], [3, 4]], "[[1, 2], [3, 4]]", "tensor<2x2xi32>", :same},
          {[1, 2, 3, 4], "[[1, 2], [3, 4]]", "vector<2x2xindex>", [[1, 2], [3, 4]]},
          {Buffer.new([1.5, 2], :bf16), "[1.5, 2.0]", "tensor<2xbf16>", [1.5, 2.0]},
          {<<255, 2>>, "[-1, 2]", "tensor<2xi4>", [-1, 2]},
          {7, "7", "tensor<1x2xi65>", [[7, 7]]},
          {2.5, "2.5", "tensor<f64>", :same},
          {bits, inspect(bits), "tensor<9xi1>", :same},
          {true, "true", "tensor<9xi1>", List.duplicate(true, 9)},
          {[[], []], "", "tensor<2x0xi1>", :same},
          {[{1.0, -1.0}], "[(1.0, -1.0)]", "tensor<1xcomplex<f32>>", :same},
          {[0.5, 2.0], "[0.5, 2.0]", "tensor<2xf8E4M3FN>", :same},
          {[Attribute.integer(Type.i8(), 1), 2], "[1, 2]", "tensor<2xi8>", [1, 2]},
          {["a", "b"], ~s(["a", "b"]), "tensor<2x!llvm.ptr>", :same}
        ] do
      attribute = dense(values, type).(ctx)
      assert MLIR.equal?(attribute, Attribute.get("dense<#{literal}> : #{type}")), type
      assert Attribute.value(attribute) == if(value == :same, do: values, else: value)
    end
  end

  test "a splat is read without being spelt out", %{ctx: ctx} do
    huge = dense(3, "tensor<1000000x1000000xi8>").(ctx)
    assert Attribute.splat_value(huge) == 3
    assert_raise ArgumentError, ~r/too large/, fn -> Attribute.value(huge) end
    assert_raise ArgumentError, ~r/too large/, fn -> Attribute.to_buffer(huge) end
    assert Attribute.splat_value(dense([1, 2], "tensor<2xi8>").(ctx)) == nil
    assert Attribute.to_buffer(dense(3, "tensor<2xi16>").(ctx)) == Buffer.new([3, 3], :i16)
  end

  test "bad parameters raise", %{ctx: ctx} do
    for {attribute, message} <- [
          {Attribute.integer(Type.i8(), 256), "256 does not fit in i8"},
          {Attribute.integer(Type.i8(), -129), "does not fit"},
          {Attribute.integer(Type.si8(), 128), "does not fit"},
          {Attribute.integer(Type.ui8(), -1), "does not fit"},
          {Attribute.integer(Type.i(0), 1), "does not fit"},
          {Attribute.integer(Type.i8(), 1.0), "expected an integer, got: 1.0"},
          {Attribute.integer(Type.f32(), 1), "needs an integer or index type"},
          {Attribute.float(Type.i32(), 1.0), "needs a float type"},
          {Attribute.float(Type.f16(), 1.0e6), "does not fit in f16"},
          {Attribute.float(Type.get("f4E2M1FN"), :nan), "does not fit"},
          {Attribute.float(Type.get("f8E8M0FNU"), -1.0), "does not fit"},
          {Attribute.bool(1), "expected a boolean"},
          {Attribute.array([1]), "expected an attribute"},
          {Attribute.dictionary([{"a", "1"}, a: "2"]), "given twice"},
          {Attribute.dictionary(%{"" => "1"}), "cannot be empty"},
          {Attribute.symbol_ref([]), "needs a name"},
          {Attribute.dense_array([2 ** 32], Native.I32), "does not fit"},
          {Attribute.dense_array([1], Type.i(7)), "usual width"},
          {Attribute.dense_array([1], String), "such as Beaver.Native.I32"},
          {Attribute.affine_map(1, 0, [{:mul, {:dim, 0}, {:dim, 0}}]), "non-affine"},
          {Attribute.affine_map(1, 0, [{:dim, 1}]), "undeclared identifier"},
          {dense([1, 2, 3], "tensor<2xi8>"), "shape [3] do not make a tensor<2xi8>"},
          {dense(1, "tensor<?xi8>"), "static shape"},
          {dense(1, "tensor<4611686018427387904x4xi8>"), "countable"},
          {dense(1, "memref<1xi8>"), "ranked tensor or a vector"},
          {dense(<<1, 2, 3>>, "tensor<2xi16>"), "whole number"},
          {dense(<<1, 2, 3>>, "tensor<2xi8>"), "has 2 elements, got 3"},
          {dense(Buffer.new([1], :i32), "tensor<1xf32>"), "is not a tensor<1xf32>"},
          {dense([Attribute.index(1)], "tensor<1xi8>"), "is not an element"},
          {dense(["a"], "tensor<1xi8>"), "is not an element"},
          {Attribute.get("[1"), "fail to parse attribute\nat "}
        ] do
      assert assert_raise(ArgumentError, fn -> attribute.(ctx) end).message =~ message
    end

    assert_raise ArgumentError, ~r/not a permutation/, fn -> Attribute.permutation_map([0, 0]) end
  end

  test "accessors give handles, and refuse other kinds", %{ctx: ctx} do
    dictionary = Attribute.get("{list = [1 : i8, #arith.fastmath<fast>]}", ctx: ctx)
    assert %{"list" => list} = Attribute.entries(dictionary)
    assert [one, flags] = Attribute.items(list)
    assert Attribute.value(list) == [1, flags]
    assert {Attribute.type_of(one), Attribute.type_of(list)} == {Type.i8(ctx: ctx), nil}
    assert {Attribute.kind(flags), Attribute.integer?(one)} == {:other, true}
    assert_raise ArgumentError, ~r/with an Elixir value/, fn -> Attribute.value(flags) end
    assert_raise ArgumentError, ~r/of kind array, got: 1 : i8/, fn -> Attribute.items(one) end
  end

  test "locations are built and taken apart", %{ctx: ctx} do
    range = Location.file(name: "a.ex", line: 2, column: 3, end_line: 4, end_column: 9, ctx: ctx)
    named = Location.named("x", range, ctx: ctx)
    call = Location.call_site(Location.unknown(), named, ctx: ctx)
    fused = Location.fused([call, Location.file(name: "b", line: 1)], metadata: "7", ctx: ctx)
    text = ~S|loc(fused<7>[callsite(unknown at "x"("a.ex":2:3 to 4:9)), "b":1:0])|

    assert Location.from_attribute(Attribute.get(text, ctx: ctx)) == fused
    assert MLIR.equal?(Location.to_attribute(fused), Attribute.get(text))
    assert {:fused, [^call, _], _metadata} = Location.parts(fused)
    assert Location.parts(range) == {:file, "a.ex", {2, 3}, {4, 9}}
    assert Location.position(fused) == {"a.ex", 2, 3}
    assert Location.position(Location.unknown(ctx: ctx)) == nil
    assert to_string(Location.from_env(%{__ENV__ | file: "f", line: 4}, ctx: ctx)) == "f:4:0"

    assert_raise ArgumentError, ~r/needs :name and :line/, fn -> Location.file(name: "a") end

    assert_raise ArgumentError, ~r/not a location/, fn ->
      Location.from_attribute(Attribute.unit(ctx: ctx))
    end
  end
end
