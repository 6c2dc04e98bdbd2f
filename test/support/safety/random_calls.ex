defmodule Zirium.Safety.RandomCalls do
  @moduledoc false
  # Makes random public calls from several processes, and holds each outcome to a model:
  #
  #   * a call gives a result or an Elixir error, and never a native panic or a crash
  #   * what was erased or destroyed is stale from then on, and every edit of it is refused
  #   * a handle that outlasts a pass or a driver is still that of the same op
  #   * an edit that is given IR of two contexts is refused
  #   * an edit that is refused changes nothing
  #   * a module that verifies can be printed and read back
  #   * no message is left in the caller's mailbox
  #
  # Each process works in episodes. One in four is on a context that other processes share, and so
  # depends on their timing as well as on the seed.

  alias Beaver.MLIR
  alias Beaver.MLIR.{Block, Context, HandleError, Operation, Type}
  alias Zirium.Safety.{Arguments, Calls, Pool}

  @episode 120
  @conversions 4
  @weights [
    reading: 16,
    relating: 8,
    interning: 7,
    picking: 5,
    building: 14,
    editing: 14,
    rewriting: 18,
    driving: 17,
    rare: 1
  ]
  @in_callbacks [
    reading: 14,
    relating: 6,
    building: 20,
    editing: 25,
    rewriting: 33,
    driving: 1,
    rare: 1
  ]
  @ir_kinds [:rewriter, :op, :value, :block, :region]
  @erasers [{Operation, :erase}, {Block, :destroy}, {MLIR.Module, :destroy}, {Context, :destroy}]

  @doc """
  Makes at least `count` calls. `problems` are what broke the model, with their counts.

  With the focus `:conversions`, all are made from the callbacks of plans.
  """
  def run(seed, count, focus \\ :all, processes \\ 4) do
    # Patterns that raise are logged, and most of these do.
    :logger.set_primary_config(:level, :none)
    table = :ets.new(__MODULE__, [:public])

    run = %{
      table: table,
      counts: :counters.new(2, []),
      calls: calls(focus),
      depth: 0,
      focus: focus
    }

    1..processes
    |> Enum.map(&Task.async(fn -> episodes(run, {seed, &1, 0}, count) end))
    |> Task.await_many(:infinity)

    %{
      calls: :counters.get(run.counts, 1),
      refused: :counters.get(run.counts, 2),
      problems: for({{:problem, what}, times} <- :ets.tab2list(table), do: {what, times})
    }
  end

  @doc "Runs one episode again, by the key that a problem was printed with."
  def replay(key, focus \\ :all) do
    run = %{table: :ets.new(__MODULE__, [:public]), counts: :counters.new(2, []), depth: 0}
    episodes(Map.merge(run, %{calls: calls(focus), focus: focus}), key, 1)
  end

  @doc "A function for a callback to run: it makes a few calls, mostly on the handles it is given."
  def callback do
    {run, pool, seed} = {Process.get(__MODULE__), Pool.get(), :rand.uniform(2 ** 32)}
    entered = :counters.new(1, [])

    fn given ->
      :counters.add(entered, 1, 1)
      :rand.seed(:exsss, {seed, :counters.get(entered, 1), 0})
      Process.put(__MODULE__, %{run | depth: run.depth + 1})
      Pool.put(Map.drop(pool, if(run.focus == :all, do: [:rewriter], else: @ir_kinds)))
      Pool.add(given)
      for %Operation{} = op <- given, do: explore(Operation.parent(op) || op) && Pool.add(op)
      most = if run.focus == :all, do: 5, else: 14

      if run.depth < 2,
        do: for(_ <- 1..Enum.random([0, Enum.random(0..most)])//1, do: step(@in_callbacks))

      :ok
    end
  end

  @doc "The handles of the process's previous episode."
  def other_pool, do: Process.get(__MODULE__).other

  defp calls(:all), do: Map.new(@weights, fn {group, _} -> {group, apply(Calls, group, [])} end)

  defp calls(:conversions),
    do: %{calls(:all) | driving: Calls.converting(), rare: Calls.reading()}

  defp episodes(run, {seed, process, number} = key, count) do
    if :counters.get(run.counts, 1) < count do
      :rand.seed(:exsss, key)
      shared? = run.focus == :all and rem(number, 4) == 3
      Process.put(__MODULE__, Map.merge(run, %{key: key, other: Pool.get(), shared?: shared?}))
      Process.put(:erased, [])
      start(run.table, shared?, number)

      case run.focus do
        :all -> for _ <- 1..@episode, do: step(@weights)
        :conversions -> for _ <- 1..@conversions, do: step(driving: 100)
      end

      if not shared?, do: Enum.each(Map.get(Pool.get(), :module, []), &check_round_trip/1)
      {:messages, stray} = Process.info(self(), :messages)
      if stray != [], do: problem("stray messages: #{inspect(stray)}")
      episodes(run, {seed, process, number + 1}, count)
    end
  end

  defp start(table, shared?, number) do
    Pool.put(%{})
    ctx = Context.create(allow_unregistered: true)
    Pool.add([ctx, Type.i32(ctx: ctx), Type.index(ctx: ctx), MLIR.Location.unknown(ctx: ctx)])
    Pool.add([MLIR.RewriterBase.create(ctx), MLIR.Attribute.get("1 : i32", ctx: ctx)])
    Pool.add(MLIR.IRMapping.create())
    for _ <- 1..2, do: load()

    if shared? do
      slot = {:pool, div(number, 8)}
      :ets.insert_new(table, {slot, Pool.get()})
      Enum.each(:ets.lookup(table, slot), fn {_, pool} -> Pool.put(pool) end)
      :ets.delete(table, {:pool, div(number, 8) - 2})
    end
  end

  defp load do
    attempt(fn ->
      module = MLIR.Module.create!(Arguments.fitting(:program), ctx: Pool.pick(:context))

      Pool.add(
        for it <- [MLIR.SymbolTable, MLIR.DominanceInfo, MLIR.PostDominanceInfo],
            do: it.create(module)
      )

      explore(Pool.add(module))
    end)
  end

  defp explore(ir) do
    attempt(fn ->
      for op <- Enum.take_random(Operation.descendants(ir), 8) do
        regions = Enum.to_list(Operation.regions(op))

        Pool.add([op, Operation.results(op), Operation.operands(op), Operation.block(op), regions])
      end
    end)
  end

  defp step(weights) do
    run = Process.get(__MODULE__)
    group = weighted(weights, :rand.uniform(100))
    {module, function, kinds} = Enum.random(run.calls[group])
    arguments = Enum.map(kinds, &argument/1)
    name = "#{inspect(module)}.#{function}"
    if System.get_env("ZIRIUM_TRACE"), do: trace(run, name, arguments)

    alone? = group == :editing and run.depth == 0 and not run.shared?
    expected = if alone?, do: expectation(arguments)
    names = if group == :driving and not run.shared?, do: op_names(), else: %{}
    outcome = attempt(fn -> Pool.add(apply(module, function, arguments)) end, name)
    if names != %{}, do: check_survivors(name, names)
    if System.get_env("ZIRIUM_TRACE"), do: trace(run, "  =>", [elem(outcome, 0)])
    :counters.add(run.counts, 1, 1)
    if match?({:refused, _}, outcome), do: :counters.add(run.counts, 2, 1)

    if alone?, do: check_edit(name, expected, outcome)
    if {module, function} in @erasers, do: note_erased(name, arguments, outcome)
    refresh(group, outcome, run)
  end

  # Some arguments are themselves made by a call, which may refuse.
  defp argument(kind), do: elem(attempt(fn -> Arguments.make(kind) end), 1)

  defp trace(run, name, arguments) do
    shown = for it <- arguments, do: inspect(attempt(fn -> brief(it) end) |> elem(1), limit: 9)

    line =
      "#{inspect(run.key)} #{String.duplicate("    ", run.depth)}#{name} #{Enum.join(shown, ", ")}"

    File.write!(System.get_env("ZIRIUM_TRACE"), line <> "\n", [:append, :raw])
  end

  defp brief(%Operation{id: id} = op), do: {Operation.name(op), id}
  defp brief(%MLIR.Module{id: id} = op), do: {id, MLIR.to_string(op)}
  defp brief(%MLIR.Conversion.Plan{} = plan), do: Map.take(plan, [:mode, :rollback])
  defp brief(%kind{id: id}), do: {kind, id}
  defp brief(list) when is_list(list), do: Enum.map(list, &brief/1)
  defp brief(other), do: other

  defp weighted([{group, weight} | _], roll) when roll <= weight, do: group
  defp weighted([{_, weight} | rest], roll), do: weighted(rest, roll - weight)

  # Without this nearly every handle would soon be stale, and every module invalid.
  defp refresh(_group, {:refused, %HandleError{reason: :stale, handle: handle}}, _run) do
    if :rand.uniform(4) > 1, do: Pool.drop(handle)
  end

  defp refresh(:driving, _outcome, %{depth: 0}) do
    if :rand.uniform(2) == 1, do: load(), else: explore(Pool.pick(:module))
  end

  defp refresh(_group, _outcome, _run), do: :ok

  defp attempt(call, name \\ "a helper") do
    {:ok, call.()}
  rescue
    error ->
      note_fault(error, name)
      {:refused, error}
  end

  defp note_fault(%HandleError{reason: :crashed} = error, _name),
    do: problem("crash: #{error.cause}")

  defp note_fault(%RuntimeError{message: "a fault in Zirium" <> _ = text}, name),
    do: problem("#{name}: #{text}")

  defp note_fault(_refusal, _name), do: :ok

  defp expectation(arguments) do
    handles = Pool.handles(arguments)
    ir = Enum.filter(handles, &(&1.__struct__ in [Operation, Block, MLIR.Region, MLIR.Value]))
    contexts = for handle <- ir, {:ok, key} <- [attempt(fn -> context_key(handle) end)], do: key
    erased? = Enum.any?(handles, &(&1 in Process.get(:erased)))
    {erased? or length(Enum.uniq(contexts)) > 1, Pool.pick(:module)} |> with_text()
  end

  defp context_key(handle), do: MLIR.key(MLIR.context(handle))

  defp with_text({must_refuse?, module}), do: {must_refuse?, module, text(module)}

  defp text(module) do
    with {:refused, _} <- attempt(fn -> MLIR.to_string(module, generic: true) end), do: nil
  end

  defp check_edit(name, {true, _, _}, {:ok, _}), do: problem("#{name} took a bad handle")
  defp check_edit(_name, _expected, {:ok, _}), do: :ok

  defp check_edit(name, {_, module, before}, {:refused, _}) do
    if text(module) != before, do: problem("#{name} refused, but changed the IR")
  end

  defp op_names do
    for op <- Map.get(Pool.get(), :op, []),
        {:ok, name} <- [attempt(fn -> Operation.name(op) end)],
        into: %{},
        do: {op, name}
  end

  defp check_survivors(name, before) do
    for {op, now} <- op_names(),
        before[op] not in [nil, now],
        do: problem("#{name} left the handle of '#{before[op]}' to '#{now}'")
  end

  defp note_erased(name, [handle], {:ok, _}) do
    Process.put(:erased, [handle | Process.get(:erased, [])])
    if attempt(fn -> MLIR.stale?(handle) end) != {:ok, true}, do: problem("#{name} left it valid")
  end

  defp note_erased(_name, _arguments, _refused), do: :ok

  defp check_round_trip(module) do
    with {:ok, true} <- attempt(fn -> MLIR.verify?(module) end),
         {:ok, bytes} <- attempt(fn -> MLIR.to_string(module, generic: true) end),
         {:ok, {:error, [{_, _, message, _} | _]}} <-
           attempt(fn -> MLIR.Module.create(bytes, ctx: MLIR.context(module)) end),
         # MLIR cannot parse a strided layout where a tensor's encoding goes.
         false <- message =~ "unregistered" or message =~ "'>' in tensor type" do
      problem("a valid module does not read back: #{message}\n#{bytes}")
    end
  end

  defp problem(text) do
    what = if String.valid?(text), do: text, else: inspect(text, binaries: :as_strings)
    %{table: table, key: key} = Process.get(__MODULE__)

    if :ets.update_counter(table, {:problem, what}, 1, {nil, 0}) == 1,
      do: IO.puts("episode #{inspect(key)}: #{what}")
  end
end
