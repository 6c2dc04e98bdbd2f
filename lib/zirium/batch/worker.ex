defmodule Zirium.Batch.Worker do
  @moduledoc false
  # Runs a pool's items one at a time on one node: in a process each, or in a VM that it owns.

  alias Zirium.Batch.{Error, Job, Peer}

  @doc "Starts a worker for the calling pool, which monitors it."
  @spec start(node(), Job.t(), map()) :: pid()
  def start(node, job, settings) do
    state = %{pool: self(), job: job, isolated: settings.isolated, timeout: settings.timeout}
    node |> Node.spawn_monitor(__MODULE__, :init, [state]) |> elem(0)
  end

  @doc "Has the worker answer with `{:finished, worker, outcome}`."
  @spec run(pid(), Job.item()) :: term()
  def run(worker, item), do: send(worker, {:run, item})

  @spec stop(pid()) :: term()
  def stop(worker), do: send(worker, :stop)

  @spec init(map()) :: :ok
  def init(state) do
    Process.flag(:trap_exit, true)
    loop(Map.merge(state, %{pool_monitor: Process.monitor(state.pool), peer: nil}))
  end

  defp loop(%{pool_monitor: pool_monitor} = state) do
    receive do
      {:run, item} ->
        case execute(state, item) do
          {:stop, state} ->
            shut_down(state)

          {{status, outcome}, state} ->
            send(state.pool, {:finished, self(), {status, %{outcome | node: node()}}})
            loop(state)
        end

      :stop ->
        shut_down(state)

      {:DOWN, ^pool_monitor, _, _, _} ->
        shut_down(state)

      # A VM that dies between items is the fault of neither.
      {:DOWN, monitor, _, _, _} when monitor == state.peer.monitor ->
        loop(drop_peer(state))

      _stale ->
        loop(state)
    end
  end

  defp execute(%{isolated: false, job: job} = state, item),
    do: supervise(state, item, fn -> {:sound, Job.run(job, item)} end)

  defp execute(%{peer: nil} = state, item) do
    case Peer.start(state.job) do
      {:ok, peer} -> execute(%{state | peer: peer}, item)
      {:error, why} -> {failure(item, :crashed, "cannot start an isolated VM: #{why}"), state}
    end
  end

  defp execute(%{peer: peer} = state, item),
    do: supervise(state, item, fn -> Peer.run(peer, item) end)

  defp supervise(%{pool_monitor: pool_monitor} = state, item, work) do
    # Exiting abnormally also ends whatever the item linked to itself.
    task = spawn_link(fn -> exit({:shutdown, {__MODULE__, work.()}}) end)

    receive do
      {:EXIT, ^task, {:shutdown, {__MODULE__, {:sound, outcome}}}} ->
        {outcome, state}

      # A contained crash keeps a thread and memory until its VM ends.
      {:EXIT, ^task, {:shutdown, {__MODULE__, {:worn, outcome}}}} ->
        {outcome, drop_peer(state)}

      {:EXIT, ^task, reason} ->
        detail = "its process died: #{Exception.format_exit(reason)}"
        {failure(item, :crashed, detail), drop_peer(state)}

      {:DOWN, monitor, _, _, _} when monitor == state.peer.monitor ->
        detail = "its isolated VM #{Peer.cause_of_death(state.peer)}"
        {failure(item, :crashed, detail), abandon(state, task)}

      :stop ->
        {:stop, abandon(state, task)}

      {:DOWN, ^pool_monitor, _, _, _} ->
        {:stop, abandon(state, task)}
    after
      state.timeout ->
        detail = "it did not finish within #{state.timeout} ms"
        {failure(item, :timeout, detail), abandon(state, task)}
    end
  end

  defp failure(item, reason, detail), do: {:error, Error.new(item, reason, detail)}

  defp abandon(state, task) do
    Process.exit(task, :kill)

    receive do
      {:EXIT, ^task, _reason} -> drop_peer(state)
    end
  end

  defp shut_down(state) do
    drop_peer(state)
    :ok
  end

  defp drop_peer(%{peer: nil} = state), do: state

  defp drop_peer(state) do
    Peer.stop(state.peer)
    %{state | peer: nil}
  end
end
