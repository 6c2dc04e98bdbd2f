defmodule Zirium.Runtime.Host do
  @moduledoc false
  # The Elixir side of the callback bridge: a process that native jobs call functions in.
  #
  # A host has one handler. State that outlasts a call goes in its process dictionary.

  alias Zirium.Runtime.{Bridge, Native, Sealed}
  alias Zirium.Runtime.Host.Pool

  @enforce_keys [:id, :pid, :ref]
  defstruct [:keeper | @enforce_keys]

  @type t :: %__MODULE__{id: pos_integer(), pid: pid(), ref: reference(), keeper: pid() | nil}
  @type callback :: {reference() | nil, non_neg_integer(), non_neg_integer()}

  # How long a released host may take to finish its callback before it is killed.
  @grace 1_000
  # The longest wait that both `receive` and the bridge can express, about 49 days.
  @longest_timeout 4_294_967_295

  @doc """
  Starts a host in a process of its own, which is not linked to the caller.

  It ends on `stop/1`, when the host is garbage collected, and when a context that keeps it is
  destroyed. So the handler must not hold the host itself.

    * `:owner` - it also ends when this process does
    * `:reentrant` - whether a callback may cause another in this host (`true`)
    * `:heap_words` - its least heap size
    * `:on_release` - runs in the host before it ends normally
  """
  @spec start(Bridge.handler(), keyword()) :: t()
  def start(handler, opts \\ []) do
    id = System.unique_integer([:positive])
    on_release = Keyword.get(opts, :on_release, fn -> :ok end)
    owner = opts[:owner]
    heap_words = Keyword.get(opts, :heap_words, 0)

    body = body(id, handler, on_release)
    pid = Process.spawn(fn -> body.(fn -> :ok end) end, min_heap_size: heap_words)
    keeper = spawn(fn -> keep(pid, owner) end)
    entry = if Keyword.get(opts, :reentrant, true), do: :nested, else: :single
    %__MODULE__{id: id, pid: pid, ref: Native.host_create(id, pid, keeper, entry), keeper: keeper}
  end

  @doc """
  Starts a host whose callbacks run in a pool, and so keep no state. Each may cause any other, but
  not itself. It ends as one from `start/2` does, or on `release/1`.
  """
  @spec start_pool(Bridge.handler()) :: t()
  def start_pool(handler) do
    id = System.unique_integer([:positive])
    pid = spawn(Pool, :run, [body(id, handler, fn -> :ok end)])
    %__MODULE__{id: id, pid: pid, ref: Native.host_create(id, pid, pid, :pool), keeper: pid}
  end

  @doc "Runs `fun` with a host in a process that lasts only as long."
  @spec with_process(Bridge.handler(), (t() -> result)) :: result when result: var
  def with_process(handler, fun) do
    host = start(handler, owner: self())

    try do
      fun.(host)
    after
      stop(host)
    end
  end

  @doc "Runs `fun` with the calling process as the host, which serves while it waits for a job."
  @spec with_caller(Bridge.handler(), (t() -> result)) :: result when result: var
  def with_caller(handler, fun) do
    id = System.unique_integer([:positive])
    ref = Native.host_create(id, self(), nil, :nested)
    Bridge.register(id, handler)

    try do
      fun.(%__MODULE__{id: id, pid: self(), ref: ref})
    after
      Bridge.unregister(id)
    end
  end

  @doc "Makes a host's own process end when the calling process does."
  @spec own(t()) :: :ok
  def own(%__MODULE__{keeper: keeper}) do
    send(keeper, {:zirium_owner, self()})
    :ok
  end

  @doc "Asks a host's own process to end after its current callback, and does not wait."
  @spec release(t()) :: :ok
  def release(%__MODULE__{keeper: keeper}) do
    send(keeper, :zirium_release)
    :ok
  end

  @doc "Whether a callback timed out, and the host has begun no other since."
  @spec busy?(t()) :: boolean()
  def busy?(%__MODULE__{ref: ref}), do: Native.host_is_overdue(ref)

  @doc "Ends a host's own process at once, whatever it is doing, and waits until it has gone."
  @spec stop(t()) :: :ok
  def stop(%__MODULE__{pid: pid}), do: await_end(pid, &Process.exit(&1, :kill))

  @doc "Like `stop/1` for an idle host, which ends normally and so spares what is linked to it."
  @spec finish(t()) :: :ok
  def finish(%__MODULE__{pid: pid} = host), do: await_end(pid, fn _pid -> release(host) end)

  defp await_end(pid, cause) do
    monitor = Process.monitor(pid)
    cause.(pid)

    receive do
      {:DOWN, ^monitor, _, _, _} -> :ok
    end
  end

  @doc "Runs `fun` in a host's own process, between callbacks."
  @spec run(t(), (() -> result), non_neg_integer()) ::
          {:ok, result} | {:error, :timeout | :noproc} | Bridge.caught()
        when result: var
  def run(%__MODULE__{pid: pid}, fun, _timeout) when pid == self(), do: attempt(fun)

  def run(%__MODULE__{pid: pid}, fun, timeout) do
    # The alias ends with the monitor, so a late answer is dropped.
    tag = :erlang.monitor(:process, pid, alias: :reply_demonitor)
    send(pid, {:zirium_run, tag, fun})

    receive do
      {^tag, result} -> result
      {:DOWN, ^tag, _, _, _} -> {:error, :noproc}
    after
      min(timeout, @longest_timeout) ->
        Process.demonitor(tag, [:flush])

        receive do
          {^tag, result} -> result
        after
          0 -> {:error, :timeout}
        end
    end
  end

  @doc "What a native function takes as a `Callback`."
  @spec callback(t(), non_neg_integer(), non_neg_integer()) :: callback()
  def callback(%__MODULE__{ref: ref}, key, timeout),
    do: {ref, key, min(timeout, @longest_timeout)}

  @doc "In a callback's answer, the callback of the same host whose key is greater by `places`."
  @spec follower(pos_integer(), non_neg_integer()) :: callback()
  def follower(places, timeout), do: {nil, places, min(timeout, @longest_timeout)}

  defp body(id, handler, on_release) do
    callers = [self() | Process.get(:"$callers", [])]

    fn on_free ->
      Process.put(:"$callers", callers)
      Bridge.register(id, handler)
      loop(id, on_free, on_release)
    end
  end

  defp loop(id, on_free, on_release, idle_after \\ 100) do
    receive do
      {:zirium_callback, ^id, context} ->
        Bridge.serve(id, context)
        on_free.()
        loop(id, on_free, on_release)

      {:zirium_run, tag, fun} ->
        send(tag, {tag, attempt(fun)})
        loop(id, on_free, on_release)

      :zirium_release ->
        attempt(on_release)
    after
      idle_after ->
        # Handles on an idle host's heap would keep their context alive, and the context the host.
        Sealed.close_all()
        :erlang.garbage_collect()
        loop(id, on_free, on_release, :infinity)
    end
  end

  defp attempt(fun) do
    {:ok, fun.()}
  catch
    kind, reason -> elem(Bridge.caught(kind, reason, __STACKTRACE__), 1)
  end

  # A host that hangs in a callback reads no messages, so another process watches over it.
  defp keep(host, owner) do
    if owner, do: Process.monitor(owner)
    watch(host, Process.monitor(host))
  end

  defp watch(host, ended) do
    receive do
      {:zirium_owner, owner} ->
        Process.monitor(owner)
        watch(host, ended)

      {:DOWN, ^ended, _, _, _} ->
        :ok

      _released_or_orphaned ->
        dismiss(host, ended)
    end
  end

  defp dismiss(host, ended) do
    send(host, :zirium_release)

    receive do
      {:DOWN, ^ended, _, _, _} -> :ok
    after
      @grace -> Process.exit(host, :kill)
    end
  end
end
