defmodule Zirium.IRHelpers do
  @moduledoc false
  # Shorthands for tests that read and build IR.

  alias Beaver.{Changeset, MLIR}

  def parse(ctx, text), do: MLIR.Module.create!(text, ctx: ctx)

  def find(ir, name), do: hd(MLIR.Operation.descendants(ir, name))

  def names(ir), do: Enum.map(MLIR.Operation.descendants(ir), &MLIR.Operation.name/1)

  def result(op), do: MLIR.Operation.result(op, 0)

  @doc "A detached op."
  def build(ctx, name, arguments \\ [], results \\ []) do
    %Changeset{name: name, context: ctx}
    |> Changeset.add_argument(arguments)
    |> Changeset.add_result(results)
    |> MLIR.Operation.create()
  end

  @doc "An op at the rewriter's insertion point."
  def insert(rewriter, name, arguments \\ [], results \\ []) do
    MLIR.RewriterBase.insert(rewriter, build(MLIR.context(rewriter), name, arguments, results))
  end

  @doc "What `mlir-opt` prints for `text`. Raises if it refuses."
  def mlir_opt(text, flags \\ []) do
    path =
      Path.join(System.tmp_dir!(), "zirium-#{System.pid()}-#{System.unique_integer([:positive])}")

    File.write!(path, text)

    try do
      case System.cmd(Zirium.Runtime.Toolchain.tool!("mlir-opt"), [path | flags],
             stderr_to_stdout: true
           ) do
        {output, 0} -> String.trim_trailing(output) <> "\n"
        {output, _status} -> raise "mlir-opt refused the IR:\n#{output}"
      end
    after
      File.rm(path)
    end
  end

  @doc "The timeout for a case that expects `message`: short only if that is about a timeout."
  def timeout_for(message) do
    if is_binary(message) and message =~ "within", do: 200, else: 30_000
  end

  @doc "Waits for something that happens in the background, such as garbage collection."
  def eventually(check, tries \\ 1000) do
    cond do
      check.() -> true
      tries == 0 -> false
      true -> Process.sleep(10) == :ok and eventually(check, tries - 1)
    end
  end
end
