defmodule Zirium.Pipeline.Timing do
  @moduledoc false
  # The report of `--mlir-timing`: the rows of MLIR's pass timers among those of our own steps.

  @rule "===#{String.duplicate("-", 73)}===\n"
  @heading "#{@rule}                         ... Execution time report ...\n#{@rule}"

  @typedoc "Rows are the latest first. A name's indentation shows its nesting."
  @type t :: %{started: float(), lap: float(), rows: [{String.t(), seconds :: float()}]}

  @spec start() :: t()
  def start, do: %{started: now(), lap: now(), rows: []}

  @doc "Books the time since the last lap under `name`, or as the rest for `nil`."
  @spec lap(t(), String.t() | nil) :: t()
  def lap(times, name) do
    now = now()

    rows =
      case times.rows do
        rows when name == nil -> rows
        [{^name, earlier} | rows] -> [{name, earlier + now - times.lap} | rows]
        rows -> [{name, now - times.lap} | rows]
      end

    %{times | lap: now, rows: rows}
  end

  @doc "Takes the wall times out of what a pass manager reported, and gives the remaining text."
  @spec take_passes(t(), String.t()) :: {String.t(), t()}
  def take_passes(times, report) do
    [other | table] = String.split(report, @heading, parts: 2)

    rows =
      for [_, seconds, name] <-
            Regex.scan(~r/^.* (\d+\.\d+) \( *[\w.-]+%\)  (.*)$/m, Enum.join(table)),
          name not in ["Rest", "Total"],
          do: {name, String.to_float(seconds)}

    {other, %{times | rows: Enum.reverse(rows, times.rows)}}
  end

  @spec report(t()) :: iodata()
  def report(times) do
    total = max(times.lap - times.started, 1.0e-9)

    booked =
      Enum.sum(for {name, time} <- times.rows, not String.starts_with?(name, " "), do: time)

    rows =
      for {name, time} <-
            Enum.reverse(times.rows, [{"Rest", max(total - booked, 0.0)}, {"Total", total}]),
          do: [number(time, 4, 10), " (", number(100 * time / total, 1, 5), "%)  ", name, "\n"]

    [
      @heading,
      "  Total Execution Time: #{number(total, 4, 0)} seconds\n\n",
      "  ----Wall Time----  ----Name----\n" | rows
    ]
  end

  defp number(value, decimals, width),
    do: value |> :erlang.float_to_binary(decimals: decimals) |> String.pad_leading(width)

  defp now, do: System.monotonic_time(:microsecond) / 1.0e6
end
