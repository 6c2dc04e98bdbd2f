defmodule Zirium.CaseTest do
  use Zirium.Case, dialects: [__MODULE__.Dice]

  import Zirium.IRHelpers

  alias Beaver.MLIR
  alias Beaver.MLIR.Conversion.Plan

  defmodule Dice do
    use Beaver.Slang, name: "dice"

    defop roll(sides = Type.i32()), results: [Type.i32()], format: "$sides attr-dict"
  end

  @game """
  func.func @game(%sides: i32, %bonus: i32) -> i32 {
    %pips = dice.roll %sides {note = "%sides"}
    cf.br ^score(%pips : i32)
  ^score(%got: i32):
    %total = arith.subi %got, %bonus : i32
    return %total : i32
  }
  """

  defp failure(fun), do: assert_raise(ExUnit.AssertionError, fun).message

  test "a test is async, and its context has the dialects", %{ctx: ctx, async: async} do
    assert async
    assert MLIR.Context.registered?(ctx, "dice.roll")
  end

  describe "assert_ir_equal" do
    test "ignores names, layout and locations", %{ctx: ctx} do
      same = """
      module { func.func @game(%0: i32, %1: i32) -> i32 {
        %2 = "dice.roll"(%0) {note = "%sides"} : (i32) -> i32 loc("elsewhere":1:1)
        cf.br ^next(%2 : i32) ^next(%3: i32): %4 = arith.subi %3, %1 : i32 return %4 : i32 } }
      """

      assert_ir_equal @game, same
      assert_ir_equal parse(ctx, @game), same
      assert_ir_equal same, parse(Zirium.Dialects.context(Dice), @game)
    end

    test "sees other operands, attributes and types" do
      for {from, to} <- [
            {"%got, %bonus", "%bonus, %got"},
            {~s("%sides"), ~s("%bonus")},
            {"@game", "@play"}
          ] do
        assert failure(fn -> assert_ir_equal @game, String.replace(@game, from, to) end) =~
                 "differs"
      end

      assert failure(fn -> assert_ir_equal @game, String.replace(@game, "subi", "addi") end) =~
               """
                 ^bb1(%3: i32):  // pred: ^bb0
               -     %4 = arith.addi %3, %1 : i32
               +     %4 = arith.subi %3, %1 : i32
                     return %4 : i32
               """
    end

    test "compares an op wherever it is, aliases or not", %{ctx: ctx} do
      mapped =
        &"func.func @f(%x: index) { %y = affine.apply affine_map<(i) -> (i + #{&1})>(%x) return }"

      [_game, op] = MLIR.Operation.descendants(parse(ctx, @game <> mapped.(1)), "func.func")

      for it <- [op, MLIR.Operation.clone(op)] do
        assert_ir_equal it, mapped.(1)
        assert failure(fn -> assert_ir_equal it, mapped.(2) end) =~ "d0 + 2"
      end
    end

    test "shows text that does not parse" do
      assert failure(fn -> assert_ir_equal @game, "dice.toss" end) =~ "source:1:1: error"
    end
  end

  describe "diagnostics" do
    @twice "func.func private @f()\nfunc.func private @f()"

    test "match by severity, text and line" do
      assert_diagnostics @game, []
      assert_diagnostics @twice, error: "redefinition"
      assert_diagnostics @twice, [{:error, 2, ~r/symbol named 'f'/}, {:note, 1, "existing"}]

      for wrong <- [
            [],
            [warning: "redefinition"],
            [error: "other"],
            [{:error, 1, ""}],
            [error: "", error: ""]
          ] do
        assert failure(fn -> assert_diagnostics @twice, wrong end) =~
                 "found:\nsource:2:1: error: redefinition"
      end

      assert_raise ArgumentError, ~r/severity/, fn -> assert_diagnostics @twice, fatal: "" end
    end

    test "come from steps too" do
      plan = Plan.add_illegal_dialect(Plan.new(mode: :partial), "dice")
      assert_diagnostics @game, [{:error, 2, "dice.roll"}], steps: ["cse", plan]
      assert_diagnostics @game, [error: "not today"], steps: fn _ -> {:error, "not today"} end
    end

    test "may be announced in comments" do
      source = "// expected-error @+1 {{custom op 'dice.toss' is unknown}}\ndice.toss"
      assert_expected_diagnostics source

      assert failure(fn -> assert_expected_diagnostics String.replace(source, "+1", "+2") end) =~
               ~r/unexpected error.*was not produced/s
    end
  end

  test "assert_filecheck passes, and fails with FileCheck's report", %{ctx: ctx} do
    module = parse(ctx, @game)
    assert_filecheck module, "CHECK: %[[PIPS:.*]] = dice.roll\nCHECK-NEXT: cf.br ^bb1(%[[PIPS]] :"
    assert_filecheck module, ~s(ANY: "dice.roll"), prefix: "ANY", generic: true

    assert failure(fn -> assert_filecheck module, "CHECK: arith.addi" end) =~
             "checks:1:8: error: CHECK: expected string not found"

    assert failure(fn -> assert_filecheck module, "dice.roll" end) =~ "no check strings"

    assert failure(fn ->
             assert_filecheck module, "CHECK: return", flags: ["--implicit-check-not=dice"]
           end) =~
             "excluded string"
  end

  describe "a test file" do
    @describetag :tmp_dir

    defp run_file(%{tmp_dir: dir}, text, opts \\ []) do
      File.write!(Path.join(dir, "it.mlir"), text)

      Zirium.Case.MlirFile.run(
        Path.join(dir, "it.mlir"),
        Zirium.Pipeline.Setup.new(dialects: [Dice]),
        opts
      )
    end

    test "fails for each thing that it gets wrong", context do
      for {text, complaint} <- [
            {"dice.toss", "it.mlir:1:1: error: unexpected error"},
            {"#{@game}// -----\n// expected-error {{x}}", "it.mlir:9:4: error: expected error"},
            {"// CHECK: dice.toss\n#{@game}", "it.mlir:1:11: error: CHECK: expected string"},
            {"// RUN: mlir-opt %s\ndice.toss", "it.mlir:2:1: error: custom op"},
            {"// RUN: mlir-opt %s\n// RUN: mlir-opt %s | FileCheck %s\n", "no check strings"}
          ] do
        assert failure(fn -> run_file(context, text) end) =~ complaint
      end
    end

    test "goes through the steps, whatever its line ends", context do
      text = "// RUN: mlir-opt %s \\\n// RUN: | FileCheck %s\n// CHECK-NOT: cf.br\n#{@game}"

      for text <-
            for(
              ending <- ["\n", "\r\n", "\r"],
              do: "\uFEFF" <> String.replace(text, "\n", ending)
            ) do
        assert run_file(context, text, steps: "canonicalize") == :ok
        assert failure(fn -> run_file(context, text) end) =~ "excluded string"
      end
    end

    test "cannot run other programs or unknown passes", context do
      for line <- [
            "cat %s",
            "FileCheck %s",
            "mlir-opt %s 2>&1",
            "mlir-opt %s | FileCheck %s | mlir-opt"
          ] do
        assert_raise ArgumentError, ~r/cannot follow `RUN:/, fn ->
          run_file(context, "// RUN: #{line}")
        end
      end

      assert failure(fn -> run_file(context, "// RUN: mlir-opt --no-such-pass") end) =~
               "--no-such-pass is neither an option nor a pass"
    end

    test "may name files beside it, and give passes in any form", context do
      File.write!(Path.join(context.tmp_dir, "d.irdl"), "irdl.dialect @d { irdl.operation @op }")
      flags = "--irdl-file=%S/d.irdl --pass-pipeline=cse --canonicalize -o -"

      text =
        ~s|// RUN: mlir-opt %s #{flags} \| FileCheck %s\n// CHECK: "d.op"\n"d.op"() : () -> ()|

      assert run_file(context, text) == :ok
    end

    test "must exist", %{tmp_dir: dir} do
      assert_raise ArgumentError, ~r/no .mlir file/, fn -> Zirium.Case.MlirFile.list!(dir) end
    end
  end
end
