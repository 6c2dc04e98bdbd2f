defmodule Zirium.Case.RunLine do
  @moduledoc false
  # Reads the `// RUN:` lines of a test file. No shell runs them, so they hold two commands only.

  alias Beaver.MLIR

  @type command :: {:opt, opt()} | {:filecheck, [String.t()]}
  @type opt :: %{
          passes: [MLIR.PassManager.pass()],
          split: boolean(),
          verify: boolean(),
          allow_unregistered: boolean(),
          generic: boolean(),
          debug_info: boolean()
        }

  @switches %{
    "split-input-file" => :split,
    "verify-diagnostics" => :verify,
    "allow-unregistered-dialect" => :allow_unregistered,
    "mlir-print-op-generic" => :generic,
    "mlir-print-debuginfo" => :debug_info
  }

  @doc "Each line with its commands. A file without any gets the usual one."
  @spec read(binary()) :: [{String.t(), [command()]}]
  def read(source) do
    source = source |> String.replace_prefix("\uFEFF", "") |> String.replace("\r", "\n")
    written = Regex.scan(~r{^[ \t]*//+[ \t]*RUN:(.*?)[ \t]*$}m, source)
    joined = written |> Enum.map_join("\n", &List.last/1) |> String.replace("\\\n", " ")

    lines =
      with [] <- String.split(joined, "\n", trim: true) do
        checks = if source =~ ~r/\bCHECK(-[A-Z0-9-]+)?(\{\w+\})?:/, do: " | FileCheck %s"
        ["mlir-opt %s --split-input-file --verify-diagnostics#{checks}"]
      end

    for line <- lines, do: {String.trim(line), commands(line)}
  end

  defp commands(line) do
    commands =
      line
      |> OptionParser.split()
      |> Enum.chunk_by(&(&1 == "|"))
      |> Enum.reject(&("|" in &1))
      |> Enum.map(&command(&1 -- ["%s"], line))

    case Enum.split_while(commands, &match?({:opt, _}, &1)) do
      {[_ | _], rest} when length(rest) <= 1 -> commands
      _other -> refuse(line, "it must start with mlir-opt, and FileCheck may only end it")
    end
  end

  defp command(["FileCheck" | flags], _line), do: {:filecheck, flags}
  defp command(["mix", "zirium.opt" | flags], line), do: command(["mlir-opt" | flags], line)

  defp command([tool | flags] = words, line) do
    String.ends_with?(tool, "-opt") || refuse(line, "#{Enum.join(words, " ")} is not supported")
    plain = Map.new([{:passes, []} | for({_flag, key} <- @switches, do: {key, false})])
    {:opt, options(flags, plain, line)}
  end

  defp command([], line), do: refuse(line, "a command is missing")

  defp options([], opt, _line), do: opt

  defp options(["-" <> _ = flag | rest], opt, line) do
    add = &%{opt | passes: opt.passes ++ [&1]}

    case {flag |> String.trim_leading("-") |> String.split("=", parts: 2), rest} do
      {[name], _} when is_map_key(@switches, name) ->
        options(rest, %{opt | @switches[name] => true}, line)

      {["pass-pipeline"], [text | rest]} ->
        options(rest, add.(text), line)

      {["pass-pipeline", text], _} ->
        options(rest, add.(text), line)

      {[name], _} ->
        options(rest, add.(%MLIR.Pass{flag: name, options: ""}), line)

      {[name, given], _} ->
        options(rest, add.(%MLIR.Pass{flag: name, options: "{#{given}}"}), line)
    end
  end

  defp options([word | _rest], _opt, line), do: refuse(line, "#{word} is not supported")

  @spec refuse(String.t(), String.t()) :: no_return()
  defp refuse(line, why), do: raise(ArgumentError, "cannot follow `RUN:#{line}`: #{why}")
end
