defmodule Zirium.Settings do
  @moduledoc false
  # The `:zirium` application's settings, with their defaults.

  @mebibyte 1024 * 1024

  @doc "What the native library reads once, when it loads."
  @spec native() :: %{atom() => pos_integer()}
  def native do
    %{
      workers: positive!(:workers, :erlang.system_info(:schedulers_online)),
      stack_bytes: positive!(:worker_stack_bytes, 256 * @mebibyte),
      max_input_bytes: positive!(:max_input_bytes, 1024 * @mebibyte),
      max_nesting: positive!(:max_nesting, 4096),
      max_constraint_depth: positive!(:max_constraint_depth, 4096)
    }
  end

  defp positive!(key, default) do
    case :application.get_env(:zirium, key, default) do
      value when is_integer(value) and value > 0 ->
        value

      other ->
        raise ArgumentError,
              "config :zirium, #{key}: must be a positive integer, got: #{inspect(other)}"
    end
  end
end
