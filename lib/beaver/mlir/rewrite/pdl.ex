defmodule Beaver.MLIR.Rewrite.PDL do
  @moduledoc false
  # Patterns from `Beaver.Pattern.defpat/2`, which emit PDL into a block.

  require Logger

  alias Beaver.MLIR
  alias Zirium.Runtime.{Dictionary, Host}

  @type emitter :: (MLIR.Context.t(), MLIR.Block.t() -> term())
  @type entry :: {:pdl, emitter()}

  @doc """
  A module that holds the pattern, and the callback for the Elixir functions in its expressions.

  A `:quiet` one leaves their exceptions to the driver. Their host ends with the native pattern.
  """
  @spec native(entry(), MLIR.Context.t(), non_neg_integer(), :logged | :quiet) ::
          {MLIR.Module.t(), Host.callback() | nil}
  def native({:pdl, emit}, ctx, timeout, manner) do
    module = MLIR.Module.empty(MLIR.Location.unknown(ctx: ctx))

    Dictionary.bind(__MODULE__, {}, fn ->
      emit.(ctx, MLIR.Module.body(module))
      {module, callback(Process.get(__MODULE__), timeout, manner)}
    end)
  end

  @doc "Gives the number by which the pattern that is being written calls `function`."
  @spec keep_function(([term()] -> term())) :: non_neg_integer()
  def keep_function(function) do
    case Process.get(__MODULE__) do
      nil ->
        0

      kept ->
        Process.put(__MODULE__, Tuple.insert_at(kept, tuple_size(kept), function))
        tuple_size(kept)
    end
  end

  defp callback({}, _timeout, _manner), do: nil

  defp callback(functions, timeout, manner) do
    host =
      Host.start(fn _key, {number, found} -> call(elem(functions, number), found, manner) end)

    Host.callback(host, 0, timeout)
  end

  defp call(function, found, manner) do
    function.(found)
  catch
    kind, reason when manner == :logged ->
      Logger.error(
        "a defpat's function failed: " <> Exception.format(kind, reason, __STACKTRACE__)
      )

      :erlang.raise(kind, reason, __STACKTRACE__)
  end
end
