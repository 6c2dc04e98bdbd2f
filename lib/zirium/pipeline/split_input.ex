defmodule Zirium.Pipeline.SplitInput do
  @moduledoc false
  # Cuts a source into the parts of `--split-input-file`.

  alias Zirium.Diagnostic
  alias Zirium.Pipeline.{Input, SourceReport}

  @marker "// -----"

  @spec marker() :: String.t()
  def marker, do: @marker

  @doc "The parts, each with where it starts, and a warning for each near miss with the marker."
  @spec split(binary(), String.t(), String.t()) :: {[{binary(), Input.start()}], [Diagnostic.t()]}
  def split(source, file, marker) do
    pieces = source |> String.replace_prefix("\uFEFF", "") |> String.split(marker)
    {parts, _end} = Enum.map_reduce(pieces, {1, 1}, &{{&1, &2}, advance(&2, &1 <> marker)})
    {parts, Enum.flat_map(parts, &near_misses(&1, file, marker))}
  end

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
