defmodule Zirium.Case.Comparison do
  @moduledoc false
  # Compares IR by its generic form, which shows everything and ignores the names of the source.

  alias Beaver.{MLIR, Walker}
  alias Beaver.MLIR.Operation

  @context_lines 3

  @doc "Text for a single op is parsed into a module. This takes it out if `other` is such an op."
  @spec like(MLIR.Module.t(), term()) :: MLIR.ir()
  def like(module, other) do
    with %Operation{} <- other,
         false <- module?(other),
         [op] <- Enum.to_list(Walker.operations(MLIR.Module.body(module))) do
      op
    else
      _whole -> module
    end
  end

  @doc "The lines that differ, or `nil` if the two are equal."
  @spec diff(MLIR.ir(), MLIR.ir()) :: String.t() | nil
  def diff(actual, expected) do
    both = fn opts -> {text(expected, opts), text(actual, opts)} end

    case both.(generic: true) do
      {same, same} ->
        nil

      generic ->
        # Custom syntax reads better, but it may hide the difference, and needs IR that verifies.
        {left, right} = custom = both.([])
        readable? = left != right and MLIR.verify?(actual) and MLIR.verify?(expected)
        lines(if readable?, do: custom, else: generic)
    end
  end

  defp module?(op), do: Operation.name(op) == "builtin.module"

  # Only an op with no parent is printed with aliases, and only others are numbered from within
  # their surroundings. Undoing both makes an op look the same wherever it is.
  defp text(ir, opts),
    do: ir |> MLIR.to_string(opts) |> String.trim() |> expand_aliases() |> renumber()

  defp expand_aliases(text) do
    {definitions, rest} =
      text |> String.split("\n") |> Enum.split_while(&String.starts_with?(&1, ["#", "!"]))

    aliases =
      Enum.reduce(definitions, %{}, fn line, aliases ->
        [name, value] = String.split(line, " = ", parts: 2)
        Map.put(aliases, name, substitute(value, aliases))
      end)

    substitute(Enum.join(rest, "\n"), aliases)
  end

  defp renumber(text) do
    names = for ["%" <> _ = name] <- Regex.scan(tokens(), text), uniq: true, do: name
    substitute(text, Map.new(Enum.with_index(names, &{&1, "%#{&2}"})))
  end

  defp substitute(text, names), do: Regex.replace(tokens(), text, &Map.get(names, &1, &1))

  # Strings are matched too, so that what is inside them is passed over.
  defp tokens, do: ~r/"(?:[^"\\]++|\\.)*+"|%[\w$.-]+|[#!][\w$.]+/

  defp lines({expected, actual}) do
    [expected, actual] = for text <- [expected, actual], do: String.split(text, "\n", trim: true)
    edits = List.myers_difference(expected, actual)
    last = length(edits) - 1

    edits
    |> Enum.with_index()
    |> Enum.flat_map(fn
      {{:del, lines}, _index} -> Enum.map(lines, &("- " <> &1))
      {{:ins, lines}, _index} -> Enum.map(lines, &("+ " <> &1))
      {{:eq, lines}, index} -> unchanged(Enum.map(lines, &("  " <> &1)), index > 0, index < last)
    end)
    |> Enum.join("\n")
  end

  defp unchanged(lines, after_change?, before_change?) do
    head = if after_change?, do: Enum.take(lines, @context_lines), else: []
    tail = if before_change?, do: Enum.take(lines, -@context_lines), else: []
    if length(lines) > length(head ++ tail) + 1, do: head ++ ["  ..." | tail], else: lines
  end
end
