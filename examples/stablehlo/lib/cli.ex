defmodule StableHLO.CLI do
  @moduledoc "Runs programs that check themselves, and counts those that pass."

  alias Beaver.MLIR.ExecutionEngine
  alias StableHLO.Program

  @seconds 60

  @doc "Gives the exit status. Progress goes to standard error."
  @spec main([Path.t()]) :: 0..2
  def main([]) do
    IO.puts(:stderr, "usage: mix run examples/stablehlo/run.exs FILE_OR_FOLDER...")
    2
  end

  def main(paths) do
    files = Enum.flat_map(paths, &files/1)

    failures =
      for {{:ok, outcome}, done} <-
            files |> Task.async_stream(&run/1, timeout: :infinity) |> Stream.with_index(1),
          IO.write(:stderr, "\r#{done}/#{length(files)}"),
          outcome != :ok,
          do: outcome

    IO.puts(:stderr, "")

    for {file, cause} <- failures,
        do: IO.puts("FAIL #{file}\n#{String.replace(cause, ~r/^/m, "  ")}")

    IO.puts("#{length(files) - length(failures)} of #{length(files)} pass")
    if failures == [] and files != [], do: 0, else: 1
  end

  defp files(path) do
    if File.dir?(path) do
      for name <- Enum.sort(File.ls!(path)),
          inner = Path.join(path, name),
          File.dir?(inner) or Path.extname(name) == ".mlir",
          file <- files(inner),
          do: file
    else
      [path]
    end
  end

  # The code runs in a process of its own, so that neither a fault nor an endless loop stops the rest.
  defp run(file) do
    program = Program.compile!(File.read!(file), file: file, isolated: true, opt_level: 0)

    try do
      Program.call!(program, [], timeout: 1000 * @seconds)
      :ok
    after
      ExecutionEngine.destroy(program.engine)
    end
  rescue
    error -> {file, Exception.message(error)}
  end
end
