defmodule Zirium.Steps do
  @moduledoc false
  # Plans, passes and functions that tests and batches run on a module, one after another.

  alias Beaver.{Composer, MLIR}
  alias Beaver.MLIR.{Diagnostic, PassManager}
  alias Beaver.MLIR.Conversion.Plan

  @type step :: Plan.t() | PassManager.pass() | (MLIR.Module.t() -> term())
  @type t :: [Plan.t() | {:passes, [PassManager.pass()]} | (MLIR.Module.t() -> term())]

  @doc "Checks a step or a list of them, and joins neighbouring passes into one pipeline."
  @spec new(term()) :: t()
  def new(steps) do
    steps
    |> List.wrap()
    |> List.flatten()
    |> Enum.chunk_by(&pass?/1)
    |> Enum.flat_map(&if(pass?(hd(&1)), do: [{:passes, check_passes!(&1)}], else: &1))
  end

  @doc "Runs until a step fails. Gives the diagnostics so far, and after a failure its message."
  @spec run(t(), MLIR.Module.t()) ::
          {:ok, [Diagnostic.t()]} | {:error, [Diagnostic.t()], String.t()}
  def run(steps, module) do
    Enum.reduce_while(steps, {:ok, []}, fn step, {:ok, earlier} ->
      case run_step(step, module) do
        {:ok, found} -> {:cont, {:ok, earlier ++ found}}
        {:error, found, message} -> {:halt, {:error, earlier ++ found, message}}
      end
    end)
  end

  defp pass?(step), do: not (is_struct(step, Plan) or is_function(step, 1))

  defp check_passes!(passes) do
    PassManager.Steps.flatten(passes)
    passes
  rescue
    error in ArgumentError ->
      message = "a step is a plan, a function of one module, or a pass; " <> error.message
      reraise ArgumentError, [message: message], __STACKTRACE__
  end

  defp run_step(%Plan{} = plan, module) do
    case Plan.run(plan, module) do
      {:ok, _module, found} -> {:ok, found}
      {:error, error} -> {:error, error.diagnostics, Exception.message(error)}
    end
  end

  defp run_step({:passes, passes}, module) do
    case module |> Composer.append(passes) |> Composer.run() do
      {:ok, _module, found} -> {:ok, found}
      {:error, found} -> failure(found, "the pass pipeline failed")
    end
  end

  defp run_step(fun, module) do
    case fun.(module) do
      {:error, reason} ->
        refusal(reason, "#{inspect(fun)} failed")

      _other ->
        case MLIR.verify(module) do
          {:ok, _module} -> {:ok, []}
          {:error, found} -> failure(found, "#{inspect(fun)} left IR that does not verify")
        end
    end
  end

  defp refusal([{_, %MLIR.Location{}, _, _} | _] = found, summary), do: failure(found, summary)

  defp refusal(%MLIR.Conversion.Error{} = error, _summary),
    do: {:error, error.diagnostics, Exception.message(error)}

  defp refusal(error, summary) when is_exception(error),
    do: refusal(Exception.message(error), summary)

  defp refusal(text, summary) when is_binary(text), do: {:error, [], "#{summary}: #{text}"}
  defp refusal(other, summary), do: refusal(inspect(other), summary)

  defp failure(found, summary), do: {:error, found, Diagnostic.format(found, summary)}
end
