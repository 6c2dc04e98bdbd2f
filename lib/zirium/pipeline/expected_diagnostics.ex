defmodule Zirium.Pipeline.ExpectedDiagnostics do
  @moduledoc false
  # Matches diagnostics with the comments of `mlir-opt --verify-diagnostics`, such as
  # `// expected-error @+1 {{text}}`.

  alias Zirium.Diagnostic
  alias Zirium.Pipeline.SourceReport

  @comment "expected-(error|note|remark|warning)(-re)? *(?:@([+-][0-9]+|above|below|unknown))? *\\{\\{(.*)\\}\\}[ \\t\\r]*$"
  @severities %{"error" => :error, "note" => :note, "remark" => :remark, "warning" => :warning}

  @doc """
  What is wrong, as errors. It is empty if all is as expected.

  `source` is the part of `file` from the line and column `:start`. With `only_expected: true`,
  further diagnostics are let through.
  """
  @spec check([Diagnostic.t()], binary(), String.t(), keyword()) :: [Diagnostic.t()]
  def check(diagnostics, source, file, opts \\ []) do
    comments = scan(source, file, Keyword.get(opts, :start, {1, 1}))
    {expected, malformed} = Enum.split_with(comments, &(not is_struct(&1)))
    by_line = Enum.group_by(expected, & &1.target)

    verdicts =
      for found <- flatten(diagnostics),
          do: judge(found, Map.get(by_line, found.file && {found.file, found.line}, []))

    met = MapSet.new(for {:met, it} <- verdicts, do: it.position)
    surprises = for {:surprise, error} <- verdicts, !opts[:only_expected], do: error

    missing =
      for it <- expected, it.position not in met do
        error(~s(expected #{it.severity} "#{it.text}" was not produced), it.position)
      end

    malformed ++ surprises ++ missing
  end

  # `mlir-opt` leaves these notes out when it verifies diagnostics.
  defp flatten(diagnostics) do
    for diagnostic <- diagnostics,
        it <- [diagnostic | diagnostic.notes],
        not (it.severity == :note and it.message =~ ~r/\A(see current operation: |called from\z)/),
        do: it
  end

  defp judge(found, candidates) do
    fitting = Enum.filter(candidates, &matches?(&1, found.message))

    case {Enum.find(fitting, &(&1.severity == found.severity)), List.last(fitting)} do
      {nil, nil} ->
        message = "unexpected #{found.severity}: #{found.message}"
        {:surprise, %{found | severity: :error, message: message, notes: []}}

      {nil, near} ->
        message = "'#{found.severity}' diagnostic emitted when expecting a '#{near.severity}'"
        {:surprise, error(message, near.position)}

      {exact, _near} ->
        {:met, exact}
    end
  end

  defp matches?(%{regex: nil, text: text}, message), do: String.contains?(message, text)
  defp matches?(%{regex: regex}, message), do: Regex.match?(regex, message)

  defp scan(source, file, {first_line, first_column}) do
    comment = Regex.compile!(@comment)
    source = :binary.copy(" ", first_column - 1) <> source

    lines =
      for {line, number} <- source |> String.split("\n") |> Enum.with_index(first_line),
          do: {number, line, String.contains?(line, "expected-") && Regex.run(comment, line)}

    # `@above` and `@below` pass over other lines that expect something.
    taken = for {number, _line, [_ | _]} <- lines, into: MapSet.new(), do: number

    for {number, line, [whole, severity, regex?, designator, text]} <- lines do
      position = {file, number, byte_size(line) - byte_size(whole) + 1}
      target = if designator != "unknown", do: {file, target(designator, number, taken)}

      case if(regex? == "", do: {:ok, nil}, else: compile(text)) do
        {:ok, regex} ->
          severity = @severities[severity]
          %{severity: severity, text: text, regex: regex, target: target, position: position}

        {:error, message} ->
          error(message, position)
      end
    end
  end

  defp target("", number, _taken), do: number
  defp target("above", number, taken), do: first_free(number, -1, taken)
  defp target("below", number, taken), do: first_free(number, 1, taken)
  defp target(offset, number, _taken), do: number + String.to_integer(offset)

  defp first_free(number, step, taken),
    do: if(number in taken, do: first_free(number + step, step, taken), else: number)

  defp compile(text) do
    with {:ok, pattern} <- pattern(text),
         {:error, {reason, _offset}} <- Regex.compile(pattern, "s"),
         do: {:error, "invalid regex: #{reason}"}
  end

  # Only what is between `{{` and `}}` is a regular expression.
  defp pattern(text) do
    with [literal, rest] <- String.split(text, "{{", parts: 2),
         {:closed, [regex, rest]} <- {:closed, String.split(rest, "}}", parts: 2)},
         {:ok, tail} <- pattern(rest) do
      {:ok, "#{Regex.escape(literal)}(#{regex})#{tail}"}
    else
      [literal] -> {:ok, Regex.escape(literal)}
      _unclosed -> {:error, "found start of regex with no end '}}'"}
    end
  end

  defp error(message, position), do: SourceReport.new(:error, message, position)
end
