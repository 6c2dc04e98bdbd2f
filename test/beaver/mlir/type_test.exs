defmodule Beaver.MLIR.TypeTest do
  use ExUnit.Case, async: true

  alias Beaver.{Deferred, MLIR}
  alias Beaver.MLIR.{Attribute, HandleError, Type}

  setup do: %{ctx: MLIR.Context.create()}

  test "each constructor makes what MLIR parses from its text", %{ctx: ctx} do
    for {type, text} <- [
          {Type.i1(), "i1"},
          {Type.i(129), "i129"},
          {Type.si8(), "si8"},
          {Type.ui(3), "ui3"},
          {Type.f16(), "f16"},
          {Type.bf16(), "bf16"},
          {Type.f(80), "f80"},
          {Type.index(), "index"},
          {Type.none(), "none"},
          {Type.complex(Type.f32()), "complex<f32>"},
          {Type.tuple([Type.i8(), Type.tuple([])]), "tuple<i8, tuple<>>"},
          {Type.function([Type.unranked_tensor(Type.i8(ctx: ctx))], []), "(tensor<*xi8>) -> ()"},
          {Type.ranked_tensor([], Type.f64()), "tensor<f64>"},
          {Type.ranked_tensor([:dynamic, 0], Type.i8(), encoding: ~s("e")),
           ~s(tensor<?x0xi8, "e">)},
          {Type.memref([2], Type.i8(), layout: Attribute.strided_layout([3], :dynamic)),
           "memref<2xi8, strided<[3], offset: ?>>"},
          {Type.memref!([2, 3], Type.i8(),
             layout: Attribute.permutation_map([1, 0]),
             memory_space: 1
           ), "memref<2x3xi8, affine_map<(i, j) -> (j, i)>, 1>"},
          {Type.unranked_memref(Type.i8(), memory_space: 2), "memref<*xi8, 2>"},
          {Type.vector([2, 4], Type.f32(), scalable: [false, true]), "vector<2x[4]xf32>"}
        ] do
      assert is_function(type, 1)
      assert MLIR.equal?(Deferred.create(type, ctx), Type.get(text)), text
    end
  end

  test "a shaped type of a concrete element is made at once", %{ctx: ctx} do
    assert {:ok, %Type{} = tensor} = Type.ranked_tensor([2], Type.i8(ctx: ctx))
    assert Type.ranked_tensor!([2], Type.i8(), ctx: ctx) == tensor
  end

  test "bad parameters of a shaped type give an error", %{ctx: ctx} do
    {i8, none} = {Type.i8(ctx: ctx), Type.none(ctx: ctx)}

    for {result, message} <- [
          {Type.ranked_tensor([-1], i8), "cannot be negative"},
          {Type.ranked_tensor([2 ** 63], i8), "integer or :dynamic"},
          {Type.ranked_tensor(["2"], i8), "integer or :dynamic"},
          {Type.ranked_tensor(nil, i8), "expected a list"},
          {Type.ranked_tensor([1], none), "invalid tensor element type"},
          {Type.unranked_tensor(none), "invalid tensor element type"},
          {Type.unranked_memref(none), "invalid memref element type"},
          {Type.memref([1], i8, layout: Attribute.unit()), "affine map or a strided layout"},
          {Type.memref([1], i8, layout: Attribute.identity_map(2)), "layout mismatch"},
          {Type.memref([1], i8, memory_space: Attribute.unit()), "unsupported memory space"},
          {Type.vector([:dynamic], i8), "positive constant sizes"},
          {Type.vector([2], i8, scalable: []), "scalable flags"}
        ] do
      assert {:error, text} = result
      assert text =~ message
    end
  end

  test "other bad parameters raise", %{ctx: ctx} do
    for {type, message} <- [
          {Type.i(2 ** 24), ~r/at most 16777215 bits/},
          {Type.i(-1), ~r/got: -1/},
          {Type.f(24), ~r/16, 32, 64, 80 or 128/},
          {Type.complex(Type.index()), ~r/integers or floats, got index/},
          {Type.vector!([0], Type.i8()), ~r/positive/},
          {Type.function(:none, []), ~r/expected a list/}
        ] do
      assert_raise ArgumentError, message, fn -> type.(ctx) end
    end

    assert_raise ArgumentError, ~r/\[:context\]/, fn -> Type.i32(context: ctx) end
    assert_raise RuntimeError, ~r/fail to parse type/, fn -> Type.get("tensor<", ctx: ctx) end
    foreign = Type.i8(ctx: MLIR.Context.create())
    assert_raise HandleError, ~r/another context/, fn -> Type.tuple([foreign], ctx: ctx) end
  end

  test "accessors take types apart", %{ctx: ctx} do
    get = &Type.get(&1, ctx: ctx)
    texts = &Enum.map(&1, fn type -> to_string(type) end)
    memref = get.("memref<?x3xsi8, strided<[4, 1]>, 2>")

    assert {Type.shape(memref), Type.rank(memref), Type.element_count(memref)} ==
             {[:dynamic, 3], 2, nil}

    assert texts.([Type.layout(memref), Type.memory_space(memref)]) == [
             "strided<[4, 1]>",
             "2 : i64"
           ]

    assert Type.signedness(Type.element_type(memref)) == :signed
    assert Type.layout(get.("memref<2xi8>")) == nil

    assert {Type.shape(get.("tensor<*xi8>")), Type.static_shape?(get.("tensor<*xi8>"))} ==
             {nil, false}

    assert Type.element_count(get.("vector<2x3xi8>")) == 6
    assert Type.scalable(get.("vector<[2]x3xi8>")) == [true, false]
    assert to_string(Type.encoding(get.("tensor<1xi8, 5>"))) == "5 : i64"
    assert Type.width(get.("f8E5M2")) == 8
    assert texts.(Type.inputs(get.("(i1, i2) -> i3"))) == ["i1", "i2"]
    assert texts.(Type.results(get.("(i1, i2) -> i3"))) == ["i3"]
    assert texts.(Type.members(get.("tuple<f32>"))) == ["f32"]

    assert {Type.kind(get.("!llvm.ptr")), Type.memref?(memref), Type.tensor?(memref)} ==
             {:other, true, false}

    assert_raise ArgumentError, "expected a type of kind integer or float, got: index", fn ->
      Type.width(get.("index"))
    end
  end

  test "a shaped type keeps its other parts when one changes", %{ctx: ctx} do
    memref = Type.get("memref<*xi8, 3>", ctx: ctx)
    assert to_string(Type.with_element_type(memref, Type.f32())) == "memref<*xf32, 3>"
    assert to_string(Type.with_shape(memref, [4])) == "memref<4xi8, 3>"

    assert to_string(Type.with_shape(Type.get("vector<4xi8>", ctx: ctx), [2, 2])) ==
             "vector<2x2xi8>"
  end
end
