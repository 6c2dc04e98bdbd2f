defmodule Zirium.Pipeline.Steps do
  @moduledoc false
  # The kinds of step that change the module of a run: passes, plans and functions.

  alias Beaver.{Composer, MLIR}
  alias Beaver.MLIR.{Conversion, PassManager}
  alias Beaver.MLIR.Conversion.Plan
  alias Beaver.MLIR.Diagnostic.Sink
  alias Beaver.MLIR.Pass.Named
  alias Zirium.Pipeline.{Run, Setup, SourceReport, Timing}

  @type t ::
          {:passes, [PassManager.pass()]}
          | {:plan, name :: String.t(), Plan.t()}
          | {:function, (MLIR.Module.t() -> term())}

  @doc "Checks what a user gave as a step or a list of them, and joins neighbouring passes."
  @spec new(term(), Setup.t()) :: [t()]
  def new(steps, setup), do: steps |> steps(Named.known!(setup.passes)) |> join()

  @doc "Neighbouring passes share one pass manager."
  @spec join([t()]) :: [t()]
  def join([{:passes, first}, {:passes, second} | rest]),
    do: join([{:passes, first ++ second} | rest])

  def join([step | rest]), do: [step | join(rest)]
  def join([]), do: []

  @doc "The step's row in the timing report. Passes bring their own."
  @spec label(t()) :: String.t() | nil
  def label({:plan, name, _plan}), do: "Plan #{name}"
  def label(_step), do: nil

  @spec run(Run.t(), t(), options :: keyword()) :: Run.t()
  def run(run, {:passes, passes}, options) do
    {:ok, device} = StringIO.open("")
    outcome = run.module |> Composer.append(passes) |> Composer.run([output: device] ++ options)
    {:ok, {"", report}} = StringIO.close(device)
    {dumps, times} = Timing.take_passes(run.times, report)
    run = %{run | dumps: [run.dumps, dumps], times: times}

    case outcome do
      {:ok, _module, found} -> Sink.pass(run, found)
      {:error, found} -> Run.fail(run, "the pass pipeline failed", found)
    end
  end

  def run(run, {:plan, name, plan}, options) do
    limit = min(plan.time_limit || :infinity, Keyword.get(options, :time_limit, :infinity))

    case Plan.run(%{plan | time_limit: limit}, run.module) do
      {:ok, _module, found} -> Sink.pass(run, found)
      {:error, error} -> refuse(run, error, name)
    end
  end

  def run(run, {:function, fun}, _options) do
    case Zirium.Runtime.Trace.apply(fun, [run.module]) do
      {:error, reason} -> refuse(run, reason, inspect(fun))
      _other -> verify(run, inspect(fun))
    end
  end

  defp steps(steps, known) when is_list(steps),
    do: PassManager.Steps.flat_map(steps, &[step!(&1, known)], &steps(&1, known))

  defp steps(nil, _known), do: []
  defp steps(step, known), do: [step!(step, known)]

  defp step!(%Plan{} = plan, _known), do: {:plan, "the plan", plan}
  defp step!(fun, _known) when is_function(fun, 1), do: {:function, fun}

  defp step!(pass, known) do
    pass = Named.resolve(pass, known)
    PassManager.Steps.new(pass)
    {:passes, [pass]}
  rescue
    error in ArgumentError ->
      message = "a step is a plan, a function of one module, or a pass; " <> error.message
      reraise ArgumentError, [message: message], __STACKTRACE__
  end

  defp verify(run, culprit) do
    {verdict, warnings} =
      Sink.collect(&SourceReport.detach(&1, :verification), fn -> MLIR.verify(run.module) end)

    Sink.report(warnings)

    case verdict do
      {:ok, _module} -> run
      {:error, found} -> Run.fail(run, "#{culprit} left IR that does not verify", found)
    end
  end

  defp refuse(run, %Conversion.Error{} = error, name) do
    Sink.report(error.diagnostics)
    %{run | failure: Exception.message(error), trace: trace(error.callback_failure, name)}
  end

  defp refuse(run, [{_, %MLIR.Location{}, _, _} | _] = found, name),
    do: Run.fail(run, "#{name} failed", found)

  defp refuse(run, error, name) when is_exception(error),
    do: refuse(run, Exception.message(error), name)

  defp refuse(run, text, name) when is_binary(text), do: Run.fail(run, "#{name} failed: #{text}")
  defp refuse(run, other, name), do: refuse(run, inspect(other), name)

  defp trace({:exception, _kind, _reason, [_ | _] = frames}, name) do
    frames = String.trim_trailing(Exception.format_stacktrace(frames))
    [SourceReport.new(:note, "the callback of #{name} failed here:\n#{frames}", nil)]
  end

  defp trace(_other, _name), do: []
end
