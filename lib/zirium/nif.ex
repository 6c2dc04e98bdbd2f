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
    folder = :filename.absname(:filename.join(:code.priv_dir(:zirium), ~c"native"))
    reader = :unicode.characters_to_binary(:filename.join(folder, ~c"zirium_reader"))
    settings = :maps.put(:reader, reader, Zirium.Settings.native())
    :erlang.load_nif(:filename.join(folder, ~c"libzirium_nif"), settings)
  end
end
