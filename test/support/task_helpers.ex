defmodule Zirium.TaskHelpers do
  @moduledoc false
  # Runs a Mix task, or a program, and gives `{status, standard output, standard error}`.

  import ExUnit.CaptureIO

  @doc "In this VM. Standard error is shared, so the test cannot be async."
  def task(module, argv, input \\ "") do
    {{status, output}, errors} =
      with_io(:stderr, fn ->
        with_io([input: input, capture_prompt: false], fn -> status(module, argv) end)
      end)

    {status, output, errors}
  end

  @doc "As a process of its own, which keeps its streams in `dir`."
  def command(dir, [_program | _] = words, input \\ "", opts \\ []) do
    [from, errors] = for name <- ~w(stdin stderr), do: Path.expand(".#{name}", dir)
    File.write!(from, input)
    script = ~S(from=$1 errors=$2; shift 2; exec "$@" <"$from" 2>"$errors")
    opts = [env: [{"MIX_ENV", "test"}]] ++ opts
    {output, status} = System.cmd("sh", ["-c", script, "sh", from, errors | words], opts)
    {status, output, File.read!(errors)}
  end

  def put(dir, name, contents) do
    path = Path.join(dir, name)
    File.mkdir_p!(Path.dirname(path))
    File.write!(path, contents)
    path
  end

  defp status(module, argv) do
    module.run(argv)
    0
  rescue
    error in Mix.Error -> with :ok <- IO.puts(:stderr, error.message), do: 1
  catch
    :exit, {:shutdown, status} -> status
  end
end
