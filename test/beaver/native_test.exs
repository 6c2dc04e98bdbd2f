defmodule Beaver.NativeTest do
  use ExUnit.Case, async: true

  alias Beaver.MLIR.Buffer
  alias Beaver.Native

  doctest Buffer

  test "a box gives back what it was made with" do
    for {module, value} <- [
          {Native.Bool, true},
          {Native.I8, -128},
          {Native.I64, -(2 ** 63)},
          {Native.U64, 2 ** 64 - 1},
          {Native.F32, 0.25},
          {Native.F64, :neg_infinity}
        ] do
      assert Native.to_term(module.make(value)) === value
    end

    assert Native.to_term(7) == 7
  end

  test "a value that its type cannot hold is refused" do
    for {value, type} <- [
          {256, :i8},
          {-129, :i8},
          {128, :si8},
          {-1, :ui8},
          {1.0, :i32},
          {true, :i32},
          {"1", :f32},
          {1.0e39, :f32},
          {10 ** 400, :f64},
          {70_000, :f16},
          {3.4e38, :bf16},
          {1.0, "complex<f32>"}
        ] do
      assert_raise ArgumentError, ~r/does not fit in/, fn -> Buffer.new([value], type) end
    end
  end

  test "floats keep their special values, and bf16 rounds to even" do
    values = [:nan, :infinity, :neg_infinity, -1.5]

    for type <- [:f16, :bf16, :f32, :f64] do
      assert values |> Buffer.new(type) |> Buffer.to_list() == values
    end

    assert [257, 259] |> Buffer.new(:bf16) |> Buffer.to_list() == [256.0, 260.0]
  end

  test "shapes are kept, from rank 0 to empty rows" do
    for values <- [5, [], [[], []], [[[1], [2]], [[3], [4]]]] do
      assert values |> Buffer.new(:i16) |> Buffer.to_list() == values
    end

    assert Buffer.to_list(Buffer.zeros([1, 2], "complex<f32>")) == [[{0.0, 0.0}, {0.0, 0.0}]]
    assert_raise ArgumentError, ~r/different shapes/, fn -> Buffer.new([[1], [1, 2]], :i8) end

    assert_raise ArgumentError, ~r/take 8 bytes, got 1/, fn ->
      Buffer.from_binary("a", [2], :f32)
    end
  end
end
