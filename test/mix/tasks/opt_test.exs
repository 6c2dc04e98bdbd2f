defmodule Mix.Tasks.Zirium.OptTest do
  use ExUnit.Case

  import Zirium.TaskHelpers

  alias Beaver.MLIR.Conversion.Plan
  alias Zirium.TestPlugins
  alias Zirium.Runtime.Toolchain

  @moduletag :tmp_dir
  @moduletag timeout: 300_000

  @loops "test/fixtures/opt/loops.mlir"
  @parts "test/fixtures/opt/parts.mlir"
  @irdl "test/fixtures/irdl/verdicts/parcel"

  defmodule Twin do
    use Beaver.Slang, name: "twin"

    defop add(left = Type.i32(), right = left),
      results: [sum: left],
      format: "$left `and` $right attr-dict"

    def plan, do: Plan.add_rename(target(), "twin.add", "arith.addi")

    def target,
      do:
        [mode: :partial]
        |> Plan.new()
        |> Plan.add_illegal_dialect("twin")
        |> Plan.add_legal_dialect("arith")

    def raising,
      do: Plan.add_conversion_pattern(target(), "twin.add", fn _, _, _ -> raise "no luck" end)

    def other, do: :no_plan
  end

  @twin ["--dialect", inspect(Twin)]
  @sum """
  func.func @sum(%a: i32, %b: i32) -> i32 {
    %unused = twin.add %a and %a
    %0 = twin.add %a and %b
    return %0 : i32
  }
  """

  @located """
  func.func @f(%a: i32, %b: i32 loc("<stdin>":1:1)) {
    cf.br ^next(%a : i32)
  ^next(%c: i32):
    return loc("<stdin>":2:3)
  }
  """

  defp opt(argv, input \\ ""), do: task(Mix.Tasks.Zirium.Opt, argv, input)

  defp stock(dir, argv, input \\ ""),
    do: command(dir, [Toolchain.tool!("mlir-opt") | argv], input)

  defp plan(function), do: ["--plan", "#{inspect(Twin)}.#{function}"]

  describe "as mlir-opt" do
    for argv <- [
          [@loops],
          [@loops, "--inline", "-cse", "--canonicalize=max-iterations=1 top-down=false"],
          [
            "--affine-loop-tile=tile-size=2",
            "--lower-affine",
            @loops,
            "--convert-scf-to-cf"
          ],
          [@loops, "--buffer-deallocation-pipeline"],
          [@loops, "--pass-pipeline=builtin.module(func.func(cse,lower-affine),symbol-dce)"],
          [@loops, "-p", " any(cse) ", "-o", "-"],
          [@loops, "--mlir-print-op-generic", "--mlir-print-debuginfo", "--emit-bytecode=0"],
          [@loops, "--cse", "--symbol-dce", "--mlir-print-ir-after-all"],
          [@parts, "--split-input-file", "--verify-diagnostics", "--mlir-print-debuginfo"],
          [@parts, "--split-input-file", "--verify-diagnostics", "--output-split-marker=// =="]
        ] do
      test Enum.join(argv, " "), %{tmp_dir: dir} do
        assert {0, _, _} = expected = stock(dir, unquote(argv))
        assert opt(unquote(argv)) == expected
      end
    end

    test "standard input, good and bad", %{tmp_dir: dir} do
      for {status, argv, input} <- [
            {0, [], ""},
            {0, ["-", "--mlir-print-debuginfo"], File.read!(@loops)},
            {0, ["--allow-unregistered-dialect"], ~s["no.such"() : () -> ()]},
            {1, [], ~s["no.such"() : () -> ()]},
            {1, [], "func.func @f() {\n\t%a = arith.addi %b,\t%b : i32\n\treturn\n}"},
            {1, ["--split-input-file"], String.replace(File.read!(@parts), "expected-", "")},
            {0, ["--split-input-file=// cut"], "// ----\n// cut\nmodule @b {}\n// cup\n"},
            {0, ~w(--split-input-file --mlir-print-debuginfo), "\n\n// ----- " <> @located},
            {1, ["--split-input-file"], "\n// ----- nope\n// -----\n#{@located}#{@located}"},
            {1, ["--verify-diagnostics"], "\nfunc.func @f() {}"},
            {0, ["--verify-diagnostics=only-expected"], "func.func @f() {}"},
            {1, [], ~s[func.func @f() {} loc(callsite("a":1:2 at callsite("b":3:4 at "c":5:6)))]},
            {1, ["--convert-to-llvm=filter-dialects=nope"], "module {}"}
          ] do
        assert {^status, _, _} = expected = stock(dir, argv, input)
        assert opt(argv, input) == expected
      end
    end

    test "an expectation that is not met fails", %{tmp_dir: dir} do
      input = "// expected-remark {{never}}\n"
      {1, output, errors} = stock(dir, ["--verify-diagnostics"], input)
      assert opt(["--verify-diagnostics"], input) == {1, output, String.replace(errors, "~", "")}
    end

    test "--irdl-file", %{tmp_dir: dir} do
      argv = ["--irdl-file=#{@irdl}.irdl.mlir", "#{@irdl}.cases.mlir", "--split-input-file"]
      {1, output, _errors} = stock(dir, argv)
      assert output =~ "parcel."
      assert {1, ^output, _our_wording} = opt(argv)
    end

    test "plugins", %{tmp_dir: dir} do
      plugins = for kind <- ~w(dialect pass), do: "--load-#{kind}-plugin=#{TestPlugins.gauge()}"
      probe = ~s[func.func @f(%a: T) -> T { %0 = "gauge.probe"(%a) : (T) -> T\n return %0 : T }]
      [good, bad] = for type <- ~w(i8 f32), do: String.replace(probe, "T", type)
      strip = ["--pass-pipeline=builtin.module(gauge-strip)" | plugins]

      for {status, argv, input} <- [{0, plugins, good}, {0, strip, good}, {1, plugins, bad}] do
        assert {^status, _, _} = expected = stock(dir, argv, input)
        assert opt(argv, input) == expected
      end

      assert opt(["--gauge-strip" | plugins], good) == opt(strip, good)
    end

    test "--emit-bytecode, and reading it", %{tmp_dir: dir} do
      {0, bytecode, ""} = stock(dir, [@loops, "--emit-bytecode"])
      assert opt([@loops, "--emit-bytecode", "-o=#{dir}/bc"]) == {0, "", ""}
      assert File.read!("#{dir}/bc") == bytecode
      assert opt(["#{dir}/bc"]) == stock(dir, ["#{dir}/bc"])
    end

    test "--mlir-timing has the same rows", %{tmp_dir: dir} do
      argv = [@loops, "--mlir-timing", "--cse", "--affine-scalrep", "--mlir-disable-threading"]
      mask = fn {0, output, report} -> {output, String.replace(report, ~r/ *\d+\.\d+/, "N")} end
      assert mask.(opt(argv)) == mask.(stock(dir, argv))
      assert {0, _, threaded} = opt(Enum.drop(argv, -1))
      assert threaded =~ "%)    AffineScalarReplacement\n"
    end
  end

  describe "-o" do
    test "leaves the old file after a failure, and nothing else", %{tmp_dir: dir} do
      path = put(dir, "out.mlir", "old")
      assert {1, "", _errors} = opt([@parts, "--split-input-file", "-o", path])
      assert {File.ls!(dir), File.read!(path)} == {["out.mlir"], "old"}
      assert {1, "", errors} = opt([@loops, "-o", "#{dir}/no/out.mlir"])
      assert errors =~ "no such file or directory"
    end

    test "may be the input, and keeps a link and a mode", %{tmp_dir: dir} do
      path = put(dir, "real.mlir", "")
      File.chmod!(path, 0o600)
      File.ln_s!("real.mlir", "#{dir}/link.mlir")
      assert opt([path, "-o", "#{dir}/link.mlir"]) == {0, "", ""}
      assert {File.read!(path), rem(File.stat!(path).mode, 0o1000)} == {"module {\n}\n\n", 0o600}
    end
  end

  describe "dialects and plans" do
    test "plans and passes run in the order of their flags" do
      assert {0, lowered_last, ""} = opt(@twin ++ ["--cse" | plan(:plan)], @sum)
      assert {0, lowered_first, ""} = opt(@twin ++ plan(:plan) ++ ["--cse"], @sum)
      assert lowered_last =~ "arith.addi %arg0, %arg0"
      refute lowered_first =~ "arith.addi %arg0, %arg0"
      assert lowered_first =~ "arith.addi %arg0, %arg1"
    end

    test "--trace-patterns tells of each trial on standard error, also in a run that fails" do
      assert {0, output, trace} = opt(@twin ++ ["--trace-patterns" | plan(:plan)], @sum)
      assert {0, ^output, ""} = opt(@twin ++ plan(:plan), @sum)
      assert [first, second] = String.split(trace, "\n", trim: true)
      assert first =~ ~r/^twin.add at <stdin>:2:13: .*: applied$/
      assert second =~ ~r/^twin.add at <stdin>:3:8: .*: applied$/

      assert {1, "", errors} = opt(@twin ++ ["--trace-patterns" | plan(:raising)], @sum)
      assert errors =~ ~r/^twin.add at <stdin>:2:13: twin.add: failed/m
    end

    test "a plan's failure points at the op, and at the callback" do
      assert {1, "", errors} = opt(@twin ++ plan(:target), @sum)

      assert errors =~
               ~r/^<stdin>:2:13: error: .*twin.add.*\n  %unused = twin.add %a and %a\n {12}\^\n/m

      assert {1, "", errors} = opt(@twin ++ plan(:raising), @sum)
      assert errors =~ "no luck"
      assert errors =~ "opt_test.exs:"
    end

    test "--registry and --preset read and print foreign syntax among MLIR's own", %{tmp_dir: dir} do
      registry =
        put(
          dir,
          "r.json",
          ~s({"builtins": [], "operation_shapes": [{"name": "kiln.mix", "shape": "binary_operands"}]})
        )

      source = """
      func.func @f(%a: tensor<2xi32>) -> tensor<2xi32> {
        %unused = arith.constant 1 : i32
        %0 = stablehlo.add %a, %a : tensor<2xi32>
        %1 = kiln.mix %0, %a : tensor<2xi32>
        %2 = math.absi %1 : tensor<2xi32>
        return %2 : tensor<2xi32>
      }
      """

      flags = ["--registry", registry, "--preset=stablehlo", "--cse"]
      assert {0, output, ""} = opt(flags, source)
      for op <- ~w(stablehlo.add kiln.mix math.absi), do: assert(output =~ "= #{op} %")
      refute output =~ "arith.constant"
      assert opt(flags, output) == {0, output, ""}

      {0, generic, ""} = opt(["--mlir-print-op-generic" | flags], source)
      assert {0, _, ""} = stock(dir, ["--allow-unregistered-dialect"], generic)
      assert {1, "", "<stdin>:4:" <> _} = opt(["--preset=stablehlo"], source)

      split = ~w(--split-input-file --mlir-print-debuginfo)
      assert {0, located, ""} = opt(split ++ flags, "// -----\n" <> source)
      assert located =~ ~s["<stdin>":5:8] and not (located =~ "from line")

      assert {1, _, "<stdin>:5:" <> _} =
               opt(["--preset=stablehlo" | split], "// -----\n" <> source)

      assert {0, output, ""} = opt(["--preset=stablehlo" | @twin], @sum)
      assert output =~ "twin.add %arg0 and %arg1"
    end
  end

  describe "--run" do
    test "reports code that faults or does not end" do
      source =
        "func.func @f(%a: i32, %b: i32) -> i32 { %q = arith.divsi %a, %b : i32\n return %q : i32 }"

      assert {1, "", errors} = opt(~w(--run f 1 0), source)
      assert errors =~ "divided by zero"

      source = "func.func @f() { cf.br ^again\n ^again: cf.br ^again }"
      assert {1, "", errors} = opt(~w(--time-limit 200 --run f), source)
      assert errors =~ "within 200 ms"
    end

    test "tells to lower an op that is left" do
      assert {1, "", errors} = opt(@twin ++ ~w(--run sum 1 2), @sum)
      assert errors =~ ~r/^<stdin>:2:13: note: lower this op first/m
    end

    test "calls the lowered function" do
      assert opt(@twin ++ ["--run", "sum", "50", "-8" | plan(:plan)], @sum) == {0, "42\n", ""}
    end

    test "takes floats, booleans and memrefs, also after passes have lowered them" do
      source = """
      func.func @f(%m: memref<?x2xf32>, %x: f32, %b: i1) -> (f32, i1) {
        %c0 = arith.constant 0 : index
        %old = memref.load %m[%c0, %c0] : memref<?x2xf32>
        memref.store %x, %m[%c0, %c0] : memref<?x2xf32>
        return %old, %b : f32, i1
      }
      """

      for passes <- [[], ["--convert-to-llvm", "--reconcile-unrealized-casts"]] do
        assert opt(passes ++ ["--run=f", "inout:[[0.5, 2], [3,4]]", "-inf", "true"], source) ==
                 {0, "0.5\ntrue\n[[-inf, 2.0], [3.0, 4.0]]\n", ""}
      end

      assert {1, "", errors} = opt(~w(--run f [[1,2] 1 true), source)
      assert errors =~ "cannot read the value [[1,2]"
    end

    test "says what does not fit" do
      for {argv, cause} <- [
            {~w(--run sum 1) ++ plan(:plan), "takes 2 arguments"},
            {~w(--run sum 1 0.5) ++ plan(:plan), "0.5 does not fit in i32"},
            {~w(--run sun 1 2) ++ plan(:plan), ~s("sum")},
            {~w(--run sum 1 2), "%unused = twin.add %a and %a\n            ^\n"}
          ] do
        assert {1, "", errors} = opt(@twin ++ argv, @sum)
        assert errors =~ cause
      end
    end
  end

  test "a mistake on the command line is named" do
    for {argv, cause} <- [
          {~w(--canonicalise), "Did you mean --canonicalize?"},
          {~w(--split-input-files), "Did you mean --split-input-file?"},
          {~w(--cse=speed=9), "speed"},
          {~w(--pass-pipeline=cse), "wrapped with the anchor"},
          {["-p", "func.func(cse)"], "write 'builtin.module(func.func(cse))'"},
          {["-p", "builtin.module(nope)"], "'nope' does not refer to a registered pass"},
          {["-p", "builtin.module(cse)", "--cse"], "can't be used with individual pass"},
          {~w(-o), "-o needs a value"},
          {~w(-o a -o b), "only once"},
          {~w(--emit-bytecode=yes), "true or false"},
          {~w(a.mlir b.mlir), "need --out-dir"},
          {~w(test), "is a folder"},
          {~w(missing.mlir), "cannot open input file 'missing.mlir'"},
          {~w(--irdl-file missing.mlir), "missing.mlir:0:0: error: cannot read the file"},
          {~w(--load-dialect-plugin ./no.so), "cannot find the dialect plugin"},
          {~w(--dialect No.Such), "there is no module No.Such"},
          {~w(--dialect Enum), "uses Beaver.Slang"},
          {~w(--plan plan), "Module.function"},
          {plan(:absent), "there is no function"},
          {plan(:other), "got: :no_plan"},
          {~w(--require no.exs), "no such file"},
          {~w(--preset nope), "nope"},
          {~w(--registry no.json), "no.json"}
        ] do
      assert {1, "", errors} = opt(argv)
      assert errors =~ cause
    end
  end

  test "resources are kept", %{tmp_dir: dir} do
    own = ~s(module attributes {a.w = dense_resource<w> : tensor<1xi8>} {}\n)
    own = own <> ~s({-# dialect_resources: {builtin: {w: "0x0100000007"}} #-})
    assert {0, output, ""} = stock(dir, [], own)
    assert output =~ "0x0100000007" and opt([], own) == {0, output, ""}

    external = ~s({-# external_resources: {tool: {key: "value"}} #-})
    assert {0, output, ""} = stock(dir, [], external)
    assert output =~ ~s(key: "value") and opt([], external) == {0, output, ""}
  end

  test "diagnostics have colour on request" do
    assert {1, "", errors} = opt(["--color"], "nope")
    assert errors =~ "\e[1;31merror: "
  end

  describe "as a process" do
    test "bytes pass through the standard streams", %{tmp_dir: dir} do
      {0, bytecode, ""} = stock(dir, [@loops, "--emit-bytecode"])
      expected = stock(dir, ["--emit-bytecode", "--cse"], bytecode)
      assert command(dir, ~w(mix zirium.opt --emit-bytecode --cse), bytecode) == expected
    end

    test "a failure has status 1, and only diagnostics", %{tmp_dir: dir} do
      assert command(dir, ~w(mix zirium.opt), "nope") == stock(dir, [], "nope")
    end

    test "-o /dev/stdout adds to a file that the shell appends to", %{tmp_dir: dir} do
      log = put(dir, "log", "earlier\n")
      script = ~S(mix zirium.opt -o /dev/stdout >>"$0")
      assert command(dir, ["sh", "-c", script, log]) == {0, "", ""}
      assert File.read!(log) == "earlier\nmodule {\n}\n\n"
    end

    test "diagnostics have colour on a terminal", %{tmp_dir: dir} do
      session = "stty cols 80 rows 24; echo nope | NO_COLOR= TERM=xterm mix zirium.opt"
      assert {1, screen, ""} = command(dir, ["script", "-qec", session, "/dev/null"])
      assert screen =~ "\e[1;31merror: "
    end

    test "scripts/run passes its arguments on, from any folder", %{tmp_dir: dir} do
      argv = ~w(-r load.exs --mod-compile)
      words = [Path.expand("scripts/run") | argv] ++ ~w(--run series 2 -- series.mlir)
      assert {0, "500000004\n", _build} = command(dir, words, "", cd: "examples/modular")
    end
  end
end
