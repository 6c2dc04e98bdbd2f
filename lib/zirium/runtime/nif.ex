defmodule Zirium.Runtime.Nif do
  @moduledoc false
  # The native library. Call it through `Zirium.Runtime.Native`, which has the specs.

  alias Zirium.Runtime.{Native, Settings}

  # Compiling this module need not load MLIR.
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

  @spec invoke_cpu_bound(reference(), String.t(), list()) :: term()
  def invoke_cpu_bound(_engine, _name, _terms), do: :erlang.nif_error(:not_loaded)

  @spec invoke_io_bound(reference(), String.t(), list()) :: term()
  def invoke_io_bound(_engine, _name, _terms), do: :erlang.nif_error(:not_loaded)

  @spec start(map()) :: String.t() | nil
  def start(_settings), do: :erlang.nif_error(:not_loaded)

  @doc "Starts the library with the settings as they are now. The first native to be called does."
  @spec start!() :: nil
  def start! do
    reader = :unicode.characters_to_binary(path(~c"zirium_reader"))

    with problem when problem != nil <- start(Map.put(Settings.native(), :reader, reader)),
         do: raise(problem)
  end

  defp load, do: :erlang.load_nif(path(~c"libzirium_nif"), nil)

  defp path(file),
    do: :filename.absname(:filename.join([:code.priv_dir(:zirium), ~c"native", file]))
end
