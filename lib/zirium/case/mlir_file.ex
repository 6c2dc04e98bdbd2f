defmodule Zirium.Case.MlirFile do
  @moduledoc false
  # One `.mlir` file as a test.

  alias Beaver.Options
  alias Zirium.Pipeline
  alias Zirium.Case.{Directives, FileCheck, RunLine}
  alias Zirium.Pipeline.{Opt, Setup, SourceReport, Steps}

  # ExUnit makes an atom of a test's name, together with that of its `describe`.
  @longest_name 120

  # What MLIR's own test suite sets. A flag on the `RUN` line overrides it.
  @file_check_env [{"FILECHECK_OPTS", "--enable-var-scope --allow-unused-prefixes=false"}]

  @doc "The `.mlir` files in a folder. Raises if there are none, since that is a wrong path."
  @spec list!(Path.t()) :: [Path.t()]
  def list!(folder) do
    with [] <- folder |> beneath() |> Enum.filter(&(Path.extname(&1) == ".mlir")),
         do: raise(ArgumentError, "there is no .mlir file in #{Path.expand(folder)}")
  end

  @spec name(Path.t()) :: String.t()
  def name(path), do: path |> Path.relative_to_cwd() |> String.slice(-@longest_name..-1//1)

  @doc "The tags of the file's test."
  @spec tags(Path.t()) :: keyword()
  def tags(path) do
    case Directives.read(File.read!(path)) do
      %{skip: nil} -> [mlir: path]
      %{skip: reason} -> [mlir: path, skip: reason]
    end
  rescue
    # The test raises it again, and fails alone.
    _error in [ArgumentError, File.Error, Regex.CompileError] -> [mlir: path]
  end

  @doc "Follows each `RUN` line in a new context, and raises `ExUnit.AssertionError` if one fails."
  @spec run(Path.t(), Setup.t(), keyword()) :: :ok
  def run(path, setup, opts) do
    steps = Steps.new(Options.validate!(opts, [steps: []], "mlir_tests")[:steps], setup)
    test = %{path: path, source: File.read!(path), base: %Pipeline{setup: setup, steps: steps}}
    directives = Directives.read(test.source)
    lines = for line <- directives.runs, do: {line, RunLine.commands!(line, path)}

    failure =
      Enum.find_value(lines, fn {line, commands} ->
        with {:error, report} <- pipe(commands, {test.source, path}, test),
             do: "RUN: #{line}\n\n#{report}"
      end)

    case {failure, directives.must_fail?} do
      {nil, true} -> fail(path, "XFAIL says that this test fails, but it passed")
      {report, false} when report != nil -> fail(path, report)
      _as_announced -> :ok
    end
  end

  defp beneath(path) do
    if File.dir?(path) do
      for name <- Enum.sort(File.ls!(path)),
          not String.starts_with?(name, "."),
          file <- beneath(Path.join(path, name)),
          do: file
    else
      if File.regular?(path), do: [path], else: []
    end
  end

  defp pipe([], _input, _test), do: nil

  defp pipe([{:filecheck, flags}], {text, _name}, test) do
    with :ok <- FileCheck.run(text, {:file, test.path}, flags, @file_check_env), do: nil
  end

  defp pipe([{:opt, arguments} | rest], piped, test) do
    {source, name} = if arguments.inputs == [test.path], do: {test.source, test.path}, else: piped

    with {:ok, opt} <- resolve(arguments, test.base) do
      case Opt.process(opt, source, name) do
        %{ok?: true, output: output, messages: messages} ->
          IO.write(:stderr, messages)
          # The steps of `mlir_tests` run once.
          pipe(rest, {output, "<stdin>"}, put_in(test.base.steps, []))

        %{messages: messages} ->
          {:error, messages}
      end
    end
  end

  defp resolve(arguments, base) do
    with {:error, found} <- Opt.new(arguments, base), do: {:error, SourceReport.render(found)}
  rescue
    error in ArgumentError -> {:error, error.message}
  end

  @spec fail(Path.t(), String.t()) :: no_return()
  defp fail(path, report), do: raise(ExUnit.AssertionError, message: "#{path}\n#{report}")
end
