defmodule Beaver.ComposerTest do
  use ExUnit.Case, async: true

  import ExUnit.CaptureIO

  alias Beaver.{Composer, MLIR}
  alias Beaver.MLIR.{CAPI, HandleError, Operation, Pass, PassManager, Transform}

  @source """
  func.func @first(%x: i32) -> i32 {
    %one = arith.constant 1 : i32
    %a = arith.addi %x, %one : i32
    %b = arith.addi %x, %one : i32
    %c = arith.muli %a, %b : i32
    return %c : i32
  }
  func.func private @unused(%n: index) {
    affine.for %i = 0 to 4 {
      func.call @unused(%i) : (index) -> ()
    }
    return
  }
  """

  setup do
    ctx = MLIR.Context.create()
    %{ctx: ctx, module: MLIR.Module.create!(@source, ctx: ctx)}
  end

  defp mlir_opt(dir, arguments) do
    File.write!("#{dir}/in.mlir", @source)

    {text, 0} =
      System.cmd(Zirium.Runtime.Toolchain.tool!("mlir-opt"), ["#{dir}/in.mlir" | arguments])

    String.trim(text)
  end

  defp text(ir), do: String.trim(MLIR.to_string(ir))

  @tag :tmp_dir
  test "mlir-opt gives the same IR for the pipeline's text", %{module: module, tmp_dir: dir} do
    composer =
      module
      |> Composer.nested("func.func", [Transform.cse(), "canonicalize{top-down=false}"])
      |> Transform.affine_loop_unroll(unroll_factor: 2)
      |> Composer.append("lower-affine, convert-scf-to-cf")
      |> Transform.inline(default_pipeline: "cse,canonicalize")
      |> Transform.symbol_privatize(exclude: ["first", "other"])

    expected = mlir_opt(dir, ["--pass-pipeline=#{Composer.to_pipeline(composer)}"])
    assert {:ok, ^module, []} = Composer.run(composer)
    assert text(module) == expected
    refute expected =~ "affine.for"
  end

  @tag :tmp_dir
  test "text in the root's name means the root", %{module: module, tmp_dir: dir} do
    pipeline = "builtin.module(func.func(cse),symbol-dce)"
    module |> Composer.append(pipeline) |> Composer.run!()
    assert text(module) == mlir_opt(dir, ["--pass-pipeline=#{pipeline}"])
  end

  test "every generated function names a registered pass", %{ctx: ctx} do
    passes =
      for module <- [Transform, MLIR.Conversion],
          {name, 0} <- module.__info__(:functions),
          not String.match?("#{name}", ~r/^any_.*_type$/) do
        apply(module, name, [])
      end

    assert length(passes) > 250

    for pass <- passes do
      assert [ctx: ctx] |> Composer.new() |> Composer.append(pass) |> Composer.to_pipeline() =~
               pass.flag
    end
  end

  test "passes run on a function as the root", %{module: module} do
    function = MLIR.SymbolTable.lookup(module, "first")
    assert function |> Transform.cse() |> Composer.run!() == function
    assert length(Operation.descendants(module, "arith.addi")) == 1
  end

  test "the root and its symbols survive a run, and other handles go stale", %{module: module} do
    function = MLIR.SymbolTable.lookup(module, "first")
    [add, _] = Operation.descendants(module, "arith.addi")
    module |> Transform.canonicalize() |> Composer.run!()
    assert Operation.name(function) == "func.func"
    assert_raise HandleError, fn -> Operation.name(add) end
  end

  test "a mistake in the pipeline is named, and changes nothing", %{module: module} do
    [add, _] = Operation.descendants(module, "arith.addi")

    for {pass, exception, message} <- [
          {"canonicalise", RuntimeError,
           ~r/^Unexpected failure parsing pipeline: canonicalise, .*mean "canonicalize"/s},
          {"func.func(cse", RuntimeError, ~r/unbalanced parentheses/},
          {"cse{fast=1}", RuntimeError, ~r/no such option fast/},
          {"affine-scalrep", RuntimeError, ~r/did you intend to nest/},
          {{"func.func", Pass.new("convert-func-to-llvm")}, ArgumentError, ~r/its place/},
          {{"func.fun", "cse"}, ArgumentError, ~r/Did you mean "func.func"/},
          {{"scf.for", "cse"}, ArgumentError, ~r/not isolated from above/},
          {{"func.func", {"p", "builtin.module", & &1}}, ArgumentError, ~r/its place in the/},
          {String, ArgumentError, ~r/expected a pass/}
        ] do
      assert_raise exception, message, fn ->
        module |> Transform.cse() |> Composer.append(pass) |> Composer.run()
      end
    end

    assert Operation.name(add) == "arith.addi"

    assert_raise ArgumentError, ~r/\[:fast\]; the valid ones are .*:top_down/, fn ->
      Transform.canonicalize(fast: true)
    end
  end

  test "IR that does not verify is refused, whatever the options", %{module: module} do
    module |> Operation.descendants("func.return") |> hd() |> Operation.erase()

    assert {:error, [{:error, _, message, _} | _]} =
             module |> Transform.cse() |> Composer.run(verifier: false)

    assert message =~ "terminator"
  end

  test "a failing pass gives its diagnostics", %{module: module} do
    assert_raise ArgumentError, ~r/the pass pipeline failed\nat .*__transform_main/, fn ->
      module |> Transform.transform_interpreter() |> Composer.run!()
    end
  end

  describe "reports" do
    defp report(module, opts) do
      composer = module |> Transform.cse() |> Transform.cse() |> Transform.symbol_dce()
      capture_io(fn -> Composer.run!(composer, [output: :stdio] ++ opts) end)
    end

    defp dumps(text), do: for([_, dump] <- Regex.scan(~r/IR Dump (\w+ \w+)/, text), do: dump)

    test "print: true shows the IR around each pass", %{module: module} do
      assert length(dumps(report(module, print: true))) == 6
    end

    test "printing selects by name", %{module: module} do
      text = report(module, print: [before: ["symbol-dce"], generic: true, module_scope: true])
      assert dumps(text) == ["Before SymbolDCE"]
      assert text =~ ~s("arith.addi")
    end

    test "printing selects by change", %{module: module} do
      assert dumps(report(module, print: [only_on_change: true])) == [
               "After CSE",
               "After SymbolDCE"
             ]
    end

    test "timing lists each pass", %{module: module} do
      assert report(module, timing: true) =~ ~r/Execution time report.*CSE.*SymbolDCE/s
      assert report(module, []) == ""
    end
  end

  describe "a pass manager" do
    test "runs many times, in its own context only", %{ctx: ctx, module: module} do
      manager = [ctx: ctx] |> Composer.new() |> Transform.cse() |> Composer.init()

      for ir <- [module, MLIR.Module.create!(@source, ctx: ctx)] do
        assert PassManager.run(manager, ir) == {:ok, []}
        assert length(Operation.descendants(ir, "arith.addi")) == 1
      end

      foreign = MLIR.Module.create!("", ctx: MLIR.Context.create())
      assert_raise HandleError, ~r/another context/, fn -> PassManager.run(manager, foreign) end
      assert {PassManager.destroy(manager), PassManager.destroy(manager)} == {:ok, :ok}
      assert_raise HandleError, ~r/stale/, fn -> PassManager.run(manager, module) end
    end

    test "is built by the C API's names too", %{ctx: ctx, module: module} do
      manager = CAPI.mlirPassManagerCreate(ctx)

      CAPI.mlirPassManagerAddOwnedPass(
        manager,
        CAPI.mlirCreateConversionArithToLLVMConversionPass()
      )

      CAPI.mlirPassManagerAddOwnedPass(manager, CAPI.mlirCreateConversionConvertFuncToLLVMPass())
      assert {:ok, _} = PassManager.run(manager, module)
      assert text(module) =~ ~r/llvm.func @first.*llvm.add/s
    end
  end
end
