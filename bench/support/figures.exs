defmodule Bench.Figures do
  @moduledoc "What is reported without a baseline."

  use Beaver

  import Bench.Measure

  alias Beaver.Walker

  @ops 100_000

  @doc "Each figure's label, value and unit."
  @spec all() :: [{String.t(), number(), String.t()}]
  def all do
    source = Bench.Workloads.chains(:next, 100, div(@ops, 100))
    counted = &on_module(source, &1, fn count -> count == "#{@ops}" end)
    {idle, busy} = {lateness(fn -> Process.sleep(500) end), lateness_in_conversion(source)}

    [
      {"Listing 100,000 ops and reading their names", milliseconds(fn -> counted.(&list/1) end),
       "ms"},
      {"Walking them and all their parts with prewalk", milliseconds(fn -> counted.(&walk/1) end),
       "ms"},
      {"A context with one dialect", milliseconds(&fresh_context/0), "ms"},
      {"A call of a trivial compiled function", engine_call([]), "µs"},
      {"The same in an isolated engine", engine_call(isolated: true), "µs"},
      {"The same with one call of Elixir inside", engine_call(functions: [g: & &1]), "µs"},
      {"Another process's round trip, 99th percentile, idle", idle, "µs"},
      {"The same during a callback conversion", busy, "µs"},
      {"CPU time of idle workers in one second", idle_ticks(), "ticks"}
    ]
  end

  defp milliseconds(sample), do: 1000 * median(for _ <- 1..5, do: sample.())

  defp list(module) do
    Enum.count(MLIR.Operation.descendants(module), &(MLIR.Operation.name(&1) == "tally.next"))
  end

  defp walk(module) do
    count = &{&1, if(match?({:result, _}, &1), do: &2 + 1, else: &2)}
    elem(Walker.prewalk(module, 0, count), 1)
  end

  defp engine_call(opts) do
    body = if opts[:functions], do: "call @g(%a) : (i32) -> i32", else: "arith.andi %a, %a : i32"

    source = """
    func.func private @g(i32) -> i32
    func.func @f(%a: i32) -> i32 { %b = #{body}\n return %b : i32 }
    """

    module = MLIR.Module.create!(source, ctx: context())
    engine = MLIR.ExecutionEngine.create!(module, [lower: true] ++ opts)
    thousand = fn -> for n <- 1..1000, do: ^n = MLIR.ExecutionEngine.call!(engine, "f", [n]) end
    milliseconds(fn -> elem(timed(thousand), 0) end)
  end

  defp fresh_context do
    {seconds, ctx} =
      timed(fn -> tap(MLIR.Context.create(), &Beaver.Slang.load(&1, Bench.Tally)) end)

    MLIR.Context.registered?(ctx, "tally.next") || raise "the dialect was not loaded"
    MLIR.Context.destroy(ctx)
    seconds
  end

  defp lateness_in_conversion(source) do
    {module, lower} = {MLIR.Module.create!(source, ctx: context()), lowering(:callback)}
    lateness(fn -> lower.(module) end)
  end

  # A millisecond's sleep, then a call to another process: how long both take together.
  defp lateness(work) do
    {:ok, agent} = Agent.start_link(fn -> nil end)
    task = Task.async(work)
    trip = fn -> elem(:timer.tc(fn -> Process.sleep(1) && Agent.get(agent, & &1) end), 0) end
    trips = trip |> Stream.repeatedly() |> Enum.take_while(fn _ -> Process.alive?(task.pid) end)
    Task.await(task)
    Agent.stop(agent)
    Enum.at(Enum.sort(trips), div(99 * length(trips), 100))
  end

  defp idle_ticks do
    :erlang.garbage_collect()
    Process.sleep(1000)
    before = worker_ticks()
    Process.sleep(1000)
    worker_ticks() - before
  end

  defp worker_ticks do
    for path <- Path.wildcard("/proc/self/task/*/stat"),
        [_id, "(zirium" <> _ | fields] <- [String.split(File.read!(path))],
        ticks <- Enum.slice(fields, 11..12),
        reduce: 0,
        do: (total -> total + String.to_integer(ticks))
  end
end
