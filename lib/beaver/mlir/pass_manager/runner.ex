defmodule Beaver.MLIR.PassManager.Runner do
  @moduledoc false
  # The process in which one pass manager's Elixir passes run, and keep their state.

  require Logger

  alias Beaver.MLIR
  alias Beaver.MLIR.Conversion.Plan
  alias Beaver.MLIR.PassManager.Steps
  alias Beaver.MLIR.PatternTrace
  alias Zirium.Runtime.{Bridge, Host, Trace}

  @initialize_failed "Fail to initialize a pass implemented in Elixir"
  @for_ever 2 ** 32

  # The keys of callbacks.
  @plain 0
  @tracing 1

  @spec start() :: Host.t()
  def start, do: Host.start(&run/2, on_release: &destruct_all/0)

  @doc "What native code calls for each pass. A driver bounds its own callbacks, and has no limit."
  @spec callbacks(Host.t(), [{Steps.instance(), boolean()}], non_neg_integer()) ::
          [{pos_integer(), Host.callback()}]
  def callbacks(host, instances, timeout) do
    key = if PatternTrace.capturing?(), do: @tracing, else: @plain

    for {pass, _nested?} <- instances do
      {pass.id, Host.callback(host, key, if(is_tuple(pass.code), do: @for_ever, else: timeout))}
    end
  end

  @doc "Hands the trials that the passes have seen to the calling process's trace."
  @spec forward_trials(Host.t(), non_neg_integer()) :: :ok
  def forward_trials(host, timeout) do
    case PatternTrace.capturing?() && Host.run(host, fn -> Process.delete(:trials) end, timeout) do
      {:ok, [_ | _] = lists} -> lists |> Enum.reverse() |> Enum.each(&PatternTrace.record/1)
      _none -> :ok
    end
  end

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

    case Host.run(host, finish, timeout) do
      {:error, :timeout} ->
        Logger.error("a pass's destruct did not return within #{timeout} ms")
        Host.stop(host)

      _idle ->
        Host.finish(host)
    end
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
      store(pass.id, %{code: pass.code, states: [pass.state], initialized?: false})
  end

  defp store(id, entry) do
    Process.put({__MODULE__, id}, entry)
    entry
  end

  defp ready(pass, nested?, ctx) do
    case entry(pass) do
      %{code: code} when not is_atom(code) ->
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

  defp run(@plain, {id, op, _trials}), do: run_pass(id, Process.get({__MODULE__, id}), op)

  defp run(@tracing, {_id, _op, earlier} = arguments) do
    {answer, trials} = PatternTrace.capture(fn -> run(@plain, arguments) end)
    Process.put(:trials, [trials, earlier | Process.get(:trials, [])])
    answer
  end

  defp run_pass(_id, %{code: {:driver, %Plan{} = plan}}, op) do
    case Plan.run(plan, op) do
      {:ok, _op, diagnostics} -> {true, diagnostics}
      {:error, error} -> {false, error.diagnostics}
    end
  end

  defp run_pass(_id, %{code: {:driver, patterns}}, op) do
    {result, diagnostics} = MLIR.Rewrite.apply_patterns(op, patterns)
    converged? = MLIR.LogicalResult.success?(result)

    if converged? or List.keymember?(diagnostics, :error, 0),
      do: {converged?, diagnostics},
      else: Bridge.failed(nil, "pattern application failed to converge")
  end

  defp run_pass(id, %{code: code, states: [state | original]} = entry, op) do
    case call(code, op, state) do
      {:error, reason} when is_function(code, 1) ->
        Bridge.failed(nil, Zirium.Runtime.Failure.reason(reason))

      state ->
        store(id, %{entry | states: [state | original]})
        {true, []}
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
