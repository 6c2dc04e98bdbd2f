defmodule Beaver.MLIR.Diagnostic.Sink do
  @moduledoc false
  # Takes the diagnostics for which a function's result has no place, such as the warnings of a
  # call that ends in `!`. They are logged, unless the process is collecting them.

  require Logger

  alias Beaver.MLIR.Diagnostic
  alias Zirium.Runtime.Dictionary

  @levels %{error: :error, warning: :warning, remark: :info, note: :info}

  @spec report([Diagnostic.any_form()]) :: :ok
  def report([]), do: :ok

  def report(diagnostics) do
    case Process.get(__MODULE__) do
      nil -> Enum.each(diagnostics, &log/1)
      {keep, kept} -> Process.put(__MODULE__, {keep, [keep.(diagnostics) | kept]})
    end

    :ok
  end

  @doc "Reports the diagnostics, and gives `result`."
  @spec pass(result, [Diagnostic.any_form()]) :: result when result: var
  def pass(result, diagnostics), do: with(:ok <- report(diagnostics), do: result)

  @doc """
  Gives the result of `work`, and what this process reported meanwhile.

  Each report goes through `keep` at once, while its context is still there.
  """
  @spec collect(([Diagnostic.any_form()] -> [kept]), (() -> result)) :: {result, [kept]}
        when kept: var, result: var
  def collect(keep, work) do
    Dictionary.bind(__MODULE__, {keep, []}, fn ->
      result = work.()
      {_keep, kept} = Process.get(__MODULE__)
      {result, kept |> Enum.reverse() |> Enum.concat()}
    end)
  end

  defp log(diagnostic) do
    severity = if is_map(diagnostic), do: diagnostic.severity, else: elem(diagnostic, 0)
    Logger.log(@levels[severity], fn -> Diagnostic.format([diagnostic], "MLIR #{severity}") end)
  end
end
