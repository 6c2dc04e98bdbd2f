defmodule Zirium.Pipeline.Input do
  @moduledoc false
  # Reads the source of a run: with MLIR's parser, or with a registry's syntax.

  alias Beaver.MLIR
  alias Beaver.MLIR.{Location, Operation}
  alias Beaver.MLIR.Diagnostic.Sink
  alias Zirium.{DialectRegistry, Document, ParsedFile}
  alias Zirium.Pipeline.{Run, SourceReport}

  @type start :: {line :: pos_integer(), column :: pos_integer()}

  @spec bytecode?(binary()) :: boolean()
  def bytecode?(source), do: String.starts_with?(source, "ML\xEFR")

  @doc "Blanks before a source that starts later keep its lines and columns those of the file."
  @spec read(Run.t(), binary(), start(), DialectRegistry.t() | nil) :: Run.t()
  def read(run, source, {line, column} = start, registry) do
    source = if start == {1, 1}, do: source, else: blanks(line, column) <> source

    case parse(source, run, registry) do
      {:ok, %Document{module: module} = it} -> place(%{run | module: module, document: it}, start)
      {:ok, module} -> place(%{run | module: module}, start)
      {:error, found} -> invalid(run, found)
    end
  end

  @spec verify(Run.t()) :: Run.t()
  def verify(run) do
    case MLIR.verify(run.module) do
      {:ok, _module} -> run
      {:error, found} -> invalid(run, found)
    end
  end

  defp blanks(line, column), do: :binary.copy("\n", line - 1) <> :binary.copy(" ", column - 1)

  defp parse(source, %{ctx: ctx, file: file}, registry) do
    if registry && not bytecode?(source) do
      source
      |> Zirium.parse_text!(registry: registry, file: file)
      |> ParsedFile.lower_strict(ctx: ctx)
    else
      MLIR.Module.create(source, ctx: ctx, file: file, verify: false)
    end
  end

  # The module around a later part is located where that part starts.
  defp place(%{module: module, file: file} = run, {line, column} = start) do
    if start != {1, 1} and Location.position(Operation.location(module)) == {file, 0, 0} do
      Operation.set_location(module, Location.file(name: file, line: line, column: column))
    end

    run
  end

  defp invalid(run, found) do
    Sink.report(found)
    %{run | failure: Enum.join(["the source is not valid" | SourceReport.detach(found)], "\n")}
  end
end
