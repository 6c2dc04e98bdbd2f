defmodule Beaver.MLIR.PassManager.Runner do
  @moduledoc false
  # The process in which one pass manager's Elixir passes run, and keep their state.

  require Logger

  alias Beaver.MLIR
  alias Beaver.MLIR.PassManager.Steps
  alias Zirium.Runtime.{Bridge, Host, Trace}

  @initialize_failed "Fail to initialize a pass implemented in Elixir"

  @spec start() :: Host.t()
  def start, do: Host.start(&run/2, on_release: &destruct_all/0)

  @doc "Initializes the passes that need it. `:lost` says that the runner is of no further use."
  @spec prepare(Host.t(), [{Steps.instance(), boolean()}], MLIR.Context.t(), non_neg_integer()) ::
          :ok | {:error | :lost, String.t()}
  def prepare(host, instances, ctx, timeout) do
    Enum.reduce_while(instances, :ok, fn {pass, nested?}, :ok ->
      case Host.run(host, fn -> ready(pass, nested?, ctx) end, timeout) do
        {:ok, :ok} -> {:cont, :ok}
        failure -> {:halt, explain(failure, "#{@initialize_failed} (#{pass.name})", timeout)}
      end
    end)
  end

  @doc "Runs every `destruct`, also those of passes that never ran, and ends the process."
  @spec stop(Host.t(), [Steps.instance()], non_neg_integer()) :: :ok
  def stop(host, passes, timeout) do
    finish = fn ->
      Enum.each(passes, &entry/1)
      destruct_all()
    end

    with {:error, :timeout} <- Host.run(host, finish, timeout) do
      Logger.error("a pass's destruct did not return within #{timeout} ms")
    end

    Host.stop(host)
  end

  defp explain({:ok, {:error, text}}, prefix, _timeout), do: {:error, "#{prefix}: #{text}"}
  defp explain({:error, :noproc}, prefix, _timeout), do: {:lost, "#{prefix}: its process died"}

  defp explain({:error, :timeout}, prefix, timeout) do
    {:lost, "#{prefix}: it did not return within #{timeout} ms"}
  end

  defp explain({:exception, kind, reason, stacktrace}, prefix, _timeout) do
    {:error, "#{prefix}: #{describe(kind, reason, stacktrace)}"}
  end

  # The rest runs in the runner. `states` starts with that of the instance that runs.

  defp entry(pass) do
    Process.get({__MODULE__, pass.id}) ||
      store(pass.id, %{code: pass.code, states: [nil], initialized?: false})
  end

  defp store(id, entry) do
    Process.put({__MODULE__, id}, entry)
    entry
  end

  defp ready(pass, nested?, ctx) do
    case entry(pass) do
      %{code: fun} when is_function(fun) ->
        :ok

      %{initialized?: false} = entry ->
        with :ok <- initialize(pass.id, entry, ctx), do: ready(pass, nested?, ctx)

      # MLIR runs a nested pass on copies, one for each thread. Here there is one thread.
      %{states: [state]} = entry when nested? ->
        store(pass.id, %{entry | states: [entry.code.clone(state), state]})
        :ok

      _ready ->
        :ok
    end
  end

  defp initialize(id, %{states: [state]} = entry, ctx) do
    {state, outcome} =
      case Trace.apply(Function.capture(entry.code, :initialize, 2), [ctx, state]) do
        {:ok, state} ->
          {state, :ok}

        {:error, state} ->
          {state, {:error, "it returned {:error, #{inspect(state)}}"}}

        other ->
          {nil, {:error, "expected {:ok, state} or {:error, state}, got: #{inspect(other)}"}}
      end

    store(id, %{entry | states: [state], initialized?: outcome == :ok})
    outcome
  end

  defp run(_key, {id, op}) do
    %{code: code, states: [state | original]} = entry = Process.get({__MODULE__, id})

    case call(code, op, state) do
      {:error, reason} when is_function(code, 1) ->
        Bridge.failed(nil, Zirium.Runtime.Failure.reason(reason))

      state ->
        store(id, %{entry | states: [state | original]})
        :ok
    end
  catch
    :error, %Beaver.MLIR.Pass.Failure{location: location, message: message} ->
      MLIR.Diagnostic.emit(location, message)
      Bridge.failed(nil, message)

    kind, reason ->
      Bridge.failed(nil, describe(kind, reason, __STACKTRACE__))
  end

  defp call(fun, op, _state) when is_function(fun, 1), do: Trace.apply(fun, [op])
  defp call(fun, op, state) when is_function(fun, 2), do: Trace.apply(fun, [op, state])
  defp call(module, op, state), do: Trace.apply(&module.run/2, [op, state])

  defp destruct_all do
    for {{__MODULE__, _id} = key, entry} <- Enum.sort(Process.get()) do
      Process.delete(key)
      if is_atom(entry.code), do: Enum.each(entry.states, &destruct(entry.code, &1))
    end

    :ok
  end

  defp destruct(module, state) do
    module.destruct(state)
  catch
    kind, reason ->
      Logger.error(
        "#{inspect(module)}.destruct/1 failed: #{describe(kind, reason, __STACKTRACE__)}"
      )
  end

  defp describe(kind, reason, stacktrace) do
    own_frames = Enum.take_while(stacktrace, &(elem(&1, 0) not in [__MODULE__, Host]))
    kind |> Exception.format(reason, own_frames) |> String.trim_trailing()
  end
end
