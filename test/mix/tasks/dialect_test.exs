defmodule Mix.Tasks.Zirium.DialectTest do
  use ExUnit.Case

  import Zirium.TaskHelpers

  alias Zirium.Runtime.Toolchain

  @moduletag :tmp_dir

  defmodule Loom do
    @moduledoc "Weaving."
    use Beaver.Slang, name: "loom"

    defop weave(warp = Type.i32(), weft = warp),
      results: [cloth: warp],
      format: "$warp `over` $weft attr-dict `:` type($warp, $weft, $cloth)"
  end

  defmodule Plain do
    use Beaver.Slang, name: "plain"
    defop copy(from = any()), results: [to: any()]
  end

  defmodule Terse do
    use Beaver.Slang, name: "terse"
    defop negate(x = Type.i1()), results: [y: x], format: "$x attr-dict"
  end

  @weave "func.func @f(%a: i32) {\n  %0 = loom.weave %a over %a : i32\n  return\n}\n"

  defp export(module, flags), do: task(Mix.Tasks.Zirium.Dialect, [inspect(module) | flags])

  defp generic(flags), do: task(Mix.Tasks.Zirium.Opt, ["--mlir-print-op-generic" | flags], @weave)

  test "--to irdl loads in mlir-opt", %{tmp_dir: dir} do
    assert export(Loom, ["--to", "irdl", "-o", "#{dir}/loom.irdl"]) == {0, "", ""}
    {0, program, ""} = generic(["--dialect", inspect(Loom)])
    stock = [Toolchain.tool!("mlir-opt"), "--irdl-file=#{dir}/loom.irdl"]
    assert {0, _, ""} = command(dir, stock, program)
    assert {1, "", _refusal} = command(dir, stock, String.replace(program, "i32", "i8"))
  end

  test "--to registry reads the dialect's text without it", %{tmp_dir: dir} do
    assert {0, json, ""} = export(Loom, ~w(--to registry))
    assert {0, _, ""} = read = generic(["--registry", put(dir, "loom.json", json)])
    assert read == generic(["--dialect", inspect(Loom)])
  end

  test "--to registry names the formats that it leaves out" do
    assert {0, json, warning} = export(Terse, ~w(--to registry))
    refute json =~ "terse.negate"
    assert warning =~ ~r/^test.*dialect_test.exs:\d+: warning: terse.negate is left out/
  end

  test "--to markdown" do
    assert export(Loom, ~w(--to markdown)) == {0, Beaver.Slang.to_markdown(Loom), ""}
  end

  test "--to cpp is what mlir-translate gives, and says what it cannot give", %{tmp_dir: dir} do
    {0, irdl, ""} = export(Plain, ~w(--to irdl))
    {0, stock, ""} = command(dir, [Toolchain.tool!("mlir-translate"), "--irdl-to-cpp"], irdl)
    assert export(Plain, ~w(--to cpp)) == {0, String.trim_trailing(stock) <> "\n", ""}

    assert {1, "", errors} = export(Loom, ~w(--to cpp))
    assert errors =~ ~r/dialect_test.exs:\d+:0: error: .*--skeleton/s
    assert {0, code, warnings} = export(Loom, ~w(--to cpp --skeleton))
    assert code =~ "class WeaveOp"
    assert warnings =~ "warning: "
  end

  test "a mistake is named" do
    for {module, flags, cause} <- [
          {Loom, [], "--to is one of irdl, cpp, markdown, registry"},
          {Loom, ~w(--to irdl --skeleton), "needs --to cpp"},
          {Loom, ~w(--to irdl Other), "one module"},
          {No.Such, ~w(--to irdl), "no module No.Such"},
          {Enum, ~w(--to irdl), "uses Beaver.Slang"}
        ] do
      assert {1, "", errors} = export(module, flags)
      assert errors =~ cause
    end
  end
end
