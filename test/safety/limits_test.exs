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

  # A release loads every module before it reads `runtime.exs`, and Mix may compile before it does.
  test "a setting counts until the first use, and a wrong one is named" do
    code = ~S"""
    Application.load(:zirium)
    Enum.each(Application.spec(:zirium, :modules), &Code.ensure_loaded!/1)
    defmodule Early do use Beaver.Slang, name: "early"; defop a(), format: "attr-dict" end

    for limit <- [:many, 5] do
      Application.put_env(:zirium, :max_input_bytes, limit)

      try do
        Beaver.MLIR.Module.create!("module {}", ctx: Beaver.MLIR.Context.create())
      rescue
        error in ArgumentError -> IO.puts(error.message)
      end
    end
    """

    assert {output, 0} = ChildVM.run(code)
    assert output =~ "max_input_bytes: must be a positive integer, got: :many"
    assert output =~ "9 bytes, and the limit is 5"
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
