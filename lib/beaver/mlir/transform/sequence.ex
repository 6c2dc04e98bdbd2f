defmodule Beaver.MLIR.Transform.Sequence do
  @moduledoc false
  # Runs a named sequence, and makes a result or an error of the outcome.

  alias Beaver.{MLIR, Options}
  alias Beaver.MLIR.Operation
  alias Beaver.MLIR.Transform.{Error, Result}
  alias Zirium.Runtime.Native

  @flags [expensive_checks: true, enforce_single_top_level_transform_op: true]

  @reasons %{
    invalid_schedule: "cannot be run from this schedule",
    silenceable_failure: "did not apply",
    definite_failure: "failed"
  }

  @spec run(MLIR.ir(), MLIR.Transform.schedule(), keyword()) ::
          {:ok, Result.t()} | {:error, Error.t()}
  def run(payload, schedule, opts) do
    ctx = MLIR.context(Operation.from_module(payload))

    with {:ok, name, settings} <- settings(opts) do
      case with_schedule(schedule, ctx, &Native.sequence_apply(payload, &1, name, settings)) do
        {:ok, found} ->
          {:ok, %Result{payload: payload, sequence: name, diagnostics: plain(found)}}

        {kind, found} ->
          reason = "the sequence @#{name} #{@reasons[kind]}"
          {:error, %Error{kind: kind, reason: reason, sequence: name, diagnostics: plain(found)}}
      end
    end
  end

  defp settings(opts) do
    opts =
      Options.validate!(
        opts,
        @flags ++ [sequence: "__transform_main", time_limit: nil],
        "transform"
      )

    flags = Map.new(@flags, fn {key, _default} -> {key, Options.boolean!(opts, key)} end)

    {:ok, Options.name!(opts[:sequence]),
     Map.put(flags, :time_limit, Options.time_limit!(opts[:time_limit]))}
  rescue
    error in ArgumentError -> {:error, %Error{kind: :invalid_schedule, reason: error.message}}
  end

  defp with_schedule(source, ctx, run) when is_binary(source) do
    case MLIR.Module.create(source, ctx: ctx) do
      {:ok, module} -> run.(module)
      {:error, diagnostics} -> {:invalid_schedule, diagnostics}
    end
  end

  defp with_schedule(op, ctx, run) do
    case Operation.name(op) != "builtin.module" && Operation.parent(op) do
      %Operation{} = parent -> with_schedule(parent, ctx, run)
      _module_or_top -> run.(op)
    end
  end

  defp plain(diagnostics) do
    for {severity, location, message, notes} <- diagnostics,
        do: {severity, to_string(location), message, plain(notes)}
  end
end
