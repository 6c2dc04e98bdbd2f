Code.require_file("../examples/modular/dialect.exs", __DIR__)
Code.require_file("../examples/modular/lowering.exs", __DIR__)

defmodule Zirium.MlirTest do
  use Zirium.Case, dialects: [Modular]

  mlir_tests "test/mlir/dialect"
  mlir_tests "test/mlir/lowering", steps: Modular.Lowering.plan()
  mlir_tests "test/mlir/upstream"

  # These files need no dialect of ours, so the real tools can follow their RUN lines too.
  for path <- Path.wildcard("test/mlir/upstream/*.mlir") do
    test "mlir-opt agrees with #{path}" do
      for line <- Zirium.Case.Directives.read(File.read!(unquote(path))).runs do
        command = ["-o", "pipefail", "-c", String.replace(line, "%s", unquote(path))]
        env = [{"PATH", "#{Zirium.Runtime.Toolchain.bin_dir()}:#{System.get_env("PATH")}"}]
        assert {_output, 0} = System.cmd("bash", command, env: env, stderr_to_stdout: true)
      end
    end
  end
end
