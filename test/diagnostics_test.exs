defmodule Zirium.DiagnosticsTest do
  # No diagnostic may vanish: it is in the result of its call, or it is logged or printed.
  use ExUnit.Case

  import ExUnit.{CaptureIO, CaptureLog}
  import Zirium.{Assertions, TaskHelpers}

  alias Beaver.{Composer, MLIR}
  alias Beaver.MLIR.{Conversion, ConversionTarget, Rewrite, RewritePatternSet}
  alias Beaver.MLIR.Conversion.Plan
  alias Zirium.{Batch, DialectRegistry, Document, ParsedFile}

  defmodule Noisy do
    use Beaver.Slang, name: "noisy"
    alias Beaver.MLIR.{Attribute, Diagnostic, Operation, Type}

    defop one(), results: [Type.i32()], traits: [:pure], fold: &fold_one/2
    defop dated(), verify: &Diagnostic.emit(Operation.location(&1), "is dated", :warning)
    deftype relic(), verify: &warn_of_relic/1

    defp warn_of_relic(type),
      do: Diagnostic.emit(MLIR.Location.unknown(ctx: MLIR.context(type)), "is a relic", :warning)

    defp fold_one(_op, _constants), do: Attribute.integer(Type.i64(), 1)

    def folding, do: Plan.new(mode: :partial, folding_mode: :before_patterns)

    def breaking do
      [mode: :partial]
      |> Plan.new()
      |> Plan.add_legal_dialect("arith")
      |> Plan.add_conversion_pattern("noisy.dated", fn op, [], rewriter ->
        MLIR.RewriterBase.erase_op(rewriter, op)
        Zirium.IRHelpers.insert(rewriter, "arith.addi", [], [])
        :ok
      end)
    end
  end

  @misfolding ~s|func.func @f() -> i32 {\n  %0 = "noisy.one"() : () -> i32\n  return %0 : i32\n}|
  @misfolded "but folded to '1 : i64'"
  @dated ~s|"noisy.dated"() : () -> ()|
  # The parser makes the type, and so has it checked.
  @relic "func.func private @f(!noisy.relic)"
  @idle """
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @idle(%op: !transform.any_op {transform.consumed}) { transform.yield }
  }
  """
  @noisy ["--dialect", inspect(Noisy)]

  setup do: [ctx: Zirium.Dialects.context(Noisy)]

  defp opt(argv, input), do: task(Mix.Tasks.Zirium.Opt, @noisy ++ argv, input)
  defp occurrences(text, part), do: length(:binary.matches(text, part))

  describe "a call whose result has no place for them logs" do
    test "the error of a folder", %{ctx: ctx} do
      for run <- [
            &Composer.run!(Composer.append(&1, "canonicalize")),
            &Rewrite.apply_patterns!(&1, []),
            &({:ok, _} = MLIR.apply_(&1, [])),
            &Plan.run!(Noisy.folding(), &1),
            &Conversion.apply!(
              :partial,
              &1,
              ConversionTarget.create(ctx),
              RewritePatternSet.create(ctx)
            )
          ] do
        module = MLIR.Module.create!(@misfolding, ctx: ctx)
        assert capture_log(fn -> run.(module) end) =~ ~r/\[error\].*at -:2:8: .*#{@misfolded}/s
      end
    end

    test "the warning of a verifier", %{ctx: ctx} do
      module = MLIR.Module.create!(@dated, ctx: ctx, verify: false)
      file = Zirium.parse_text!(@dated)

      for run <- [
            fn -> {:ok, _} = MLIR.Module.create(@dated, ctx: ctx) end,
            fn -> {:ok, _} = MLIR.verify(module) end,
            fn -> MLIR.verify!(module) end,
            fn -> :ok = Document.verify_semantics(ParsedFile.lower_strict!(file, ctx: ctx)) end
          ] do
        log = capture_log(run)
        assert log =~ "[warning]" and occurrences(log, "is dated") == 1
      end
    end

    test "the warning of the parser", %{ctx: ctx} do
      assert capture_log(fn -> MLIR.Module.create!(@relic, ctx: ctx) end) =~ "is a relic"
    end

    test "nothing that it returns", %{ctx: ctx} do
      composer = Composer.append(MLIR.Module.create!(@misfolding, ctx: ctx), "canonicalize")

      refute capture_log(fn -> {:ok, _, [{:error, _, _, _}]} = Composer.run(composer) end) =~
               "noisy"
    end
  end

  test "a warning that no call can give is printed" do
    code = ~S"""
    alias Beaver.MLIR

    defmodule Aged do
      use Beaver.Slang, name: "aged"

      deftype thing(), verify: &MLIR.Diagnostic.emit(MLIR.Location.unknown(ctx: MLIR.context(&1)), "is aged", :warning)
    end

    ctx = MLIR.Context.create()
    Beaver.Slang.load(ctx, Aged)
    MLIR.Diagnostic.emit(MLIR.Location.file(name: "a", line: 1, column: 2, ctx: ctx), "alone", :remark)

    for make <- [&MLIR.Type.get("!aged.thing", ctx: &1), &MLIR.Attribute.get("[!aged.thing]", ctx: &1)] do
      ctx = MLIR.Context.create()
      Beaver.Slang.load(ctx, Aged)
      make.(ctx)
    end
    """

    assert Zirium.ChildVM.run(code) ==
             {"a:1:2: remark: alone\n" <> String.duplicate("unknown: warning: is aged\n", 2), 0}
  end

  describe "mix zirium.opt" do
    test "fails on an error that its step survived" do
      for flags <- [["--canonicalize"], ["--plan=#{inspect(Noisy)}.folding"]] do
        assert {1, "", errors} = opt(flags, @misfolding)
        assert errors =~ ~r/\A<stdin>:2:8: error: .*#{@misfolded}/
      end
    end

    test "goes on after such an error if it is expected" do
      source =
        String.replace(@misfolding, "i32\n  r", "i32 // expected-error {{but folded}}\n  r")

      assert {0, output, ""} = opt(["--canonicalize", "--verify-diagnostics"], source)
      assert output =~ "noisy.one"
    end

    @tag :tmp_dir
    test "keeps the log out of its output", %{tmp_dir: dir} do
      script =
        put(dir, "raising.exs", """
        defmodule Raising do
          use Beaver.Slang, name: "raising"
          defop one(), results: [Type.i32()], fold: fn _op, _constants -> raise "no luck" end
        end
        """)

      source = String.replace(@misfolding, "noisy", "raising")
      task = ~w(mix zirium.opt --dialect Raising --canonicalize -r) ++ [script]
      assert {1, "", errors} = command(dir, task, source)
      assert errors =~ ~r/^error: .*no luck\n.*raising.exs:3/m
    end

    @tag :tmp_dir
    test "fails on output that does not verify, in any form", %{tmp_dir: dir} do
      plan = "--plan=#{inspect(Noisy)}.breaking"

      for flags <- [[], ["--mlir-print-op-generic"], ["--emit-bytecode"], ["-o", "#{dir}/out"]] do
        assert {1, "", errors} = opt([plan | flags], @dated)
        assert errors =~ ~r/error: .*'arith.addi' op/
      end

      assert {1, "", _} = opt([plan, put(dir, "in.mlir", @dated), "--out-dir", "#{dir}/all"], "")
      refute File.exists?("#{dir}/out") or File.exists?("#{dir}/all/in.mlir")
    end
  end

  describe "a batch" do
    test "gives the warnings of parsing and verifying, each once" do
      opts = [dialects: [Noisy], steps: [& &1, & &1]]
      [ok: dated, ok: relic] = Batch.run([@dated, @relic], opts)
      assert [%{severity: :warning, kind: :syntax, message: "is a relic"}] = relic.diagnostics
      assert [%{severity: :warning, kind: :verification, message: "is dated"}] = dated.diagnostics

      [ok: read] = Batch.run([@dated], [registry: DialectRegistry.baseline()] ++ opts)
      assert read.diagnostics == dated.diagnostics
    end

    test "keeps the earlier ones when an item fails" do
      for opts <- [[steps: fn _ -> raise "no" end], [output: {:call, "absent", []}]] do
        [error: error] = Batch.run([@dated], [dialects: [Noisy]] ++ opts)
        assert %{message: "is dated"} = hd(error.diagnostics)
      end
    end

    test "fails an item on an error that its step survived, also inside a function" do
      for step <- ["canonicalize", &Rewrite.apply_patterns!(&1, [])] do
        [error: error] = Batch.run([@misfolding], dialects: [Noisy], steps: step)
        assert %{reason: :step, diagnostics: [%{severity: :error, line: 2}]} = error
        assert error.detail =~ @misfolded
      end
    end

    test "fails an item whose plan leaves IR that does not verify" do
      [error: error] = Batch.run([@dated], dialects: [Noisy], steps: Noisy.breaking())
      assert error.reason == :step and error.detail =~ "'arith.addi' op"
    end
  end

  describe "the test helpers" do
    test "see warnings, and errors that a step survived", %{ctx: ctx} do
      assert_diagnostics @dated, [warning: "is dated"], ctx: ctx
      assert_diagnostics @dated, [warning: "is dated"], ctx: ctx, steps: ["cse", & &1]
      assert_diagnostics @idle, [warning: "is not consumed"], ctx: ctx
      assert_diagnostics @relic, [warning: "is a relic"], ctx: ctx
      assert_expected_diagnostics @dated <> " // expected-warning {{is dated}}", ctx: ctx
      assert_diagnostics @misfolding, [error: @misfolded], ctx: ctx, steps: "canonicalize"
      assert_raise ExUnit.AssertionError, fn -> assert_diagnostics @dated, [], ctx: ctx end
    end

    @tag :tmp_dir
    test "check a file's warnings, or else print them", %{tmp_dir: dir} do
      setup = Zirium.Pipeline.Setup.new(dialects: [Noisy])
      run = &Zirium.Case.MlirFile.run(put(dir, "it.mlir", &1), setup, [])
      assert run.(@dated <> " // expected-warning {{is dated}}") == :ok
      assert_raise ExUnit.AssertionError, ~r/unexpected warning: is dated/, fn -> run.(@dated) end
      assert capture_io(:stderr, fn -> run.("// RUN: mlir-opt %s\n" <> @dated) end) =~ "is dated"
    end
  end
end
