defmodule Zirium.Case.FileCheck do
  @moduledoc false
  # Runs LLVM's FileCheck.

  @doc "Matches `input` against checks, which are text or a file. An error has FileCheck's report."
  @spec run(binary(), {:text, binary()} | {:file, Path.t()}, [String.t()], Enumerable.t()) ::
          :ok | {:error, String.t()}
  def run(input, checks, flags, env \\ []) do
    program = Zirium.Runtime.Toolchain.tool!("FileCheck")
    name = "zirium-filecheck-#{System.pid()}-#{System.unique_integer([:positive])}"
    folder = Path.join(System.tmp_dir!(), name)
    File.mkdir!(folder)

    try do
      write = fn name, text -> tap(Path.join(folder, name), &File.write!(&1, text)) end

      checks =
        case checks do
          {:text, text} -> write.("checks", text)
          {:file, path} -> path
        end

      arguments = [checks, "--input-file=" <> write.("input", input) | flags]

      case System.cmd(program, arguments, stderr_to_stdout: true, env: env) do
        {_output, 0} -> :ok
        {report, _status} -> {:error, String.replace(report, folder <> "/", "")}
      end
    after
      File.rm_rf(folder)
    end
  end
end
