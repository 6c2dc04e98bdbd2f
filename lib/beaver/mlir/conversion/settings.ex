defmodule Beaver.MLIR.Conversion.Settings do
  @moduledoc false
  # The options that plans and `Beaver.MLIR.Conversion.apply/5` share.

  alias Beaver.Options

  @type t :: %{
          mode: :full | :partial,
          timeout: non_neg_integer() | nil,
          folding_mode: :never | :before_patterns | :after_patterns | nil,
          build_materializations: boolean() | nil,
          rollback: boolean(),
          verify: boolean(),
          time_limit: timeout()
        }

  @folding_modes [:never, :before_patterns, :after_patterns]

  @spec defaults() :: keyword()
  def defaults do
    [
      mode: :full,
      timeout: Options.default_timeout(),
      folding_mode: nil,
      build_materializations: nil,
      rollback: true,
      verify: true,
      time_limit: :infinity
    ]
  end

  @doc "Checks the values in a full list of options."
  @spec check!(keyword()) :: t()
  def check!(opts) do
    Enum.each(opts, &check_option!/1)
    Map.new(opts)
  end

  @spec check_pattern!(keyword()) :: keyword()
  def check_pattern!(opts) do
    Enum.each(opts, &check_option!/1)
    opts
  end

  defp check_option!({:timeout, timeout}), do: Options.timeout!(timeout)
  defp check_option!({:time_limit, limit}), do: Options.time_limit!(limit)
  defp check_option!({:benefit, benefit}), do: Options.benefit!(benefit)

  defp check_option!({:mode, mode}) when mode not in [:full, :partial] do
    raise ArgumentError, ":mode must be :full or :partial, got: #{inspect(mode)}"
  end

  defp check_option!({:folding_mode, mode}) when mode not in [nil | @folding_modes] do
    raise ArgumentError,
          "unsupported conversion folding mode #{inspect(mode)}; " <>
            "the valid ones are #{inspect(@folding_modes)}"
  end

  defp check_option!({:build_materializations, nil}), do: :ok

  defp check_option!({key, _} = option)
       when key in [:build_materializations, :rollback, :verify, :one_to_n] do
    Options.boolean!([option], key)
  end

  defp check_option!(_other), do: :ok
end
