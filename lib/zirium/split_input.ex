defmodule Zirium.SplitInput do
  @moduledoc false
  # Cuts a source into the parts of `--split-input-file`.

  alias Zirium.{Diagnostic, SourceReport}

  @marker "// -----"

  @spec marker() :: String.t()
  def marker, do: @marker

  @doc """
  The parts, and a warning for each near miss with the marker.

  Blanks before a part keep its lines and columns those of the file.
  """
  @spec split(binary(), String.t(), String.t()) :: {Enumerable.t(), [Diagnostic.t()]}
  def split(source, file, marker \\ @marker) do
    {parts, warnings} = split_with_starts(source, file, marker)
    {Stream.map(parts, &elem(&1, 0)), warnings}
  end

  @doc "Like `split/3`, but each part comes with the line and column where it starts."
  @spec split_with_starts(binary(), String.t(), String.t()) :: {Enumerable.t(), [Diagnostic.t()]}
  def split_with_starts(source, file, marker) do
    pieces = source |> String.replace_prefix("\uFEFF", "") |> String.split(marker)
    {placed, _end} = Enum.map_reduce(pieces, {1, 1}, &{{&1, &2}, advance(&2, &1 <> marker)})

    {Stream.map(placed, &{pad(&1), elem(&1, 1)}),
     Enum.flat_map(placed, &near_misses(&1, file, marker))}
  end

  defp pad({piece, {line, column}}),
    do: String.duplicate("\n", line - 1) <> String.duplicate(" ", column - 1) <> piece

  defp near_misses({piece, start}, file, marker) when byte_size(marker) > 2 do
    stem = binary_part(marker, 0, byte_size(marker) - 2)

    {warnings, _end} =
      piece
      |> String.split(stem)
      |> Enum.drop(-1)
      |> Enum.map_reduce(start, fn before, position ->
        {line, column} = position = advance(position, before <> stem)
        message = "near miss with file split marker"
        {SourceReport.new(:warning, message, {file, line, column}), position}
      end)

    warnings
  end

  defp near_misses(_piece, _file, _marker), do: []

  defp advance({line, column}, text) do
    case :binary.matches(text, "\n") do
      [] -> {line, column + byte_size(text)}
      breaks -> {line + length(breaks), byte_size(text) - elem(List.last(breaks), 0)}
    end
  end
end
