defmodule Mix.Tasks.Zirium.Opt do
  @shortdoc "Verifies, transforms and runs MLIR files, as mlir-opt does"

  @moduledoc """
  Stands in for `mlir-opt`, and knows your project's dialects, passes and plans too.

      mix zirium.opt [options] [FILE] [-o FILE]
      mix zirium.opt [options] FILE_OR_FOLDER... --out-dir FOLDER

      mix zirium.opt in.mlir --canonicalize --cse
      mix zirium.opt in.mlir --dialect My.Tally --plan My.Tally.Lowering.plan --run sum 20 22

  It reads text or bytecode, from standard input if there is no file. Diagnostics go to standard
  error, and a failure exits with status 1. A file is written whole or not at all. `docs/tasks.md`
  has the details.

  ## Options of `mlir-opt`

    * `-o FILE` - where to write, in place of standard output
    * `--PASS`, `--PASS='option=value ...'` - runs a pass, such as `--cse`
    * `--pass-pipeline='builtin.module(...)'` - runs a pipeline
    * `--irdl-file FILE` - loads dialects from IRDL
    * `--load-dialect-plugin NAME_OR_PATH`, `--load-pass-plugin NAME_OR_PATH` - loads a plugin
    * `--allow-unregistered-dialect` - accepts ops of unknown dialects
    * `--split-input-file[=MARKER]` - treats each part between `// -----` lines alone;
      `--output-split-marker=MARKER` goes between their outputs
    * `--verify-diagnostics[=only-expected]` - checks diagnostics against comments such as
      `// expected-error @+1 {{text}}`
    * `--emit-bytecode`, `--mlir-print-op-generic`, `--mlir-print-debuginfo` - the output's form
    * `--mlir-timing` - reports the time of each step
    * `--mlir-print-ir-before-all`, `--mlir-print-ir-after-all` - reports the IR around each pass
    * `--mlir-disable-threading` - keeps MLIR to one thread
    * `--color[=false]` - by default, diagnostics have colour on a terminal, unless `NO_COLOR` is set

  ## Further options

    * `--dialect Module` - loads a `Beaver.Slang` dialect
    * `--pass Module` - makes a flag of a `Beaver.MLIR.Pass` or a `Beaver.MLIR.PassPipeline`, and
      lets `--pass-pipeline` name it
    * `--plan Module.function` - runs the `Beaver.MLIR.Conversion.Plan` that the function returns.
      Plans and passes run in the order of their flags
    * `--require FILE`, `-r FILE` - first runs an Elixir script that defines those modules
    * `--registry FILE`, `--preset NAME` - reads and prints the custom syntax of dialects that are
      not loaded
    * `--time-limit MILLISECONDS` - fails a plan, a run of passes or a `--run` that takes longer
    * `--trace-patterns` - reports each pattern that is tried, and what comes of it
    * `--run FUNCTION [VALUE...]` - compiles the result, calls the function, and prints its results
      in place of the IR. A value is a number, `true`, `false`, or a list such as `[1,2,3]` for a
      memref. `inout:[0,0]` also prints what the memref holds afterwards

  Each option that loads something may be repeated. These need no flag:

      config :zirium, dialects: [My.Tally], passes: [My.Tally.Lowering]

  ## Many inputs

    * `--out-dir FOLDER` - works in parallel, reports each bad file and goes on, and skips a file
      if nothing that decides its output has changed
    * `--jobs N`, `-j N` - files at once (the number of schedulers)
    * `--force` - skips nothing
  """

  use Mix.Task

  alias Beaver.MLIR.Pass.Named
  alias Mix.Zirium.{CLI, OutDir}
  alias Zirium.Pipeline.Opt
  alias Zirium.Pipeline.Opt.Arguments

  @impl Mix.Task
  @spec run([String.t()]) :: :ok
  def run(argv) do
    CLI.run(fn ->
      case checking(fn -> Arguments.parse!(argv) end) do
        %{help?: true} = arguments -> help(arguments)
        %{color?: nil} = arguments -> execute(%{arguments | color?: CLI.color?()})
        arguments -> execute(arguments)
      end
    end)
  end

  defp help(arguments) do
    CLI.prepare_project()
    known = checking(fn -> Named.known!(Opt.Resolve.passes(arguments)) end)

    lines =
      for {_name, module} <- Enum.sort(known), line <- Named.help(module), do: "    #{line}\n"

    IO.write([@moduledoc | if(lines == [], do: [], else: ["\n## Passes in Elixir\n\n" | lines])])
  end

  defp execute(arguments) do
    CLI.prepare_project()

    case checking(fn -> Opt.new(arguments) end) do
      {:ok, opt} ->
        for {:pipeline, text} <- arguments.steps, do: check_pipeline!(text, arguments)
        ok? = if arguments.out_dir, do: OutDir.run(opt), else: run_one(opt)
        if ok?, do: :ok, else: CLI.fail()

      {:error, diagnostics} ->
        CLI.report(diagnostics)
        CLI.fail()
    end
  end

  defp checking(work) do
    work.()
  rescue
    error in ArgumentError -> usage!(error.message)
  end

  @spec usage!(String.t()) :: no_return()
  defp usage!(message), do: CLI.usage!("zirium.opt", message)

  # `mlir-opt` refuses these, though their meaning is clear. A test's `RUN` line may have them.
  defp check_pipeline!(text, arguments) do
    if List.keymember?(arguments.steps, :pass, 0),
      do: usage!("'--pass-pipeline' can't be used with individual pass options")

    case Arguments.anchor(text) do
      {anchor, _passes} when anchor in ["builtin.module", "any"] ->
        :ok

      {anchor, _passes} ->
        Mix.raise(
          "can't run '#{anchor}' pass manager on 'builtin.module' op; write 'builtin.module(#{text})'"
        )

      nil ->
        Mix.raise(
          "expected pass pipeline to be wrapped with the anchor operation type, e.g. 'builtin.module(...)'"
        )
    end
  end

  defp run_one(%{arguments: arguments} = opt) do
    {source, name} = read!(List.first(arguments.inputs, "-"))
    outcome = Opt.process(opt, source, name)
    IO.write(:stderr, outcome.messages)
    output = arguments.output || "-"
    if outcome.ok? or output == "-", do: CLI.unwrap(CLI.write(output, outcome.output))
    outcome.ok?
  end

  defp read!("-"), do: {CLI.read_standard_input(), "<stdin>"}

  defp read!(path) do
    case File.read(path) do
      {:ok, source} ->
        {source, path}

      {:error, :eisdir} ->
        usage!("#{path} is a folder, which needs --out-dir")

      {:error, reason} ->
        Mix.raise("cannot open input file '#{path}': #{:file.format_error(reason)}")
    end
  end
end
