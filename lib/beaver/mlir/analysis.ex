defmodule Beaver.MLIR.Analysis do
  @moduledoc """
  Upstream's analyses, for a pass or any other code.

  `integer_ranges/2`, `constants/2` and `liveness/2` take an op that verifies and is isolated from
  above, and raise `ArgumentError` for any other. They follow calls unless given
  `interprocedural: false`. See [Analyses](analyses.md), and `Beaver.MLIR.DataFlow` for your own.
  """

  alias __MODULE__.Facts
  alias Beaver.{MLIR, Options}
  alias Beaver.MLIR.{Attribute, IntRange, Operation, Value}
  alias Zirium.Runtime.{Host, Native, Trace}

  @doc "The bounds of each integer and index that is reachable."
  @spec integer_ranges(MLIR.ir(), keyword()) :: Facts.t(IntRange.t())
  def integer_ranges(ir, opts \\ []) do
    found = Native.analysis_integer_ranges(ir, interprocedural!(opts))
    Facts.new(for {value, bounds} <- found, do: {value, range(bounds)})
  end

  @doc "The attribute of each value that is the same constant on every path."
  @spec constants(MLIR.ir(), keyword()) :: Facts.t(Attribute.t())
  def constants(ir, opts \\ []),
    do: Facts.new(Native.analysis_constants(ir, interprocedural!(opts)))

  @doc "Whether each value matters: to a side effect, or to what unknown callers get."
  @spec liveness(MLIR.ir(), keyword()) :: Facts.t(boolean())
  def liveness(ir, opts \\ []),
    do: Facts.new(Native.analysis_liveness(ir, interprocedural!(opts)))

  @doc "For each block, the values with a use still to come when it is entered, and when it is left."
  @spec live_values(MLIR.ir()) :: Facts.t(%{in: [Value.t()], out: [Value.t()]})
  def live_values(ir) do
    found = Native.analysis_live_values(ir)

    Facts.new(
      for {block, {entering, leaving}} <- found, do: {block, %{in: entering, out: leaving}}
    )
  end

  @doc """
  The ops that `start` depends on, each after those that it uses.

  ## Options

    * `:inclusive` - also give `start`, or the op that defines it (`false`)
    * `:filter` - a function of an op. The slice ends at each op for which it is falsy, and leaves
      that out. It is asked about `start` too
    * `:block_arguments` - go on from a block's argument to the op around the block (`true`)
    * `:uses_from_above` - also follow what is used inside an op's regions (`true`)
  """
  @spec backward_slice(Operation.t() | Value.t(), keyword()) :: [Operation.t()]
  def backward_slice(start, opts \\ []) do
    defaults = [inclusive: false, filter: nil, block_arguments: true, uses_from_above: true]
    slice(start, [backward: true] ++ Options.validate!(opts, defaults, "backward_slice"))
  end

  @doc """
  The ops that depend on `start` or are inside those, each before its users.

  It takes `:inclusive` and `:filter`, as `backward_slice/2` does.
  """
  @spec forward_slice(Operation.t() | Value.t(), keyword()) :: [Operation.t()]
  def forward_slice(start, opts \\ []) do
    opts = Options.validate!(opts, [inclusive: false, filter: nil], "forward_slice")
    slice(start, [backward: false, block_arguments: true, uses_from_above: true] ++ opts)
  end

  @doc """
  The ops, each once and after those whose results it uses, also inside its regions.

  `Beaver.MLIR.Utilities.sort_topologically/1` reorders a block.
  """
  @spec topological_order(Enumerable.t()) :: {:ok, [Operation.t()]} | {:error, :cycle}
  def topological_order(ops) do
    case Native.analysis_topological_order(Enum.to_list(ops)) do
      nil -> {:error, :cycle}
      sorted -> {:ok, sorted}
    end
  end

  defp interprocedural!(opts) do
    opts
    |> Options.validate!([interprocedural: true], "analysis")
    |> Options.boolean!(:interprocedural)
  end

  defp range(bounds) do
    bits = div(bit_size(bounds), 4)

    <<low::little-signed-size(bits), high::little-signed-size(bits), least::little-size(bits),
      most::little-size(bits)>> = bounds

    IntRange.decode({{low, high}, {least, most}})
  end

  defp slice(start, opts) do
    {filter, opts} = Keyword.pop(opts, :filter)
    settings = Map.new(opts, fn {key, _value} -> {key, Options.boolean!(opts, key)} end)

    case with_filter(filter, &Native.analysis_slice(start, settings, &1)) do
      {ops, nil} -> ops
      {_ops, {:exception, kind, reason, stacktrace}} -> :erlang.raise(kind, reason, stacktrace)
      {_ops, {:error, reason}} -> raise "the slice's filter failed: #{inspect(reason)}"
    end
  end

  defp with_filter(nil, fun), do: fun.(nil)

  defp with_filter(filter, fun) when is_function(filter, 1) do
    admits = fn _key, op -> Trace.apply(filter, [op]) not in [nil, false] end
    Host.with_caller(admits, &fun.(Host.callback(&1, 0, Options.default_timeout())))
  end

  defp with_filter(other, _fun),
    do: raise(ArgumentError, ":filter must be a function of one op, got: #{inspect(other)}")
end
