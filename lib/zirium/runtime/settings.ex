defmodule Zirium.Runtime.Settings do
  @moduledoc false
  # The `:zirium` application's settings, with their defaults.

  @mebibyte 1024 * 1024

  @doc "What the native library reads once, when it is first used."
  @spec native() :: %{atom() => pos_integer() | boolean()}
  def native do
    %{
      relay: boolean!(:relay, true),
      contain_crashes: boolean!(:contain_crashes, true),
      workers: positive!(:workers, :erlang.system_info(:schedulers_online)),
      stack_bytes: positive!(:worker_stack_bytes, 256 * @mebibyte),
      max_lost_contexts: positive!(:max_lost_contexts, 64),
      max_input_bytes: positive!(:max_input_bytes, 1024 * @mebibyte),
      max_nesting: positive!(:max_nesting, 4096),
      max_constraint_depth: positive!(:max_constraint_depth, 4096)
    }
  end

  @doc "The project's `:dialects` or `:passes`, for `mix zirium.opt`."
  @spec modules!(:dialects | :passes) :: [module()]
  def modules!(key) do
    module? = &(is_atom(&1) and Code.ensure_loaded?(&1))
    fetch!(key, [], &(is_list(&1) and Enum.all?(&1, module?)), "a list of modules that exist")
  end

  defp positive!(key, default),
    do: fetch!(key, default, &(is_integer(&1) and &1 > 0), "a positive integer")

  defp boolean!(key, default), do: fetch!(key, default, &is_boolean/1, "true or false")

  defp fetch!(key, default, valid?, expected) do
    value = :application.get_env(:zirium, key, default)

    if not valid?.(value) do
      raise ArgumentError, "config :zirium, #{key}: must be #{expected}, got: #{inspect(value)}"
    end

    value
  end
end
