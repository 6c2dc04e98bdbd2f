defmodule Beaver.MLIR.PatternTrace do
  @moduledoc """
  Which pattern was tried on which op, and what came of it.

      {_module, trials} = PatternTrace.capture(fn -> Plan.run!(plan, module) end)
      IO.puts(PatternTrace.format(trials))

  It covers the greedy runs, conversions and pass pipelines that the calling process starts. A
  conversion also shows upstream's patterns, and the others only yours.
  """

  alias Beaver.MLIR

  @typedoc """
  `:reason` says why a pattern did not apply, where that is known. `:depth` is how many conversion
  patterns were waiting for this op, which they had made, to become legal.
  """
  @type trial :: %{
          pattern: String.t(),
          op: String.t(),
          location: MLIR.Location.t(),
          depth: non_neg_integer(),
          outcome: :applied | :no_match | :failed,
          reason: String.t() | nil
        }

  @outcomes %{applied: "applied", no_match: "no match", failed: "failed"}

  @doc "Gives the result of `work`, and its trials in the order in which they began."
  @spec capture((() -> result)) :: {result, [trial()]} when result: var
  def capture(work) do
    outer = Process.put(__MODULE__, [])

    try do
      result = work.()
      {result, Enum.reverse(Process.get(__MODULE__))}
    after
      inner = Process.delete(__MODULE__)
      if outer, do: Process.put(__MODULE__, inner ++ outer)
    end
  end

  @doc "A line for each trial."
  @spec format([trial()]) :: String.t()
  def format(trials), do: Enum.map_join(trials, &line/1)

  @doc false
  @spec capturing?() :: boolean()
  def capturing?, do: Process.get(__MODULE__) != nil

  @doc false
  @spec record([trial() | tuple()]) :: :ok
  def record(trials) do
    if kept = Process.get(__MODULE__),
      do: Process.put(__MODULE__, Enum.reduce(trials, kept, &[trial(&1) | &2]))

    :ok
  end

  defp trial({pattern, op, location, depth, outcome, reason}) do
    %{
      pattern: pattern,
      op: op,
      location: location,
      depth: depth,
      outcome: outcome,
      reason: reason
    }
  end

  defp trial(%{} = trial), do: trial

  defp line(trial) do
    reason = if trial.reason, do: ": #{trial.reason}"

    "#{String.duplicate("  ", trial.depth)}#{trial.op} at #{trial.location}: " <>
      "#{trial.pattern}: #{@outcomes[trial.outcome]}#{reason}\n"
  end
end
