defmodule Zirium.Case.MlirFile do
  @moduledoc false
  # One `.mlir` file as a test.

  alias Beaver.MLIR
  alias Zirium.{ExpectedDiagnostics, Options, Setup, SourceReport, SplitInput, Steps}
  alias Zirium.Case.{FileCheck, Run, RunLine}

  # ExUnit makes an atom of a test's name, together with that of its `describe`.
  @longest_name 120

  @doc "The `.mlir` files in a folder. Raises if there are none, since that is a wrong path."
  @spec list!(Path.t()) :: [Path.t()]
  def list!(folder) do
    with [] <- folder |> beneath() |> Enum.filter(&(Path.extname(&1) == ".mlir")),
         do: raise(ArgumentError, "there is no .mlir file in #{Path.expand(folder)}")
  end

  @spec name(Path.t()) :: String.t()
  def name(path), do: path |> Path.relative_to_cwd() |> String.slice(-@longest_name..-1//1)

  @doc "Follows each `RUN` line in a new context, and raises `ExUnit.AssertionError` if one fails."
  @spec run(Path.t(), Setup.t(), keyword()) :: :ok
  def run(path, setup, opts) do
    steps = Options.validate!(opts, [steps: []], "mlir_tests")[:steps]
    source = File.read!(path)

    for {line, [{:opt, first} | commands]} <- RunLine.read(source) do
      test = %{path: path, line: line, setup: setup}
      output = opt(test, %{first | passes: [steps | first.passes]}, source, path)
      Enum.reduce(commands, output, &pipe(test, &1, &2))
    end

    :ok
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

  defp pipe(test, {:opt, options}, input), do: opt(test, options, input, "<stdin>")

  defp pipe(test, {:filecheck, flags}, input) do
    with {:error, report} <- FileCheck.run(input, {:file, test.path}, flags),
         do: fail(test, report)
  end

  defp opt(test, options, source, file) do
    parts = if options.split, do: elem(SplitInput.split(source, file), 0), else: [source]
    {outputs, problems} = parts |> Enum.map(&part(test, options, &1, file)) |> Enum.unzip()

    case Enum.concat(problems) do
      [] -> Enum.join(outputs, SplitInput.marker() <> "\n")
      problems -> fail(test, SourceReport.render(problems, sources: %{file => source}))
    end
  end

  defp part(test, options, source, file) do
    ctx = Setup.context!(test.setup)
    if options.allow_unregistered, do: MLIR.Context.allow_unregistered_dialects(ctx)
    {module, found} = Run.source(source, file, ctx, Steps.new(options.passes))
    printing = [generic: options.generic, debug_info: options.debug_info]
    output = if module, do: MLIR.to_string(module, printing), else: ""
    MLIR.Context.destroy(ctx)

    cond do
      options.verify -> {output, ExpectedDiagnostics.check(found, source, file)}
      module -> {output, []}
      true -> {output, found}
    end
  end

  @spec fail(map(), String.t()) :: no_return()
  defp fail(test, report),
    do: raise(ExUnit.AssertionError, message: "#{test.path}\nRUN: #{test.line}\n\n#{report}")
end
