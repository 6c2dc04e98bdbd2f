defmodule Beaver.MLIR.IRDL.VerdictsTest do
  use ExUnit.Case, async: true

  import Zirium.Dialects

  alias Beaver.MLIR
  alias Beaver.MLIR.IRDL

  defp accepts?(ctx, source), do: match?({:ok, _}, MLIR.Module.create(source, ctx: ctx))

  for dialect <- ~w(gauge parcel) do
    test "each payload of #{dialect} gets its verdict" do
      ctx = context()
      path = "test/fixtures/irdl/verdicts/#{unquote(dialect)}"
      assert IRDL.load_file(ctx, path <> ".irdl.mlir") == {:ok, [unquote(dialect)]}
      payloads = String.split(File.read!(path <> ".cases.mlir"), "// -----\n")
      assert length(payloads) > 25

      for payload <- payloads do
        [_, verdict] = Regex.run(~r{\A// (accept|reject)}, payload)
        assert accepts?(ctx, payload) == (verdict == "accept"), payload
      end
    end
  end

  @tag :tmp_dir
  test "random dialects judge random payloads as mlir-opt does", %{tmp_dir: dir} do
    rounds = String.to_integer(System.get_env("ZIRIUM_RANDOM_DIALECTS", "8"))

    verdicts =
      Enum.flat_map(1..rounds, fn round ->
        module = Module.concat(__MODULE__, "Dice#{round}")
        {source, payloads} = Zirium.RandomDialect.generate(module, 10, 12)
        Code.compile_string(source)
        schema = MLIR.to_string(module.__slang_dialect__(context()))

        numbered =
          for {payload, index} <- Enum.with_index(payloads),
              do: "module @case#{index} {\n#{payload}\n}"

        input = Enum.join(["module @loaded {}" | numbered], "\n// -----\n")
        {printed, errors, _status} = stock(dir, schema, input, ["--split-input-file"])
        assert printed =~ "module @loaded", errors <> schema

        from_slang = context(module)
        from_irdl = context()
        assert IRDL.load(from_irdl, schema) == {:ok, ["dice"]}

        for {payload, index} <- Enum.with_index(numbered) do
          expected = printed =~ "module @case#{index} {"
          assert accepts?(from_slang, payload) == expected, source <> payload
          assert accepts?(from_irdl, payload) == expected, schema <> payload
          expected
        end
      end)

    share = Enum.count(verdicts, & &1) / length(verdicts)
    assert share > 0.2 and share < 0.8
  end
end
