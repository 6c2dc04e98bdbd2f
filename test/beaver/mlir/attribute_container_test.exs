defmodule Beaver.MLIR.AttributeContainerTest do
  use ExUnit.Case, async: true

  alias Beaver.MLIR
  alias Beaver.MLIR.{Attribute, Identifier, NamedAttribute, Type}

  setup do
    ctx = MLIR.Context.create(allow_unregistered: true)
    %{ctx: ctx, get: &Attribute.get(&1, ctx: ctx)}
  end

  test "each kind enumerates, indexes, updates and collects", %{get: get} do
    for {text, elements, empty} <- [
          {"[unit, 2]", [get.("unit"), get.("2")], "[]"},
          {"array<i1: true, false>", [true, false], "array<i1>"},
          {"array<f64: 0.5, 2.0>", [0.5, 2.0], "array<f64>"},
          {"strided<[?, 4], offset: 2>", [:dynamic, 4], "strided<[], offset: 2>"},
          {"dense<[[255], [1]]> : tensor<2x1xui8>", [255, 1], "dense<0> : tensor<2x1xui8>"},
          {"dense<[true, false]> : vector<2xi1>", [true, false], "dense<true> : vector<2xi1>"},
          {"dense<[-3, 1]> : tensor<2xi7>", [-3, 1], "dense<0> : tensor<2xi7>"},
          {"dense<[(1,2),(3,4)]> : tensor<2xcomplex<i8>>", [{1, 2}, {3, 4}],
           "dense<(0,0)> : tensor<2xcomplex<i8>>"},
          {~s(dense<["a", "bc"]> : tensor<2x!t.s>), ["a", "bc"], ~s(dense<""> : tensor<2x!t.s>)}
        ] do
      [first, last] = elements
      it = get.(text)
      assert {Enum.to_list(it), Enum.count(it)} == {elements, 2}
      assert {it[0], it[-1], it[-2], it[2], it[-3]} == {first, last, first, nil, nil}
      assert {Enum.at(it, 1), Enum.slice(it, 0..1//2)} == {last, [first]}
      assert last in it and :absent not in it
      assert Enum.to_list(put_in(it[-1], first)) == [first, first]
      assert get_and_update_in(it[5], &{&1, first}) == {nil, it}
      assert Enum.into(elements, get.(empty)) == it
    end
  end

  test "a number is a member as the element type would hold it", %{get: get} do
    assert 0.1 in get.("array<f32: 0.1>") and 255 in get.("dense<-1> : tensor<2xi8>")
    refute 0.2 in get.("array<f32: 0.1>") or 511 in get.("dense<-1> : tensor<2xi8>")
  end

  test "a splat of any size is read without being spelt out", %{get: get} do
    splat = get.("dense<7> : tensor<1000000x1000000xi32>")
    assert {Enum.count(splat), splat[-1], Enum.take(splat, 2)} == {10 ** 12, 7, [7, 7]}
    assert 7 in splat and 8 not in splat
    assert_raise ArgumentError, ~r/too large/, fn -> put_in(splat[0], 1) end
  end

  test "popping gives a shorter attribute", %{get: get} do
    assert pop_in(get.("array<i8: 1, 2, 3>"), [-2]) == {2, get.("array<i8: 1, 3>")}
    assert pop_in(get.("[unit]"), [1]) == {nil, get.("[unit]")}

    assert_raise ArgumentError, ~r/cannot pop/, fn ->
      pop_in(get.("dense<1> : tensor<2xi8>"), [0])
    end
  end

  test "a layout has an offset", %{get: get} do
    layout = get.("strided<[1], offset: ?>")

    assert {layout[:offset], put_in(layout[:offset], 3)} ==
             {:dynamic, get.("strided<[1], offset: 3>")}

    assert MLIR.ShapedType.dynamic_size() in get.("strided<[?]>")
  end

  test "a dictionary has named attributes", %{ctx: ctx, get: get} do
    {one, dictionary} = {get.("1"), get.("{b = 2, a = 1}")}
    assert Enum.map(dictionary, &to_string(NamedAttribute.name(&1))) == ["a", "b"]
    assert {dictionary[:a], dictionary["a"], dictionary[:c]} == {one, one, nil}
    assert NamedAttribute.attribute(dictionary[0]) == one
    assert {"a", one} in dictionary and NamedAttribute.get(:a, one) in dictionary
    refute {:b, one} in dictionary

    assert put_in(dictionary[:b], one) == get.("{a = 1, b = 1}")
    assert put_in(dictionary[1], NamedAttribute.get(:c, one)) == get.("{a = 1, c = 1}")
    assert {%NamedAttribute{attribute: ^one}, rest} = pop_in(dictionary["a"])
    assert rest == get.("{b = 2}")
    assert Enum.into(dictionary, get.("{}")) == dictionary

    entry = NamedAttribute.get(Identifier.get("u", ctx: ctx), Attribute.unit())
    assert MLIR.equal?(NamedAttribute.name(entry), Identifier.get("u"))
    later = NamedAttribute.get("t", Type.i1())
    assert Attribute.dictionary([entry, later], ctx: ctx) == get.("{t = i1, u}")
  end

  test "misuse is refused", %{get: get} do
    for use <- [& &1[0], & &1[:a], &Enum.count/1, &Enum.to_list/1, &Enum.into([], &1), &(1 in &1)] do
      assert_raise ArgumentError, ~r/not a container attribute/, fn -> use.(get.("1")) end
    end

    assert_raise ArgumentError, ~r/not empty/, fn -> Enum.into([], get.("[1]")) end
    assert_raise ArgumentError, ~r/takes an index/, fn -> get.("[1]")[:a] end
    assert_raise ArgumentError, fn -> put_in(get.("array<i8: 1>"), [0], 300) end
  end
end
