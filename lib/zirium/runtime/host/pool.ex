defmodule Zirium.Runtime.Host.Pool do
  @moduledoc false
  # Hands each request to a runner that is free, and starts one if none is. So any number of
  # callbacks cost this process and one runner, and one that hangs or dies holds up no other.
  # Further runners end when the pool is idle.

  # The default heap would be collected after every callback.
  @heap_words 8192

  @typedoc "The body of a runner, which calls its argument each time that it is free again."
  @type runner :: ((() -> term()) -> term())

  @doc "Runs in the pool's process until that is released."
  @spec run(runner()) :: no_return()
  def run(runner) do
    Process.flag(:trap_exit, true)
    loop(runner, [], %{}, :infinity)
  end

  defp loop(runner, free, busy, idle_after \\ 100) do
    receive do
      {:zirium_callback, _host, _context} = doorbell ->
        hand_over(doorbell, runner, free, busy)

      {:free, pid} ->
        loop(runner, [pid | free], Map.delete(busy, pid))

      # It may have died before it took its request.
      {:EXIT, pid, _reason} when is_map_key(busy, pid) ->
        hand_over(busy[pid], runner, free, Map.delete(busy, pid))

      {:EXIT, pid, _reason} ->
        loop(runner, List.delete(free, pid), busy)

      :zirium_release ->
        Enum.each(free ++ Map.keys(busy), &Process.exit(&1, :kill))
        exit(:normal)
    after
      idle_after ->
        # An old doorbell would keep its context alive.
        :erlang.garbage_collect()
        {kept, spare} = Enum.split(free, 1)
        Enum.each(spare, &send(&1, :zirium_release))
        loop(runner, kept, busy, :infinity)
    end
  end

  defp hand_over(doorbell, runner, [], busy) do
    pool = self()
    run = fn -> runner.(fn -> send(pool, {:free, self()}) end) end
    pid = Process.spawn(run, [:link, min_heap_size: @heap_words])
    hand_over(doorbell, runner, [pid], busy)
  end

  defp hand_over(doorbell, runner, [pid | free], busy) do
    send(pid, doorbell)
    loop(runner, free, Map.put(busy, pid, doorbell))
  end
end
