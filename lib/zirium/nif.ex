defmodule Zirium.Nif do
  @moduledoc false
  # The native library's four entry points. Use `Zirium.Native` and `Zirium.Host` over them.

  # The compiler must not load the library: its settings are not known yet.
  @compile {:autoload, false}
  @on_load :load

  @spec call(atom(), tuple()) :: term()
  def call(_name, _args), do: :erlang.nif_error(:not_loaded)

  @spec submit(atom(), tuple()) :: {:ok, reference()} | {:zirium_error, term()}
  def submit(_name, _args), do: :erlang.nif_error(:not_loaded)

  @spec take(reference(), pos_integer()) :: term()
  def take(_context, _host), do: :erlang.nif_error(:not_loaded)

  @spec reply(reference(), pos_integer(), pos_integer(), term()) :: term()
  def reply(_context, _host, _serial, _answer), do: :erlang.nif_error(:not_loaded)

  defp load do
    library = :filename.join(:code.priv_dir(:zirium), ~c"native/libzirium_nif")
    :erlang.load_nif(library, Zirium.Settings.native())
  end
end
