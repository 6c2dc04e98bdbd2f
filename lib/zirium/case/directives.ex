defmodule Zirium.Case.Directives do
  @moduledoc false
  # What the comments of a test file tell LLVM's test runner, lit: `RUN`, `XFAIL`, `REQUIRES` and
  # `UNSUPPORTED`, up to `END.`.

  @type t :: %{runs: [String.t()], must_fail?: boolean(), skip: String.t() | nil}

  @doc "A file without a `RUN` line gets the usual one."
  @spec read(binary()) :: t()
  def read(source) do
    source = source |> String.replace_prefix("\uFEFF", "") |> String.replace("\r", "\n")
    [read | _after_the_end] = String.split(source, ~r{^[ \t]*//+[ \t]*END\.[ \t]*$}m, parts: 2)
    conditions = &(read |> lines(&1) |> Enum.flat_map(fn line -> conditions(line) end))
    lacking = Enum.find(conditions.("REQUIRES"), &(not holds?(&1)))
    excluding = Enum.find(conditions.("UNSUPPORTED"), &holds?/1)

    %{
      runs: with([] <- lines(read, "RUN"), do: [usual_run(source)]),
      must_fail?: Enum.any?(conditions.("XFAIL"), &(&1 == "*" or holds?(&1))),
      skip: (lacking && "REQUIRES: #{lacking}") || (excluding && "UNSUPPORTED: #{excluding}")
    }
  end

  # A backslash continues a line in the next one with that keyword.
  defp lines(source, keyword) do
    ~r{^[ \t]*//+[ \t]*#{keyword}:[ \t]*(.*?)[ \t]*$}m
    |> Regex.scan(source)
    |> Enum.map_join("\n", &List.last/1)
    |> String.replace("\\\n", " ")
    |> String.split("\n", trim: true)
  end

  defp usual_run(source) do
    checks = if source =~ ~r/\bCHECK(-[A-Z0-9-]+)?(\{\w+\})?:/, do: " | FileCheck %s"
    "mlir-opt %s --split-input-file --verify-diagnostics#{checks}"
  end

  defp conditions(line), do: for(it <- String.split(line, ","), it =~ ~r/\S/, do: String.trim(it))

  # Features joined by `!`, `&&`, `||` and parentheses.
  defp holds?(condition) do
    tokens = List.flatten(Regex.scan(~r/&&|\|\||(?:[-+=.\w]|\{\{.+?\}\})+|\S/, condition))

    case either(tokens) do
      {verdict, []} -> verdict
      _other -> raise ArgumentError, "cannot read the condition `#{condition}`"
    end
  end

  defp either(tokens), do: joined(tokens, "||", &both/1, &or/2)
  defp both(tokens), do: joined(tokens, "&&", &single/1, &and/2)

  defp joined(tokens, operator, operand, combine) do
    with {left, [^operator | rest]} <- operand.(tokens),
         {right, rest} <- joined(rest, operator, operand, combine),
         do: {combine.(left, right), rest}
  end

  defp single(["!" | rest]), do: with({verdict, rest} <- single(rest), do: {not verdict, rest})

  defp single(["(" | rest]) do
    with {verdict, [")" | rest]} <- either(rest), do: {verdict, rest}, else: (_ -> :error)
  end

  defp single([name | rest]),
    do: if(name =~ ~r/\w|\{\{/, do: {feature?(name), rest}, else: :error)

  defp single([]), do: :error

  # What is between `{{` and `}}` is a regular expression.
  defp feature?(name) do
    pattern =
      name
      |> String.split(~r/\{\{.+?\}\}/, include_captures: true)
      |> Enum.map_join(fn
        "{{" <> regex -> "(?:#{String.slice(regex, 0..-3//1)})"
        literal -> Regex.escape(literal)
      end)

    Enum.any?(features(), &(&1 =~ Regex.compile!("\\A#{pattern}\\z")))
  end

  defp features do
    {_family, system} = :os.type()
    ["true", "native", "system-#{system}", "target=#{:erlang.system_info(:system_architecture)}"]
  end
end
