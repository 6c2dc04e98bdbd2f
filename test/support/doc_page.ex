defmodule Zirium.DocPage do
  @moduledoc """
  Runs the `elixir` blocks of a Markdown page in order, as one script.

  Variables, aliases and imports carry from block to block. A `#=> value` line after a top-level
  expression asserts that `inspect/1` of its result is that text. An `output` block asserts what
  the `elixir` block before it printed, and so does a `mermaid` block if that was a flowchart. A
  block after `<!-- not run -->` is skipped.
  """

  import ExUnit.Assertions

  @fence ~r/^(<!-- not run -->\n+)?```(\w*)[^\n]*\n(.*?)^```$/ms

  def run(path) do
    env = Code.env_for_eval(file: path)

    path
    |> File.read!()
    |> blocks()
    |> Enum.reduce({[], env, ""}, &run_block(&1, &2, path))
    |> elem(0)
  end

  defp blocks(text) do
    for [_all, {_, skip_length}, language, {start, _} = code] <-
          Regex.scan(@fence, text, return: :index),
        skip_length == 0 do
      line = length(String.split(binary_part(text, 0, start), "\n"))
      {:binary.part(text, language), :binary.part(text, code), line}
    end
  end

  defp run_block({"elixir", code, line}, {binding, env, _printed}, path) do
    {{binding, env}, printed} =
      ExUnit.CaptureIO.with_io(fn ->
        code |> steps(line) |> Enum.reduce({binding, env}, &run_step(&1, &2, path))
      end)

    {binding, env, printed}
  end

  defp run_block({"output", expected, line}, {_binding, _env, printed} = state, path) do
    expect(String.trim(printed), String.trim(expected), "#{path}:#{line}")
    state
  end

  defp run_block({"mermaid", picture, line}, {_binding, _env, "flowchart" <> _} = state, path),
    do: run_block({"output", picture, line}, state, path)

  defp run_block(_other_language, state, _path), do: state

  # Splits the code at each `#=>` line: {code, its first line, the expected text or nil}.
  defp steps(code, line) do
    case Regex.split(~r/^#=> .*$/m, code, parts: 2, include_captures: true) do
      [last] ->
        [{last, line, nil}]

      [step, "#=> " <> expected, rest] ->
        [{step, line, expected} | steps(rest, line + length(String.split(step, "\n")) - 1)]
    end
  end

  defp run_step({code, line, expected}, {binding, env}, path) do
    expressions =
      case Code.string_to_quoted!(code, file: path, line: line) do
        {:__block__, _, expressions} -> expressions
        expression -> [expression]
      end

    # One at a time, so that a module is usable by the expression after its definition.
    {value, binding, env} =
      Enum.reduce(expressions, {nil, binding, env}, fn expression, {_value, binding, env} ->
        Code.eval_quoted_with_env(expression, binding, env)
      end)

    if expected do
      shown = inspect(value, limit: :infinity, charlists: :as_lists)
      expect(shown, expected, "#{path}:#{line}")
    end

    {binding, env}
  end

  defp expect(actual, expected, place) do
    assert actual == expected,
      message: "the example at #{place} gives something else",
      left: actual,
      right: expected
  end
end
