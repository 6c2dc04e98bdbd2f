defmodule Beaver.MLIR.CallGraph do
  @moduledoc """
  Which functions call which, for any dialect with MLIR's call interfaces.

  A graph describes the IR as it was when `new/1` ran, and lasts as long as the handles in it.
  """

  alias Beaver.MLIR
  alias Beaver.MLIR.Analysis.Facts
  alias Beaver.MLIR.Operation
  alias Zirium.Runtime.Native

  @derive {Inspect, only: []}
  defstruct [:calls, :components, :from, :to, :recursive]

  @opaque t :: %__MODULE__{}

  @typedoc "The caller is `nil` outside any function, and the callee for an indirect call."
  @type call :: %{op: Operation.t(), caller: Operation.t() | nil, callee: Operation.t() | nil}

  @doc "The graph of the calls in `ir`. Raises `ArgumentError` unless that verifies."
  @spec new(MLIR.ir()) :: t()
  def new(ir) do
    {found, components} = Native.analysis_call_graph(ir)
    calls = for {op, caller, callee} <- found, do: %{op: op, caller: caller, callee: callee}

    %__MODULE__{
      calls: calls,
      components: Enum.map(components, &elem(&1, 0)),
      from: Enum.group_by(calls, &key(&1.caller)),
      to: Enum.group_by(calls, &key(&1.callee)),
      recursive: for({group, true} <- components, op <- group, into: %{}, do: {key(op), true})
    }
  end

  @doc "Every call, in the order of the IR."
  @spec calls(t()) :: [call()]
  def calls(graph), do: graph.calls

  @doc "The calls in `function`."
  @spec calls_from(t(), Operation.t()) :: [call()]
  def calls_from(graph, function), do: Map.get(graph.from, key(function), [])

  @doc "The direct calls of `function`."
  @spec calls_to(t(), Operation.t()) :: [call()]
  def calls_to(graph, function), do: Map.get(graph.to, key(function), [])

  @doc "The functions that `function` calls directly, each once, those without a body included."
  @spec callees(t(), Operation.t()) :: [Operation.t()]
  def callees(graph, function), do: graph |> calls_from(function) |> ends(:callee)

  @doc "The functions that call `function` directly, each once."
  @spec callers(t(), Operation.t()) :: [Operation.t()]
  def callers(graph, function), do: graph |> calls_to(function) |> ends(:caller)

  @doc """
  The functions that have bodies, in groups that call each other. Each group comes after those that
  it calls.
  """
  @spec bottom_up(t()) :: [[Operation.t()]]
  def bottom_up(graph), do: graph.components

  @doc "Whether direct calls lead from `function` back to it."
  @spec recursive?(t(), Operation.t()) :: boolean()
  def recursive?(graph, function), do: is_map_key(graph.recursive, key(function))

  defp ends(calls, side), do: Enum.uniq_by(for(%{^side => %{} = op} <- calls, do: op), & &1.id)

  defp key(nil), do: nil
  defp key(function), do: Facts.key(function)
end
