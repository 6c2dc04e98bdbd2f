defmodule Beaver.MLIR.GreedyRewriteDriverConfig do
  @moduledoc """
  The greedy driver's options, as the mutable object that a configuration function is given.

  | Option | Default | |
  |---|---|---|
  | `:max_iterations` | 10 | Sweeps over the IR; -1 for no limit |
  | `:max_num_rewrites` | | Rewrites in one sweep; -1 for no limit. Without it the whole run has a [limit](safety.md#time) that grows with the IR |
  | `:use_top_down_traversal` | `false` | Visit parents and earlier ops first |
  | `:enable_folding` | `true` | Fold ops, too |
  | `:enable_constant_cse` | `true` | Merge equal constants |
  | `:verify` | `true` | Fail, with the IR as it was, unless the result verifies |
  | `:time_limit` | `:infinity` | Milliseconds for the whole run |
  """

  alias Beaver.Options

  @derive {Inspect, only: []}
  defstruct [:values]

  @type t :: %__MODULE__{}

  @defaults [
    max_iterations: 10,
    max_num_rewrites: -1,
    use_top_down_traversal: false,
    enable_folding: true,
    enable_constant_cse: true,
    verify: true,
    time_limit: :infinity
  ]

  @slots @defaults |> Keyword.keys() |> Enum.with_index(1)

  # Set once `:max_num_rewrites` has been chosen.
  @chosen length(@slots) + 1

  @doc "A configuration with the defaults."
  @spec new() :: t()
  def new do
    config = put(%__MODULE__{values: :atomics.new(@chosen, [])}, @defaults)
    :atomics.put(config.values, @chosen, 0)
    config
  end

  @doc "Sets options in place."
  @spec put(t(), keyword()) :: t()
  def put(%__MODULE__{values: values} = config, opts) do
    Options.validate!(opts, @defaults, "greedy rewrite")
    Enum.each(opts, fn {key, value} -> :atomics.put(values, @slots[key], store!(key, value)) end)
    if opts[:max_num_rewrites], do: :atomics.put(values, @chosen, 1)
    config
  end

  @doc "All the options. -1 stands for no limit."
  @spec to_map(t()) :: %{atom() => integer() | boolean()}
  def to_map(%__MODULE__{values: values}) do
    Map.new(@slots, fn {key, slot} ->
      stored = :atomics.get(values, slot)
      {key, if(is_boolean(@defaults[key]), do: stored == 1, else: stored)}
    end)
  end

  @doc false
  @spec to_native(t()) :: map()
  def to_native(config) do
    options = Map.update!(to_map(config), :time_limit, &if(&1 >= 0, do: &1))
    Map.put(options, :most_rewrites, if(:atomics.get(config.values, @chosen) == 1, do: 2 ** 63))
  end

  defp store!(:time_limit, limit),
    do: if(limit == -1, do: -1, else: Options.time_limit!(limit) || -1)

  defp store!(key, value) do
    cond do
      is_boolean(@defaults[key]) -> if Options.boolean!([{key, value}], key), do: 1, else: 0
      value in -1..0x7FFFFFFFFFFFFFFF -> value
      true -> raise ArgumentError, ":#{key} must be a count or -1, got: #{inspect(value)}"
    end
  end
end
