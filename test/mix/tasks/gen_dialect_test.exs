defmodule Mix.Tasks.Zirium.Gen.DialectTest do
  # Changes the working folder.
  use ExUnit.Case

  import Zirium.TaskHelpers

  @moduletag :tmp_dir
  @moduletag timeout: 300_000

  @verdicts Path.expand("test/fixtures/irdl/verdicts")
  @tablegen Path.expand("test/fixtures/tablegen")
  @awkward Path.expand("test/fixtures/opt/awkward.irdl.mlir")

  defp generate(dir, argv), do: File.cd!(dir, fn -> task(Mix.Tasks.Zirium.Gen.Dialect, argv) end)

  defp files(dir),
    do: for(it <- Path.wildcard("#{dir}/**/*.{ex,exs}"), do: Path.relative_to(it, dir))

  test "the tests that it writes pass, without a warning", %{tmp_dir: dir} do
    for argv <- [
          ["tally"],
          ["Some.Deep.TickMark"],
          ["#{@verdicts}/gauge.irdl.mlir"],
          ["#{@verdicts}/parcel.irdl.mlir"],
          [@awkward]
        ],
        do: assert({0, _, ""} = generate(dir, argv))

    assert ~w(lib/zirium/tally.ex lib/zirium/tally/lowering.ex test/zirium/tally_test.exs lib/some/deep/tick_mark.ex) --
             files(dir) == []

    assert File.read!("#{dir}/test/zirium/gate_test.exs") =~ "gate.and becomes a call"

    script = """
    Code.compile_string(Enum.map_join(Path.wildcard("lib/**/*.ex"), &File.read!/1))
    ExUnit.start()
    Enum.each(Path.wildcard("test/**/*.exs"), &Code.require_file/1)
    """

    elixir = ["elixir", "-pa", Application.app_dir(:zirium, "ebin"), "-e", script]
    assert {0, report, ""} = command(dir, elixir, "", cd: dir)
    assert report =~ ~r/\b\d\d tests, 0 failures/
  end

  test "a .td file becomes Slang that reads what its import reads", %{tmp_dir: dir} do
    arith = Path.join(Zirium.Runtime.Toolchain.include_dir(), "mlir/Dialect/Arith/IR/ArithOps.td")

    assert {0, said, ""} =
             generate(dir, ["#{@tablegen}/GlassOps.td", "-I", "#{@tablegen}/include"])

    assert said =~ "glass: 6 of 7 ops keep their syntax"

    assert_raise Mix.Error, ~r/Choose another with --as/, fn ->
      File.cd!(dir, fn -> Mix.Tasks.Zirium.Gen.Dialect.run([arith]) end)
    end

    assert {0, _, ""} = generate(dir, [arith, "--as", "sums"])

    for line <- [
          "defconstraint glass_sheet,",
          "Joins two sheets.",
          "# TODO: has a folder in C++",
          "top_sheet = ^glass_sheet",
          "optional(coats(), default: :none)"
        ],
        do: assert(File.read!("#{dir}/lib/zirium/glass.ex") =~ line)

    script = """
    Code.compile_string(Enum.map_join(Path.wildcard("lib/**/*.ex"), &File.read!/1))
    ctx = Beaver.MLIR.Context.create()
    Enum.each([Zirium.Glass, Zirium.Sums], &Beaver.Slang.load(ctx, &1))
    IO.write(Beaver.MLIR.Module.create!(IO.read(:eof), ctx: ctx))
    """

    valid = File.read!("#{@tablegen}/glass.mlir")
    elixir = ["elixir", "-pa", Application.app_dir(:zirium, "ebin"), "-e", script]
    assert command(dir, elixir, valid, cd: dir) == {0, valid, ""}
  end

  test "the task then needs no flag for the dialect or its lowering", %{tmp_dir: dir} do
    for name <- ~w(first tally), do: assert({0, _, ""} = generate(dir, [name]))

    script = """
    Code.compile_string(Enum.map_join(Path.wildcard("lib/**/*.ex"), &File.read!/1))
    Application.put_all_env(Config.Reader.read!("config/config.exs"))
    Mix.start()
    Mix.Tasks.Zirium.Opt.run(~w(--lower-first --lower-tally --run f 21))
    """

    source = """
    func.func @f(%a: i64) -> i64 {
      %n = tally.wrap %a : i64 -> !tally.number
      %sum = tally.add %n, %n : !tally.number
      %b = tally.unwrap %sum : !tally.number -> i64
      return %b : i64
    }
    """

    elixir = ["elixir", "-pa", Application.app_dir(:zirium, "ebin"), "-e", script]
    assert command(dir, elixir, source, cd: dir) == {0, "42\n", ""}
  end

  test "a formatter's file gets Zirium's macros, once, and keeps what it has" do
    add = &Mix.Zirium.Generator.Configuration.import_formatting/1

    for {before, expected} <- [
          {"# Mine\n[\n  inputs: [\"*.ex\"]\n]\n",
           "# Mine\n[\n  import_deps: [:zirium],\n  inputs: [\"*.ex\"]\n]\n"},
          {"[]\n", "[\n  import_deps: [:zirium]\n]\n"},
          {"[import_deps: [:ecto]]\n", "[import_deps: [:zirium, :ecto]]\n"}
        ] do
      assert add.(before) == {:ok, expected}
      assert add.(expected) == {:ok, expected}
    end

    for text <- ["[import_deps: deps()]", "deps = []\n[import_deps: deps]", "[", ""],
        do: assert(add.(text) == :error)
  end

  for name <- ~w(gauge parcel) do
    test "#{name} in Slang judges payloads as its IRDL does", %{tmp_dir: dir} do
      {stem, module} =
        {"#{@verdicts}/#{unquote(name)}", "From#{String.capitalize(unquote(name))}"}

      assert {0, _, ""} = generate(dir, ["#{stem}.irdl.mlir", "--module", module])
      # Unlike plain IRDL, Slang also reads attributes from `<{...}>`.
      cases = String.replace(File.read!("#{stem}.cases.mlir"), ~r/<(\{.*\})>/, "\\1")
      judge = &task(Mix.Tasks.Zirium.Opt, ["--split-input-file" | &1], cases)

      {1, accepted, _refusals} = judge.(["--irdl-file", "#{stem}.irdl.mlir"])
      assert accepted =~ unquote(name)

      assert {1, ^accepted, _} =
               judge.(["-r", "#{dir}/lib/from_#{unquote(name)}.ex", "--dialect", module])
    end
  end

  test "what Slang adds to IRDL comes back", %{tmp_dir: dir} do
    original =
      put(dir, "original.exs", """
      defmodule RoundTrip do
        use Beaver.Slang, name: "trip"

        defop loop(state = variadic(any(), mixed: true)),
          results: [final: state],
          attributes: [tag: optional(typed(Type.i8())), steps: optional(array_of(any()), default: [])],
          regions: [body: {:region, args: [state], size: 1}, rest: {:sized, 2}]

        defenum pace, [:slow, fast: 5]
        defenum gear, [:boots, :map], bits: true, format: "`[` $value `]`"
        deftype stop(at = integer(Type.i8()), note = optional(string())), traits: [:memref_element]

        defattr leg(pace = optional(pace(), default: :fast), via = list_of(float()), round = boolean()),
          name: "Leg.of-trip",
          format: "`<` struct(params) `>`"

        defop fan(), name: "fan.out", regions: [ways: variadic({:sized, 1})]

        defop jump(values = optional(shaped_of(any()))),
          attributes: [to: base("#builtin.symbol_ref")],
          successors: [next: {:args, :values}, others: :variadic],
          traits: [has_parent: :loop, symbol_user: :to]
      end
      """)

    export = &task(Mix.Tasks.Zirium.Dialect, [&1, "-r", &2, "--to", "irdl"])
    {0, irdl, ""} = export.("RoundTrip", original)
    assert {0, _, ""} = generate(dir, [put(dir, "trip.mlir", irdl), "--module", "BackAgain"])
    assert export.("BackAgain", "#{dir}/lib/back_again.ex") == {0, irdl, ""}
  end

  test "nothing is written over a file, unless forced", %{tmp_dir: dir} do
    mine = put(dir, "test/zirium/tally_test.exs", "mine")
    assert {1, "", errors} = generate(dir, ["tally"])
    assert errors =~ "test/zirium/tally_test.exs exists"
    assert {files(dir), File.read!(mine)} == {["test/zirium/tally_test.exs"], "mine"}
    assert {0, _, ""} = generate(dir, ["tally", "--force"])
    assert File.read!(mine) =~ "ExUnit"
  end

  test "a mistake is named", %{tmp_dir: dir} do
    for {argv, cause} <- [
          {[], "expected one name"},
          {["arith"], "MLIR has a dialect named arith"},
          {["my-dialect"], "snake_case"},
          {["missing.mlir"], "is not a file"},
          {~w(tally --module lower), "not a module's name"},
          {[@awkward, "--module", "One"], "has 2"},
          {[put(dir, "bad.mlir", "irdl.dialect @d {\n  nope\n}")], "bad.mlir:2:3: error"},
          {[put(dir, "caps.mlir", "irdl.dialect @Loud {}")], "invalid dialect name"}
        ] do
      assert {1, "", errors} = generate(dir, argv)
      assert errors =~ cause
    end

    assert files(dir) == []
  end
end
