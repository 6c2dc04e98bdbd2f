defmodule Beaver.MLIR.GreedyRewriteDriverConfig do
  @moduledoc """
  The greedy driver's options, as the mutable object that a configuration function is given.

  | Option | Default | |
  |---|---|---|
  | `:max_iterations` | 10 | Sweeps over the IR; -1 for no limit |
  | `:max_num_rewrites` | -1 | Rewrites in one sweep; -1 for no limit |
  | `:use_top_down_traversal` | `false` | Visit parents and earlier ops first |
  | `:enable_folding` | `true` | Fold ops, too |
  | `:enable_constant_cse` | `true` | Merge equal constants |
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
    enable_constant_cse: true
  ]

  @slots @defaults |> Keyword.keys() |> Enum.with_index(1)

  @doc "A configuration with the defaults."
  @spec new() :: t()
  def new, do: put(%__MODULE__{values: :atomics.new(length(@slots), [])}, @defaults)

  @doc "Sets options in place."
  @spec put(t(), keyword()) :: t()
  def put(%__MODULE__{values: values} = config, opts) do
    Options.validate!(opts, @defaults, "greedy rewrite")
    Enum.each(opts, fn {key, value} -> :atomics.put(values, @slots[key], store!(key, value)) end)
    config
  end

  @doc "All the options."
  @spec to_map(t()) :: %{atom() => integer() | boolean()}
  def to_map(%__MODULE__{values: values}) do
    Map.new(@slots, fn {key, slot} ->
      stored = :atomics.get(values, slot)
      {key, if(is_boolean(@defaults[key]), do: stored == 1, else: stored)}
    end)
  end

  defp store!(key, value) do
    cond do
      is_boolean(@defaults[key]) -> if Options.boolean!([{key, value}], key), do: 1, else: 0
      value in -1..0x7FFFFFFFFFFFFFFF -> value
      true -> raise ArgumentError, ":#{key} must be a count or -1, got: #{inspect(value)}"
    end
  end
end
