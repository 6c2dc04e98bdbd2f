defmodule Zirium.Safety.Faults do
  @moduledoc false
  # Each kind of callback that a conversion does not make, with each way of going wrong. It counts
  # processes, so it needs a VM of its own.

  import ExUnit.Assertions
  import Zirium.IRHelpers

  alias Beaver.MLIR
  alias Zirium.Runtime.Native
  alias Zirium.Safety.Calls

  @kinds ~w(pass pattern verify verify_type fold canonicalize constant effects speculation transform
            descriptor)a
  @faults ~w(raise throw exit hang late host_killed caller_killed)a

  defmodule Trap do
    @moduledoc false
    use Beaver.Slang, name: "trap", materialize_constant: fn _, _, _ -> spring(:constant, nil) end

    alias Beaver.MLIR.{Attribute, MemoryEffects}

    deftype box(any()), verify: fn _ -> spring(:verify_type, :ok) end

    defop step(any()),
      results: any(),
      verify: fn _ -> spring(:verify, :ok) end,
      fold: fn _, _ ->
        spring(:fold, if(armed?(:constant), do: Attribute.get("1 : i32"), else: :no_match))
      end,
      canonicalize: fn _, _ -> spring(:canonicalize, :no_match) end,
      interfaces: [
        memory_effects: fn _ -> spring(:effects, [:write]) end,
        conditionally_speculatable: fn _ -> spring(:speculation, :not_speculatable) end
      ]

    defop go(base("!transform.any_op")),
      interfaces: [
        transform_op: [apply: fn _, _, _, _ -> spring(:transform, :ok) end],
        memory_effects: &MemoryEffects.only_reads_handle(&2, MLIR.Operation.op_operand(&1, 0))
      ]

    defop rules(),
      interfaces: [
        pattern_descriptor: [populate_patterns: fn _, _ -> spring(:descriptor, :ok) end]
      ]

    defp armed?(kind), do: Zirium.Safety.Faults.armed?(kind)
    defp spring(kind, answer), do: Zirium.Safety.Faults.spring(kind, answer)
  end

  @program """
  module attributes {transform.with_named_sequence} {
    func.func @f(%x: i32, %n: index) -> i32 {
      %y = "trap.step"(%x) : (i32) -> i32
      scf.for %i = %n to %n step %n {
        %unused = "trap.step"(%x) : (i32) -> i32
      }
      return %y : i32
    }
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      "trap.go"(%root) : (!transform.any_op) -> ()
      %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
      transform.apply_patterns to %f { "trap.rules"() : () -> () } : !transform.any_op
      transform.yield
    }
  }
  """

  @doc "What the caller got, for each kind of callback and each fault."
  def run(kinds \\ @kinds) do
    :logger.set_primary_config(:level, :none)
    :ets.new(__MODULE__, [:named_table, :public])
    for kind <- kinds, into: %{}, do: {kind, Map.new(@faults, &{&1, check(kind, &1)})}
  end

  def armed?(kind), do: :ets.member(__MODULE__, kind)

  @doc "Goes wrong the first time that it is called for the armed kind."
  def spring(kind, answer) do
    with [{_, fault, test}] <- :ets.lookup(__MODULE__, kind),
         true <- :ets.insert_new(__MODULE__, {:sprung}) do
      send(test, {:sprung, self()})

      case fault do
        :raise -> raise "sprung"
        :throw -> throw(:sprung)
        :exit -> exit(:sprung)
        :host_killed -> Process.exit(self(), :kill)
        :late -> receive(do: (:answer -> :ok))
        _hangs -> Process.sleep(:infinity)
      end
    end

    answer
  end

  # The timeout holds for sound callbacks too, which a busy machine may not let beat it.
  defp check(kind, fault) do
    timeouts = if fault in [:hang, :late], do: [60, 1_000, 10_000], else: [30_000]
    Enum.find_value(timeouts, &attempt(kind, fault, &1)) || flunk("#{kind} was never called")
  end

  defp attempt(kind, fault, timeout) do
    processes = Process.list()
    ctx = MLIR.Context.create()
    Beaver.Slang.load(ctx, Trap, timeout: timeout)
    module = MLIR.Module.create!(@program, ctx: ctx, verify: false)
    outcome = if MLIR.verify?(module), do: provoke(kind, fault, module, timeout)

    MLIR.Context.destroy(ctx)
    label = "after #{fault} in #{kind}"
    assert eventually(fn -> Process.list() -- processes == [] end), "a process is left #{label}"
    assert eventually(&idle?/0), "a job is left #{label}"
    assert Process.info(self(), :messages) == {:messages, []}
    outcome
  end

  defp provoke(kind, fault, module, timeout) do
    {test, ctx} = {self(), MLIR.context(module)}
    find(module, "trap.step")
    {handles, _arenas} = Native.context_census(ctx)
    :ets.insert(__MODULE__, {kind, fault, test})

    {caller, monitor} =
      spawn_monitor(fn ->
        send(test, {:returned, trigger(kind, module, timeout)})
        receive do: (:report -> exit(Process.info(self(), :messages)))
      end)

    outcome = await(fault, caller, module)
    send(caller, :report)
    assert_receive {:DOWN, ^monitor, _, _, reason}, 60_000
    assert reason in [:killed, {:messages, []}]

    :ets.delete_all_objects(__MODULE__)
    # A dialect's own callbacks may be out of action, so another context judges the IR.
    assert valid?(MLIR.to_string(module, generic: true)), "invalid IR after #{fault} in #{kind}"
    assert elem(Native.context_census(ctx), 0) <= handles
    outcome
  end

  defp await(fault, caller, module) do
    receive do
      {:returned, _} ->
        nil

      {:sprung, _host} when fault == :caller_killed ->
        Process.exit(caller, :kill)
        :cancelled

      {:sprung, host} ->
        assert_receive {:returned, outcome}, 60_000
        send(host, :answer)
        MLIR.to_string(module, generic: true)
        outcome
    end
  end

  defp trigger(:pass, module, timeout) do
    pass = {"trap", "func.func", fn _ -> spring(:pass, :ok) end}
    module |> Beaver.Composer.append(pass) |> Beaver.Composer.run(timeout: timeout) |> verdict()
  end

  defp trigger(:pattern, module, timeout) do
    set = MLIR.RewritePatternSet.create(MLIR.context(module))
    rewrite = fn _, _, _, state -> spring(:pattern, {:error, state}) end
    MLIR.RewritePatternSet.add(set, "trap.step", rewrite, ctx: set.ctx, timeout: timeout)
    outcome = verdict(MLIR.apply_(module, set))
    MLIR.RewritePatternSet.destroy(set)
    outcome
  end

  defp trigger(:verify, module, _timeout), do: verdict(MLIR.verify(module))

  defp trigger(:verify_type, module, _timeout),
    do:
      verdict(
        MLIR.Module.create("func.func private @g(!trap.box<i1>)", ctx: MLIR.context(module))
      )

  defp trigger(:speculation, module, _timeout),
    do: MLIR.ConditionallySpeculatable.query(find(module, "trap.step"))

  defp trigger(kind, module, _timeout) when kind in [:transform, :descriptor],
    do: verdict(Calls.run_pipeline(module, "transform-interpreter"))

  defp trigger(_kind, module, _timeout),
    do: verdict(Calls.run_pipeline(module, "func.func(canonicalize)"))

  defp verdict({:error, _}), do: :failed
  defp verdict({:ok, _, [_ | _]}), do: :reported
  defp verdict(_ok), do: :ok

  defp valid?(text) do
    MLIR.Context.with_context(fn ctx ->
      Beaver.Slang.load(ctx, Trap)
      match?({:ok, _}, MLIR.Module.create(text, ctx: ctx))
    end)
  end

  defp idle?, do: elem(Native.pool_census(), 1) == 0
end
