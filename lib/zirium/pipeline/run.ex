defmodule Zirium.Pipeline.Run do
  @moduledoc false
  # One source on its way through a pipeline. A finished run holds no handle but in its `:value`.

  alias Beaver.MLIR
  alias Beaver.MLIR.Diagnostic.Sink
  alias Zirium.Diagnostic
  alias Zirium.Pipeline.{SourceReport, Timing}

  defstruct [:file, :stage, :failure, :raised, :value, :times, :ctx, :module, :document] ++
              [diagnostics: [], trace: [], dumps: [], signatures: %{}]

  @typedoc """
  `:failure` is the whole message of what ended the run, in `:stage`. `:raised` is set if that was
  an exception, and `:trace` has a note if it was one in a plan's callback. `:dumps` is the IR that
  passes printed.
  """
  @type t :: %__MODULE__{
          file: String.t(),
          stage: :setup | :parse | :step | :output | nil,
          failure: String.t() | nil,
          raised: {:error | :exit | :throw, term(), Exception.stacktrace()} | nil,
          value: term(),
          diagnostics: [Diagnostic.t()],
          trace: [Diagnostic.t()],
          dumps: iodata(),
          times: Timing.t(),
          ctx: MLIR.Context.t() | nil,
          module: MLIR.Module.t() | nil,
          document: Zirium.Document.t() | nil,
          signatures: %{String.t() => MLIR.Type.t()}
        }

  @doc "Ends the run, for the reasons in `diagnostics`."
  @spec fail(t(), String.t(), [MLIR.Diagnostic.any_form()]) :: t()
  def fail(run, summary, diagnostics \\ []) do
    Sink.report(diagnostics)
    %{run | failure: MLIR.Diagnostic.format(diagnostics, summary)}
  end

  @doc "Keeps each warning of the verifier once. It repeats them after every step, and some at once."
  @spec without_repeats(t()) :: t()
  def without_repeats(%__MODULE__{diagnostics: diagnostics} = run) do
    repeatable =
      for %{kind: :verification} = it <- diagnostics,
          it.severity != :error,
          into: MapSet.new(),
          do: to_string(it)

    identity = &if(to_string(&1) in repeatable, do: to_string(&1), else: make_ref())
    %{run | diagnostics: Enum.uniq_by(diagnostics, identity)}
  end

  @doc "The diagnostics, with an error for a failure that none of them tells of."
  @spec told(t()) :: [Diagnostic.t()]
  def told(%__MODULE__{failure: nil} = run), do: run.diagnostics

  def told(%__MODULE__{raised: {:error, %kind{} = error, _stacktrace}} = run)
      when kind in [ArgumentError, MLIR.HandleError, Zirium.LimitError],
      do:
        run.diagnostics ++ [SourceReport.new(:error, Exception.message(error), {run.file, 0, 0})]

  def told(%__MODULE__{} = run) do
    if run.raised == nil and Enum.any?(run.diagnostics, &(&1.severity == :error)),
      do: run.diagnostics,
      else: run.diagnostics ++ [SourceReport.new(:error, run.failure, nil)]
  end
end
