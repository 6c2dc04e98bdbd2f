defmodule Zirium.Pipeline.Opt do
  @moduledoc false
  # What `mlir-opt` does with one input, for `mix zirium.opt` and for the `RUN` lines of tests:
  # split it, run each part, check the diagnostics, and join the outputs.

  alias __MODULE__.{Arguments, Resolve, Values}
  alias Zirium.Pipeline
  alias Zirium.Pipeline.{ExpectedDiagnostics, Input, Run, SourceReport, SplitInput, Timing}

  @enforce_keys [:arguments, :pipeline, :plugins]
  defstruct @enforce_keys

  @typedoc "`plugins` has the file of every plugin, also of those in `config`."
  @type t :: %__MODULE__{arguments: Arguments.t(), pipeline: Pipeline.t(), plugins: [Path.t()]}

  @typedoc "`messages` is for standard error. A failed input has the output of its good parts."
  @type outcome :: %{ok?: boolean(), output: binary(), messages: String.t()}

  @doc """
  Finds and checks all that the flags name, and adds it to `base`.

  An IRDL file that does not load gives its diagnostics. Any other mistake raises.
  """
  @spec new(Arguments.t(), Pipeline.t()) :: {:ok, t()} | {:error, [Zirium.Diagnostic.t()]}
  def new(arguments, base \\ %Pipeline{}) do
    with {:ok, pipeline, plugins} <- Resolve.pipeline(arguments, base),
         do: {:ok, %__MODULE__{arguments: arguments, pipeline: pipeline, plugins: plugins}}
  end

  @spec process(t(), binary(), String.t()) :: outcome()
  def process(%__MODULE__{arguments: arguments} = opt, source, file) do
    {parts, warnings} =
      if arguments.split_marker && not Input.bytecode?(source),
        do: SplitInput.split(source, file, arguments.split_marker),
        else: {[{source, {1, 1}}], []}

    outcomes = Enum.map(parts, &process_part(opt, &1, file))
    messages = warnings ++ Enum.flat_map(outcomes, & &1.messages)
    marker = arguments.output_marker || SplitInput.marker()

    %{
      ok?: Enum.all?(outcomes, & &1.ok?),
      output: Enum.map_join(outcomes, marker <> "\n", & &1.output),
      messages: SourceReport.render(messages, sources: %{file => source}, color: arguments.color?)
    }
  end

  defp process_part(%{arguments: arguments, pipeline: pipeline}, {source, start}, file) do
    run = Pipeline.run(pipeline, source, file, start: start)

    {ok?, shown} =
      if arguments.verify && !run.raised do
        text = if Input.bytecode?(source), do: "", else: source
        opts = [start: start, only_expected: arguments.verify == :only_expected]
        problems = ExpectedDiagnostics.check(Run.told(run), text, file, opts)
        {problems == [], problems}
      else
        {run.failure == nil, Run.told(run)}
      end

    timing = if arguments.timing?, do: Timing.report(run.times), else: []

    %{
      ok?: ok?,
      output: if(run.failure, do: "", else: bytes(pipeline.output, run.value)),
      messages: [run.dumps | shown] ++ if(ok?, do: [], else: run.trace) ++ [timing]
    }
  end

  defp bytes({:text, _options}, text), do: text <> "\n"
  defp bytes({:bytecode, _options}, bytecode), do: bytecode
  defp bytes({:call, _name, _arguments, _opts}, results), do: Values.show_results(results)
end
