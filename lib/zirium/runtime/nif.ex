defmodule Zirium.Runtime.Nif do
  @moduledoc false
  # The native library. Call it through `Zirium.Runtime.Native`, which has the specs.

  alias Zirium.Runtime.{Native, Settings}

  # The compiler must not load the library: its settings are not known yet.
  @compile {:autoload, false}
  @on_load :load

  for {name, arity} <- Native.__natives__() do
    @spec unquote(name)(unquote_splicing(List.duplicate(quote(do: term()), arity))) :: term()
    def unquote(name)(unquote_splicing(List.duplicate(Macro.var(:_, nil), arity))),
      do: :erlang.nif_error({:no_such_native, unquote(name)})
  end

  @spec take(reference(), pos_integer()) :: term()
  def take(_context, _host), do: :erlang.nif_error(:not_loaded)

  @spec reply(reference(), pos_integer(), pos_integer(), term()) :: term()
  def reply(_context, _host, _serial, _answer), do: :erlang.nif_error(:not_loaded)

  defp load do
    folder = :filename.absname(:filename.join(:code.priv_dir(:zirium), ~c"native"))
    reader = :unicode.characters_to_binary(:filename.join(folder, ~c"zirium_reader"))
    settings = :maps.put(:reader, reader, Settings.native())
    :erlang.load_nif(:filename.join(folder, ~c"libzirium_nif"), settings)
  end
end
