defmodule Zirium.Pipeline do
  @moduledoc false
  # The one way from a source to a result: load dialects, read, verify, run the steps, and make the
  # output. It touches no file or stream, and is plain data that can go to another VM.
  #
  # `Setup` says what is loaded, `Steps` which kinds of step there are, and `Output` which results.
  # `Opt` drives a pipeline from the command line of `mlir-opt`.

  alias __MODULE__.{Input, Output, Run, Setup, SourceReport, Steps, Timing}
  alias Beaver.MLIR
  alias Beaver.MLIR.Diagnostic.Sink

  defstruct setup: %Setup{},
            registry: nil,
            steps: [],
            step_options: [],
            output: nil,
            trace?: false,
            expect_errors?: false

  @typedoc """
  `:step_options` are the `:timing`, `:print` and `:time_limit` of a pass manager, and `:trace?` adds
  the trials of patterns to the dumps. A hook may report an error and let its step succeed. That
  fails the run too, unless `:expect_errors?` is set.
  """
  @type t :: %__MODULE__{
          setup: Setup.t(),
          registry: Zirium.DialectRegistry.t() | nil,
          steps: [Steps.t()],
          step_options: keyword(),
          output: Output.t() | nil,
          trace?: boolean(),
          expect_errors?: boolean()
        }

  @doc """
  Takes text or bytecode as far as it goes. Whatever fails or raises is recorded in the run.

    * `:ctx` - the context to use. Otherwise the run has one of its own, which is destroyed
    * `:start` - the line and column in `file` of a source that is only a part of it
  """
  @spec run(t(), binary(), String.t(), ctx: MLIR.Context.t(), start: Input.start()) :: Run.t()
  def run(%__MODULE__{} = pipeline, source, file, opts \\ []) do
    run =
      pipeline
      |> actions(source, Keyword.get(opts, :start, {1, 1}))
      |> Enum.reduce_while(%Run{file: file, ctx: opts[:ctx], times: Timing.start()}, fn action,
                                                                                        run ->
        run = perform(action, run, pipeline)
        {if(run.failure, do: :halt, else: :cont), run}
      end)

    if run.ctx && !opts[:ctx], do: Setup.release(run.ctx)
    %{run | ctx: nil, module: nil, document: nil, signatures: %{}}
  end

  # Each is a stage, the kind of its diagnostics, its row in the timing report, and its work.
  defp actions(pipeline, source, start) do
    steps =
      for step <- pipeline.steps do
        work = &(&1 |> Output.prepare(pipeline.output) |> run_step(step, pipeline))
        {:step, :transformation, Steps.label(step), work}
      end

    [
      {:setup, :verification, nil, &open(&1, pipeline.setup)},
      {:parse, :syntax, "Parser", &Input.read(&1, source, start, pipeline.registry)},
      {:parse, :verification, "Parser", &Input.verify/1}
      | steps
    ] ++
      [
        {:output, :transformation, Output.label(pipeline.output),
         &Output.make(&1, pipeline.output)}
      ]
  end

  defp run_step(run, step, %{trace?: true} = pipeline) do
    {run, trials} =
      MLIR.PatternTrace.capture(fn -> Steps.run(run, step, pipeline.step_options) end)

    %{run | dumps: [run.dumps, MLIR.PatternTrace.format(trials)]}
  end

  defp run_step(run, step, pipeline), do: Steps.run(run, step, pipeline.step_options)

  defp open(run, setup) do
    case if(run.ctx, do: {:ok, run.ctx}, else: Setup.context(setup)) do
      {:ok, ctx} -> %{run | ctx: ctx, times: Timing.start()}
      {:error, summary, found} -> Run.fail(run, summary, found)
    end
  end

  defp perform({stage, kind, label, work}, run, pipeline) do
    {run, found} =
      Sink.collect(&SourceReport.detach(&1, kind), fn -> attempt(work, %{run | stage: stage}) end)

    run = %{run | diagnostics: run.diagnostics ++ found, times: Timing.lap(run.times, label)}

    case Enum.filter(found, &(&1.severity == :error)) do
      [_ | _] = errors when run.failure == nil and not pipeline.expect_errors? ->
        %{run | failure: MLIR.Diagnostic.format(errors, "an error was reported")}

      _as_it_is ->
        run
    end
  end

  defp attempt(work, run) do
    work.(run)
  catch
    kind, reason ->
      failure = String.trim_trailing(Exception.format(kind, reason, __STACKTRACE__))
      %{run | failure: failure, raised: {kind, reason, __STACKTRACE__}}
  end
end
