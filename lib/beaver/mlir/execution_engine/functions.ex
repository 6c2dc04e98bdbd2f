defmodule Beaver.MLIR.ExecutionEngine.Functions do
  @moduledoc false
  # The Elixir functions that compiled code calls.
  #
  # The bridge belongs to a context, and an engine has none. So each call that is running has a
  # lane: an empty context and a host, which later calls use again.

  alias Beaver.{MLIR, Options}
  alias Beaver.MLIR.ExecutionEngine.Arguments
  alias Zirium.Runtime.{Cell, Host, Trace}

  @type t :: %{table: %{String.t() => function()}, timeout: non_neg_integer(), lanes: Cell.t()}

  @spec new(Enumerable.t(), non_neg_integer() | nil) :: t() | nil
  def new(functions, timeout) do
    is_map(functions) or is_list(functions) or refuse(functions)

    table =
      Map.new(functions, fn
        {name, function} when is_function(function) -> {Options.name!(name), function}
        other -> refuse(other)
      end)

    if table != %{},
      do: %{table: table, timeout: timeout || Options.default_timeout(), lanes: Cell.new([])}
  end

  @spec names(t() | nil) :: [String.t()]
  def names(nil), do: []
  def names(functions), do: Map.keys(functions.table)

  @spec with_lane(t() | nil, (MLIR.Context.t() | nil, Host.callback() | nil -> result)) :: result
        when result: var
  def with_lane(nil, work), do: work.(nil, nil)

  def with_lane(%{table: table, timeout: timeout, lanes: lanes}, work) do
    {ctx, host} = lane = List.first(Cell.update(lanes, &Enum.drop(&1, 1))) || open(table)

    try do
      work.(ctx, Host.callback(host, 0, timeout))
    after
      if Process.alive?(host.pid) and not Host.busy?(host) and not MLIR.stale?(ctx),
        do: Cell.update(lanes, &[lane | &1]),
        else: Host.stop(host)
    end
  end

  defp open(table) do
    handler = fn _key, {name, arguments, inputs, results} ->
      table
      |> Map.fetch!(name)
      |> Trace.apply(Arguments.decode(arguments, inputs))
      |> Arguments.encode_results!(results)
    end

    {MLIR.Context.create(threading: false, plugins: false), Host.start(handler)}
  end

  @spec refuse(term()) :: no_return()
  defp refuse(given),
    do: raise(ArgumentError, ":functions must map names to functions, got: #{inspect(given)}")
end
