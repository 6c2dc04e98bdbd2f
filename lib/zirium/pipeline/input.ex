defmodule Zirium.Pipeline.Input do
  @moduledoc false
  # Reads the source of a run: with MLIR's parser, or with a registry's syntax.

  alias Beaver.MLIR
  alias Beaver.MLIR.{Location, Operation}
  alias Beaver.MLIR.Diagnostic.Sink
  alias Zirium.{DialectRegistry, Document, ParsedFile}
  alias Zirium.Pipeline.{Run, SourceReport}
  alias Zirium.Runtime.Native

  @type start :: {line :: pos_integer(), column :: pos_integer()}

  @spec bytecode?(binary()) :: boolean()
  def bytecode?(source), do: String.starts_with?(source, "ML\xEFR")

  @doc "The IR and the diagnostics of a source that starts later have their places in the file."
  @spec read(Run.t(), binary(), start(), DialectRegistry.t() | nil) :: Run.t()
  def read(run, source, {1, 1}, registry) do
    case parse(source, run.file, run.ctx, registry) do
      {:ok, ir} -> hold(run, ir)
      {:error, found} -> invalid(run, found)
    end
  end

  # Empty lines before the part would do too, but would make a file's cost quadratic in its parts.
  # It has a name of its own, so that the locations which it spells out stay as they are.
  def read(%{file: file} = run, source, {line, column}, registry) do
    part = "#{file} from line #{line}"

    move = fn found ->
      Enum.map(SourceReport.detach(found, :syntax), &move(&1, part, file, line - 1))
    end

    source = :binary.copy(" ", column - 1) <> source
    {parsed, warnings} = Sink.collect(move, fn -> parse(source, part, run.ctx, registry) end)
    Sink.report(warnings)

    case parsed do
      {:ok, ir} ->
        %{module: module} = run = hold(run, ir)

        # The module that is made around a part is located where the part starts.
        if Location.position(Operation.location(module)) == {part, 0, 0},
          do: Operation.set_location(module, Location.file(name: part, line: 1, column: column))

        Native.module_relocate(module, part, file, line - 1)
        run

      {:error, found} ->
        invalid(run, move.(found))
    end
  end

  @spec verify(Run.t()) :: Run.t()
  def verify(run) do
    case MLIR.verify(run.module) do
      {:ok, _module} -> run
      {:error, found} -> invalid(run, found)
    end
  end

  defp parse(source, file, ctx, registry) do
    if registry && not bytecode?(source) do
      source
      |> Zirium.parse_text!(registry: registry, file: file)
      |> ParsedFile.lower_strict(ctx: ctx)
    else
      MLIR.Module.create(source, ctx: ctx, file: file, verify: false)
    end
  end

  defp hold(run, %Document{module: module} = it), do: %{run | module: module, document: it}
  defp hold(run, module), do: %{run | module: module}

  defp move(diagnostic, part, file, lines) do
    moved = %{diagnostic | notes: Enum.map(diagnostic.notes, &move(&1, part, file, lines))}

    case moved do
      %{file: ^part, line: 0} -> %{moved | file: file}
      %{file: ^part, line: line} -> %{moved | file: file, line: line + lines}
      _elsewhere -> moved
    end
  end

  defp invalid(run, found) do
    Sink.report(found)
    %{run | failure: Enum.join(["the source is not valid" | SourceReport.detach(found)], "\n")}
  end
end
