defmodule Beaver.MLIR.InterfaceProtocolTest do
  use ExUnit.Case, async: true

  import ExUnit.CaptureLog
  import Zirium.Dialects
  import Zirium.IRHelpers, only: [eventually: 1]

  alias Beaver.MLIR
  alias Beaver.MLIR.{ConditionallySpeculatable, ExternalInterface, MemoryEffects, Operation}
  alias Zirium.Runtime.Native

  defmodule Mill do
    use Beaver.Slang, name: "mill"

    defop weigh(sack = Type.i8()),
      results: [sack],
      interfaces: [
        memory_effects: [{:read, {:operand, 0}}],
        conditionally_speculatable: :speculatable
      ]

    defop grind(sack = Type.i8()), results: [sack], interfaces: [memory_effects: [:write]]

    for index <- 1..20 do
      defop unquote(:"stone#{index}")(), attributes: [how: optional(any())], verify: &turn/1
    end

    defp turn(op) do
      send(hd(Process.get(:"$callers")), {:ran_in, self()})

      case op[:how] && MLIR.Attribute.value(op[:how]) do
        nil -> :ok
        "hang" -> Process.sleep(:infinity)
        "die" -> Process.exit(self(), :kill)
        other -> with {:ok, _} <- parse(MLIR.context(op), other, other == "stone1"), do: :ok
      end
    end

    defp parse(ctx, name, again?) do
      attributes = if again?, do: ~s({how = "stone1"}), else: ""

      with {:error, found} <-
             MLIR.Module.create(~s|"mill.#{name}"() #{attributes} : () -> ()|, ctx: ctx),
           do: {:error, MLIR.Diagnostic.format(found)}
    end
  end

  defp stone(ctx, index, how \\ nil) do
    attributes = if how, do: ~s({how = "#{how}"})

    with {:error, found} <-
           MLIR.Module.create(~s|"mill.stone#{index}"() #{attributes} : () -> ()|, ctx: ctx),
         do: MLIR.Diagnostic.format(found)
  end

  test "Elixir's methods are those of the native table" do
    ours =
      ExternalInterface.table() ++
        [directives: Beaver.Slang.Directives.methods()] ++
        for {key, method} <- Beaver.Slang.Behaviour.methods(), do: {key, [method]}

    described =
      for {key, methods} <- ours, into: %{} do
        {key,
         MapSet.new(methods, &{"#{&1.name}", &1.required, &1.declare != nil, &1.arities != []})}
      end

    assert described ==
             Map.new(Native.interface_table(), fn {key, it} -> {key, MapSet.new(it)} end)
  end

  describe "data in place of a callback" do
    test "answers for a Slang op" do
      source =
        function(~s|"mill.weigh"(%i8) : (i8) -> i8\n"mill.grind"(%i8) : (i8) -> i8\nreturn|)

      module = parse!(context(Mill), source)
      assert ConditionallySpeculatable.query(hd(ops(module, "mill.weigh"))) == :speculatable

      assert {text, []} = run(module, "canonicalize")
      assert text =~ "mill.grind" and not (text =~ "mill.weigh")
    end

    test "answers for an upstream op, without a process" do
      ctx = context()
      assert %{pid: nil} = MemoryEffects.attach(ctx, "arith.addi", [:write])
      ConditionallySpeculatable.attach(ctx, "arith.addi", :not_speculatable)
      module = parse!(ctx, function("arith.addi %i8, %i8 : i8\nreturn"))

      assert ConditionallySpeculatable.query(hd(ops(module, "arith.addi"))) == :not_speculatable
      assert elem(run(module, "canonicalize"), 0) =~ "arith.addi"
    end

    test "is checked when it is given, and against each op" do
      ctx = context()
      module = parse!(ctx, function("arith.addi %i8, %i8 : i8\nreturn"))
      result = Operation.result(hd(ops(module, "arith.addi")), 0)

      for {interface, data, message} <- [
            {ConditionallySpeculatable, :perhaps, "expected one of :not_speculatable"},
            {MemoryEffects, [:drink], "effects among"},
            {MemoryEffects, [{:read, result}], "by index"}
          ] do
        error = assert_raise ArgumentError, fn -> interface.attach(ctx, "arith.addi", data) end
        assert error.message =~ message
      end

      MemoryEffects.attach(ctx, "arith.addi", [{:read, {:operand, 2}}])
      assert {text, [message | _]} = run(module, "canonicalize")
      assert text =~ "arith.addi" and message =~ "operand #2, which it does not have"
    end
  end

  describe "a dialect's callbacks" do
    test "share a few processes, which end with the context" do
      ctx = context(Mill)
      for index <- 1..20, do: assert({:ok, _} = stone(ctx, index))

      runners = for _ <- 1..20, uniq: true, do: elem(assert_received({:ran_in, _}), 1)
      assert length(runners) < 10

      monitors = Enum.map(runners, &Process.monitor/1)
      MLIR.Context.destroy(ctx)
      for monitor <- monitors, do: assert_receive({:DOWN, ^monitor, _, _, _})
    end

    test "go on after one has hung or died" do
      ctx = MLIR.Context.create()
      Beaver.Slang.load(ctx, Mill, timeout: 2_000)

      assert stone(ctx, 1, "hang") =~ "did not return within 2000 ms"
      assert stone(ctx, 2, "die") =~ "process is not alive"
      for index <- 1..3, do: assert({:ok, _} = stone(ctx, index))
    end

    test "keep one process once none is running" do
      ctx = context(Mill)
      assert {:ok, _} = stone(ctx, 1, "stone2")
      runners = for _ <- 1..2, uniq: true, do: elem(assert_received({:ran_in, _}), 1)
      assert length(runners) == 2

      assert eventually(fn -> Enum.count(runners, &Process.alive?/1) < 2 end)
      assert {:ok, _} = stone(ctx, 1, "stone2")
    end

    test "may cause each other, but not themselves" do
      ctx = context(Mill)
      assert {:ok, _} = stone(ctx, 1, "stone2")
      capture_log(fn -> assert stone(ctx, 1, "stone1") =~ "cannot be re-entered" end)
    end
  end

  describe "a callback that holds handles" do
    defp attach_holding(ctx) do
      kept = parse!(ctx, "func.func private @kept()")
      {known, count} = {%{MLIR.Type.i8(ctx: ctx) => :speculatable}, :counters.new(1, [])}

      ConditionallySpeculatable.attach(ctx, "arith.addi", fn op ->
        :counters.add(count, 1, 1)
        true = to_string(kept) =~ "@kept" and MLIR.context(op) == ctx
        Map.fetch!(known, MLIR.Value.type(Operation.result(op, 0)))
      end)
    end

    test "can use them when nothing else does" do
      ctx = context()
      Task.await(Task.async(fn -> attach_holding(ctx) end))
      [add] = ops(parse!(ctx, function("arith.addi %i8, %i8 : i8\nreturn")), "arith.addi")

      for _ <- 1..2 do
        assert ConditionallySpeculatable.query(add) == :speculatable
        Process.sleep(250)
      end
    end

    test "does not keep its context" do
      work = fn ->
        ctx = context()
        %{pid: pid} = attach_holding(ctx)
        [add] = ops(parse!(ctx, function("arith.addi %i8, %i8 : i8\nreturn")), "arith.addi")
        :speculatable = ConditionallySpeculatable.query(add)
        pid
      end

      monitor = Process.monitor(Task.await(Task.async(work)))
      assert_receive {:DOWN, ^monitor, _, _, _}
    end
  end
end
