defmodule Zirium.Safety.Load do
  @moduledoc false
  # Many processes, many rounds and large modules. These measure the VM, so each needs its own.

  import ExUnit.Assertions
  import Zirium.{IRHelpers, LoweringHelpers}

  alias Beaver.MLIR
  alias Beaver.MLIR.Context
  alias Beaver.MLIR.Conversion.Plan
  alias Zirium.Safety.Calls

  defmodule Twice do
    @moduledoc false
    use Beaver.Slang, name: "t"

    defop double(x = any()), results: x, verify: &(&1[:wrong] == nil or {:error, "#{&1[:wrong]}"})
  end

  @doc "Half of the processes share four contexts. Gives how many finished."
  def crowd(processes) do
    shared = List.to_tuple(for _ <- 1..4, do: context())

    1..processes
    |> Enum.map(fn id ->
      Task.async(fn ->
        work(id, if(rem(id, 2) == 0, do: elem(shared, rem(div(id, 2), 4)), else: context()))
      end)
    end)
    |> Task.await_many(:infinity)
    |> length()
  end

  defp work(id, ctx) do
    wrong = String.replace(doubling(), "(%y)", ~s|(%y) {wrong = "process #{id}"}|)
    assert {:error, [{:error, _, message, _}]} = MLIR.Module.create(wrong, ctx: ctx)
    assert message =~ ~s("process #{id}")

    module = Plan.run!(plan(), parse(ctx, doubling()))
    remark = &MLIR.Diagnostic.emit(MLIR.Operation.location(&1), "from #{id}", :remark)
    passes = [{"remark", "func.func", remark}, "canonicalize"]
    assert {:ok, _, [{:remark, _, message, _}]} = Calls.run_pipeline(module, passes)
    assert message == "from #{id}"
    assert names(module) == ~w(func.func arith.addi arith.addi func.return)
  end

  @doc "The VM's footprint after a warm-up, and after that many rounds of create, load, convert, drop."
  def contexts(rounds) do
    growth(rounds, fn round ->
      ctx = context()
      Plan.run!(plan(), parse(ctx, doubling()))
      if rem(round, 2) == 0, do: Context.destroy(ctx)
    end)
  end

  @doc "The same for modules in one context."
  def modules(rounds) do
    ctx = context()
    growth(rounds, fn _ -> MLIR.to_string(Plan.run!(plan(), parse(ctx, doubling()))) end)
  end

  # Each round has a process of its own, whose end drops its handles.
  defp growth(rounds, round) do
    for count <- [100, rounds] do
      for number <- 1..count,
          do: Task.await(Task.async(fn -> round.(number) && :ok end), :infinity)

      footprint()
    end
  end

  defp footprint do
    settled = fn -> {length(Process.list()), Zirium.Runtime.Native.pool_census()} end
    eventually(fn -> settled.() == (Process.sleep(300) && settled.()) end)
    status = File.read!("/proc/self/status")
    field = &String.to_integer(List.last(Regex.run(~r/#{&1}:\s+(\d+)/, status)))
    %{kib: field.("VmRSS"), threads: field.("Threads"), processes: length(Process.list())}
  end

  @doc "The long schedules of parsing, converting and printing a module of that many ops."
  def large_module(ops) do
    line = &~s|  %v#{&1} = "t.double"(%v#{&1 - 1}) : (i32) -> i32\n|
    source = fn ops -> "func.func @f(%v0: i32) {\n#{Enum.map_join(1..ops, line)}  return\n}" end
    plan = base_plan() |> Plan.add_legal_dialect("u") |> Plan.add_rename("t.double", "u.double")

    run = fn source ->
      module = Plan.run!(plan, parse(Context.create(allow_unregistered: true), source))
      byte_size(MLIR.to_string(module))
    end

    run.(source.(1))
    large = source.(ops)
    long_schedules(fn -> run.(large) end)
  end

  @doc "The same for making an attribute and a location of so many bytes, and reading them back."
  def large_text(bytes) do
    round_trip = fn text ->
      ctx = Context.create()
      value = MLIR.Attribute.value(MLIR.Attribute.string(text, ctx: ctx))
      location = MLIR.Location.named(text, MLIR.Location.unknown(), ctx: ctx)
      {byte_size(value), byte_size(elem(Zirium.Runtime.Native.location_form(location), 1))}
    end

    round_trip.("warm")
    text = :binary.copy("a", bytes)
    long_schedules(fn -> round_trip.(text) end)
  end

  @doc "The same for making ops that each keep their thread for 30 ms."
  def slow_call(plugin) do
    ctx = Context.create()
    MLIR.Plugin.load_dialect!(ctx, plugin)
    Context.load_dialect(ctx, "faulty")
    # A call becomes a job while a worker frees the last run's ops, so each run makes several.
    make = fn _ -> Process.sleep(20) && build(ctx, "faulty.slow", [], []) end
    long_schedules(fn -> length(Enum.map(1..4, make)) end)
  end

  # The milliseconds of each schedule over 10 ms. The monitor measures wall time, so a busy machine
  # can stretch any one of them. A call that holds its scheduler does so every time, so the work is
  # repeated until a run has none.
  defp long_schedules(work, tries \\ 10) do
    :erlang.system_monitor(self(), long_schedule: 10)
    test = self()

    # Sleeping ends the last schedule, which the monitor would not see if the process exited in it.
    pid = spawn_link(fn -> send(test, {:done, tap(work.(), fn _ -> Process.sleep(50) end)}) end)
    assert_receive {:done, result}, 600_000
    {:messages, messages} = Process.info(self(), :messages)
    long = for {:monitor, ^pid, :long_schedule, it} <- messages, do: it[:timeout]

    if long == [] or tries == 1,
      do: %{long: long, result: result},
      else: long_schedules(work, tries - 1)
  end

  @doc "Returns while one job spins in native code and another waits for a callback."
  def leave_jobs_in_flight do
    test = self()
    hang = fn _ -> send(test, :hanging) && Process.sleep(:infinity) end
    spawn(fn -> Calls.run_pipeline(parse(context(), doubling()), {"hang", "func.func", hang}) end)
    assert_receive :hanging, 60_000
    Zirium.Safety.Limits.spin()
    elem(Zirium.Runtime.Native.pool_census(), 1)
  end

  @doc "Redefines a dialect, and then the library itself, while a context is in use."
  def reload do
    Code.put_compiler_option(:ignore_module_conflict, true)

    define = fn verdict ->
      code = ~s|use Beaver.Slang, name: "cell"; defop run(), verify: fn _ -> #{verdict} end|
      {{:module, module, _, _}, _} = Code.eval_string("defmodule NotebookCell do #{code} end")
      tap(Context.create(), &Beaver.Slang.load(&1, module))
    end

    accepts? = &match?({:ok, _}, MLIR.Module.create(~s|"cell.run"() : () -> ()|, ctx: &1))
    first = define.(true)
    module = parse(context(), doubling())
    before = accepts?.(first)
    assert ops_in(MLIR.Block.create()) == 0
    redefined = accepts?.(define.(false))
    assert length(names(module)) == 4

    for module <- [Zirium.Runtime.Nif, Zirium.Runtime.Native, MLIR.Module] do
      :code.purge(module)
      :code.delete(module)
      :code.purge(module)
    end

    assert_raise MLIR.HandleError, fn -> names(module) end
    block = MLIR.Block.create()
    assert ops_in(block) == 0
    MLIR.Block.append(block, build(Context.create(allow_unregistered: true), "a.b"))
    assert ops_in(block) == 1
    [before, redefined, accepts?.(define.(true))]
  end

  defp ops_in(block), do: Enum.count(Beaver.Walker.operations(block))
  defp context, do: tap(Context.create(), &Beaver.Slang.load(&1, Twice))
  defp plan, do: Plan.add_conversion_pattern(base_plan(), "t.double", &double/3)
end
