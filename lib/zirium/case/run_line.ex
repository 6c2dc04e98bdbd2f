defmodule Zirium.Case.RunLine do
  @moduledoc false
  # The commands of a test's `RUN` line. No shell runs them, so there are two kinds only.

  alias Zirium.Pipeline.Opt.Arguments

  @type command :: {:opt, Arguments.t()} | {:filecheck, [String.t()]}

  @doc "`%s` stands for the file at `path`, and `%S` for its folder."
  @spec commands!(String.t(), Path.t()) :: [command()]
  def commands!(line, path) do
    commands =
      line
      |> OptionParser.split()
      |> Enum.chunk_by(&(&1 == "|"))
      |> Enum.reject(&("|" in &1))
      |> Enum.map(fn words -> words |> Enum.map(&substitute(&1, path)) |> command(path) end)

    case Enum.split_while(commands, &match?({:opt, _}, &1)) do
      {[_ | _], rest} when length(rest) <= 1 -> commands
      _other -> raise ArgumentError, "it must start with mlir-opt, and FileCheck may only end it"
    end
  rescue
    error in ArgumentError ->
      message = "cannot follow `RUN: #{line}`: #{error.message}"
      reraise ArgumentError, [message: message], __STACKTRACE__
  end

  defp substitute(word, path) do
    String.replace(word, ["%s", "%S", "%p", "%%"], fn
      "%s" -> path
      "%%" -> "%"
      _folder -> Path.dirname(path)
    end)
  end

  defp command(["FileCheck" | flags], path), do: {:filecheck, flags -- [path]}
  defp command(["mix", "zirium.opt" | flags], path), do: command(["mlir-opt" | flags], path)

  defp command([tool | flags] = words, path) do
    String.ends_with?(tool, "-opt") || unsupported(words)
    arguments = Arguments.parse!(flags)

    cond do
      arguments.out_dir || arguments.output not in [nil, "-"] -> unsupported(["writing a file"])
      arguments.inputs not in [[], ["-"], [path]] -> unsupported(arguments.inputs -- [path])
      true -> {:opt, arguments}
    end
  end

  @spec unsupported([String.t()]) :: no_return()
  defp unsupported(words), do: raise(ArgumentError, "#{Enum.join(words, " ")} is not supported")
end
