defmodule Zirium.Safety.LimitsTest do
  use ExUnit.Case, async: true

  alias Zirium.ChildVM
  alias Zirium.Safety.Limits

  @moduletag timeout: 600_000

  defp capped(function, arguments, config \\ []) do
    ChildVM.call(Limits, function, arguments, memory: 2048, config: [workers: 1] ++ config)
  end

  test "1,000 levels work, however they are made" do
    for {way, outcome} <- capped(:nest, [1_000]), do: assert({way, outcome} == {way, :ok})
  end

  test "a million levels are refused, however they are made" do
    for {way, outcome} <- capped(:nest, [1_000_000]) do
      assert "#{way}: #{outcome}" =~ "nests more than 4096 levels deep (`max_nesting`)"
    end
  end

  test "the limits can be set" do
    for {way, outcome} <- capped(:nest, [50], max_nesting: 40) do
      assert "#{way}: #{outcome}" =~ "more than 40 levels"
    end

    assert capped(:read, [1001], max_input_bytes: 1000) =~ "1001 bytes, and the limit is 1000"
  end

  test "what doubles at each level is refused before it is printed" do
    assert [by_aliases, by_builders] = capped(:doubling, [])
    assert by_aliases =~ "stands for more than 1073741824 bytes"
    assert by_builders =~ "too many to print"
  end

  test "killing the caller ends a rewrite that never converges" do
    assert capped(:cancel, []) == ["a.b"]
  end

  test "input creates no atoms" do
    assert capped(:new_atoms, []) == 0
  end
end
