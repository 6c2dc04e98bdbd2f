defmodule Zirium.Batch.Pool do
  @moduledoc false
  # Hands the items of one running batch to its workers, and gives their outcomes back in order.
  # It ends with the process that consumes the stream, and its workers end with it.

  use GenServer

  alias Zirium.Batch
  alias Zirium.Batch.{Error, Job, Worker}

  # How long stopping waits for a worker, whose node may be frozen.
  @grace 5_000

  @doc "Starts a worker on each of `slots`."
  @spec start(Job.t(), [node()], map()) :: pid()
  def start(job, slots, settings) do
    {:ok, pool} = GenServer.start(__MODULE__, {self(), job, slots, settings})
    pool
  end

  @doc "Adds an item, and gives the outcomes that are due. Waits for one if too many are pending."
  @spec submit(pid(), Job.item() | Error.t()) :: [Batch.outcome()]
  def submit(pool, item), do: GenServer.call(pool, {:submit, item}, :infinity)

  @doc "Waits for the next outcomes. There are none once every item has had its own."
  @spec take(pid()) :: [Batch.outcome()]
  def take(pool), do: GenServer.call(pool, :take, :infinity)

  @spec stop(pid()) :: :ok
  def stop(pool), do: GenServer.stop(pool)

  @impl true
  def init({consumer, job, slots, settings}) do
    workers = for node <- slots, do: Worker.start(node, job, settings)

    {:ok,
     %{
       consumer: Process.monitor(consumer),
       retries: settings.retries,
       max_pending: settings.max_pending || 2 * length(slots),
       idle: workers,
       busy: %{},
       # Each entry is an item, with the nodes that were lost while they ran it.
       queue: :queue.new(),
       outcomes: %{},
       submitted: 0,
       delivered: 0,
       waiting: nil
     }}
  end

  @impl true
  def handle_call({:submit, item}, from, state) do
    state = %{state | submitted: state.submitted + 1, waiting: {from, state.max_pending}}

    case item do
      %Error{} -> state |> finish({:error, item}) |> proceed()
      _item -> proceed(%{state | queue: :queue.in({item, []}, state.queue)})
    end
  end

  def handle_call(:take, from, state), do: proceed(%{state | waiting: {from, 1}})

  @impl true
  def handle_info({:finished, worker, outcome}, state) do
    %{state | busy: Map.delete(state.busy, worker), idle: state.idle ++ [worker]}
    |> finish(outcome)
    |> proceed()
  end

  def handle_info({:DOWN, consumer, _, _, _}, %{consumer: consumer} = state),
    do: {:stop, :normal, state}

  def handle_info({:DOWN, _monitor, _, worker, reason}, state) do
    # The news of the node's other workers may come later, and they must get no item meanwhile.
    gone? = &(&1 == worker or (reason == :noconnection and node(&1) == node(worker)))
    {entry, busy} = Map.pop(state.busy, worker)

    %{state | busy: busy, idle: Enum.reject(state.idle, gone?)}
    |> retry(entry, node(worker))
    |> proceed()
  end

  @impl true
  def terminate(_reason, state) do
    workers = state.idle ++ Map.keys(state.busy)
    Enum.each(workers, &Worker.stop/1)
    deadline = System.monotonic_time(:millisecond) + @grace

    for worker <- workers do
      receive do
        {:DOWN, _, _, ^worker, _} -> :ok
      after
        max(deadline - System.monotonic_time(:millisecond), 0) -> :ok
      end
    end
  end

  defp retry(state, nil, _node), do: state

  defp retry(state, {item, lost}, node) when length(lost) < state.retries,
    do: %{state | queue: :queue.in_r({item, [node | lost]}, state.queue)}

  defp retry(state, {item, lost}, node), do: give_up(state, {item, [node | lost]}, "no retry")

  defp give_up(state, {item, lost}, lacking) do
    ran =
      if lost != [], do: "lost #{lost |> Enum.reverse() |> Enum.join(", ")} while it ran, and "

    error = Error.new(item, :node_lost, "#{ran}#{lacking} is left", node: List.first(lost))
    finish(state, {:error, error})
  end

  defp finish(state, {_status, %{index: index}} = outcome),
    do: %{state | outcomes: Map.put(state.outcomes, index, outcome)}

  defp proceed(state), do: {:noreply, state |> dispatch() |> deliver()}

  defp dispatch(state) do
    case {:queue.out(state.queue), state.idle} do
      {{{:value, {item, _lost} = entry}, queue}, [worker | idle]} ->
        Worker.run(worker, item)
        dispatch(%{state | queue: queue, idle: idle, busy: Map.put(state.busy, worker, entry)})

      {{{:value, entry}, queue}, []} when map_size(state.busy) == 0 ->
        %{state | queue: queue} |> give_up(entry, "no node") |> dispatch()

      _nothing_to_do ->
        state
    end
  end

  defp deliver(%{waiting: nil} = state), do: state

  defp deliver(%{waiting: {from, limit}} = state) do
    {due, after_delivery} = take_due(state, [])

    if due == [] and state.submitted - state.delivered >= limit do
      state
    else
      GenServer.reply(from, due)
      %{after_delivery | waiting: nil}
    end
  end

  defp take_due(state, due) do
    case Map.pop(state.outcomes, state.delivered) do
      {nil, _outcomes} ->
        {Enum.reverse(due), state}

      {outcome, outcomes} ->
        take_due(%{state | outcomes: outcomes, delivered: state.delivered + 1}, [outcome | due])
    end
  end
end
