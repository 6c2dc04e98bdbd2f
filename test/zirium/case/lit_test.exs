defmodule Zirium.Case.LitTest do
  # Each file must get the verdict from `mlir_tests` that LLVM's lit gives it with `mlir-opt`.
  use ExUnit.Case, async: true

  import Zirium.TaskHelpers

  alias Zirium.Case.MlirFile

  @moduletag :tmp_dir
  @moduletag timeout: 300_000

  @check "// RUN: mlir-opt %s | FileCheck %s\n"
  @good "// RUN: mlir-opt %s\n"
  @bad "// RUN: mlir-opt %s\nnope\n"
  @invalid "func.func @f() {}\n"

  @scoped """
  // CHECK-LABEL: @f
  // CHECK-SAME: (%[[NAME:.*]]: i32)
  func.func @f(%a: i32) { return }
  // CHECK-LABEL: @g
  // CHECK-SAME: (%[[NAME]]: i32)
  func.func @g(%a: i32) { return }
  """

  @files [
    FAIL: @check <> @scoped,
    PASS: @check <> String.replace(@scoped, "NAME", "$NAME"),
    PASS: "// RUN: mlir-opt %s | FileCheck %s --enable-var-scope=false\n" <> @scoped,
    PASS: "// RUN: mlir-opt %s | FileCheck %s --enable-var-scope\n// CHECK: module",
    FAIL: "// RUN: mlir-opt %s | FileCheck %s --check-prefixes=CHECK,IDLE\n// CHECK: module",
    PASS: """
    // RUN: mlir-opt %s --split-input-file | FileCheck %s
    // CHECK: {{^}}}
    // CHECK-EMPTY:
    // CHECK-NEXT: {{^// -+$}}
    // -----
    // CHECK: {{^}}}
    // CHECK-EMPTY:
    // CHECK-EMPTY:
    """,
    FAIL: """
    // RUN: mlir-opt %s --split-input-file | FileCheck %s
    // CHECK: {{^}}}
    // CHECK-NEXT: {{^// -+$}}
    // -----
    """,
    PASS: "// RUN: mlir-opt %s --verify-diagnostics=only-expected\n" <> @invalid,
    FAIL: "// RUN: mlir-opt %s --verify-diagnostics=all\n" <> @invalid,
    FAIL: "// RUN: mlir-opt %s -verify-diagnostics=only-expected\n// expected-error {{absent}}\n",
    PASS: "// RUN: mlir-opt %s --split-input-file='// c'ut\nmodule @a {}\n// cut\nmodule @a {}\n",
    PASS: "// RUN: mlir-opt %s --emit-bytecode | mlir-opt | FileCheck %s\n// CHECK: module",
    XFAIL: "// XFAIL: *\n" <> @bad,
    XFAIL: "// XFAIL: *\n// RUN: mlir-opt %s --no-such-pass\n",
    XFAIL: "// XFAIL: *\n" <> @check <> "// CHECK: absent",
    XPASS: "// XFAIL: *\n" <> @good,
    XFAIL: "// XFAIL: system-windows, system-linux\n" <> @bad,
    FAIL: "// XFAIL: system-windows\n" <> @bad,
    PASS: "// XFAIL: !system-linux\n" <> @good,
    XFAIL: "// XFAIL: asserts && asserts || \\\n// XFAIL: !(asserts || cuda)\n" <> @bad,
    XFAIL: "// XFAIL: target={{.*-linux.*}}\n" <> @bad,
    UNSUPPORTED: "// REQUIRES: system-linux, asserts\n" <> @bad,
    FAIL: "// REQUIRES: asserts || system-linux\n" <> @bad,
    UNSUPPORTED: "// UNSUPPORTED: asserts, system-{{lin|un}}ux\n" <> @bad,
    PASS: "// UNSUPPORTED: system-windows\n" <> @good,
    PASS: @good <> "// END.\n// RUN: mlir-opt --no-such-pass\n// XFAIL: *\n"
  ]

  @config """
  import lit.formats
  config.name = "oracle"
  config.test_format = lit.formats.ShTest()
  config.suffixes = [".mlir"]
  config.available_features.update(["system-linux", "target=x86_64-pc-linux-gnu"])
  config.environment["PATH"] = lit_config.params["bin"]
  config.environment["FILECHECK_OPTS"] = "-enable-var-scope --allow-unused-prefixes=false"
  """

  test "each file gets the verdict that lit gives", %{tmp_dir: dir} do
    put(dir, "lit.cfg", @config)
    bin = Zirium.Runtime.Toolchain.bin_dir()

    files =
      for {{it, text}, n} <- Enum.with_index(@files), do: {put(dir, "#{n}.mlir", text), it, text}

    {1, report, ""} = command(dir, [Path.join(bin, "lit"), "-j1", "-Dbin=#{bin}", dir])

    for {path, verdict, text} <- files do
      assert report =~ ~r/^#{verdict}: oracle :: #{Path.basename(path)} /m,
             "lit differs on:\n#{text}"

      assert {verdict(path), text} == {if(verdict == :XFAIL, do: :PASS, else: verdict), text}
    end
  end

  test "a condition that cannot be read fails its own test", %{tmp_dir: dir} do
    for condition <- ["a &&", "(a", "a b", "a & b"] do
      path = put(dir, "it.mlir", "// REQUIRES: #{condition}\n")
      assert_raise ArgumentError, ~r/cannot read the condition/, fn -> verdict(path) end
    end
  end

  defp verdict(path) do
    if MlirFile.tags(path)[:skip],
      do: :UNSUPPORTED,
      else: with(:ok <- MlirFile.run(path, Zirium.Pipeline.Setup.new([]), []), do: :PASS)
  rescue
    error in ExUnit.AssertionError -> if error.message =~ "but it passed", do: :XPASS, else: :FAIL
  end
end
