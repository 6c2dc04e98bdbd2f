defmodule Beaver.MLIR.ExternalInterfaceTest do
  # Memory effects and speculation, and what all attachments share.
  use ExUnit.Case, async: true

  import ExUnit.CaptureLog
  import Zirium.Dialects

  alias Beaver.MLIR
  alias Beaver.MLIR.{CAPI, ConditionallySpeculatable, MemoryEffects, Operation}

  defmodule Well do
    use Beaver.Slang, name: "well"

    defop draw(any()), results: any(), regions: [body: :any], traits: [:no_terminator]
    defop drink(any())

    # It is safe to hoist only when it says so.
    defop sound(any()),
      results: any(),
      interfaces: [
        memory_effects: fn _op -> :pure end,
        conditionally_speculatable:
          &if(&1[:safe], do: :speculatable, else: {:ok, :not_speculatable})
      ]
  end

  defmodule Reader do
    @behaviour MemoryEffects
    @behaviour ConditionallySpeculatable

    @impl true
    def memory_effects(_op), do: {:ok, [:read]}

    @impl true
    def speculatability(_op), do: :recursively_speculatable
  end

  setup do: %{ctx: context(Well)}

  @draw ~s|%0 = "well.draw"(%i8) ({^b(%a: i8):}) : (i8) -> i8\n|

  # Whether canonicalize keeps an unused op, and its diagnostics.
  defp keeps_draw(ctx) do
    {text, messages} = run(parse!(ctx, function(@draw <> "return")), "canonicalize")
    {text =~ "well.draw", messages}
  end

  defp draw(ctx), do: hd(ops(parse!(ctx, function(@draw <> "return")), "well.draw"))

  describe "memory effects" do
    test "decide whether canonicalize removes an unused op" do
      argument = &(&1 |> Well.draw_body() |> MLIR.Region.first_block() |> MLIR.Block.get_arg!(0))

      for {implementation, kept?} <- [
            {fn _ -> :pure end, false},
            {fn _ -> [] end, false},
            {Reader, false},
            {fn _ -> [{:read, {:operand, 0}, stage: 1, effect_on_full_region: true}] end, false},
            {&[
               {:read, Operation.op_operand(&1, 0)},
               {:read, {:operand, Operation.operand(&1, 0)}}
             ], false},
            {&[{:read, {:block_argument, argument.(&1)}, parameters: MLIR.Attribute.unit()}],
             false},
            {fn _ -> [{:allocate, {:result, 0}, resource: :automatic_allocation_scope}] end,
             false},
            {&[{:allocate, Operation.result(&1, 0)}, {:write, {:result, 0}}], false},
            {fn _ -> [:allocate] end, true},
            {fn _ -> [{:write, :operation}] end, true},
            {fn _ -> [{:free, {:operand, 0}}] end, true},
            {fn _ -> [{:write, {:symbol, MLIR.Attribute.get("@water")}}] end, true},
            {fn _, effects -> MemoryEffects.only_reads_payload(effects) end, false},
            {fn _, effects -> MemoryEffects.modifies_payload(effects) end, true}
          ] do
        ctx = context(Well)
        MemoryEffects.attach(ctx, Well.draw(), implementation)
        assert keeps_draw(ctx) == {kept?, []}
      end
    end

    test "count as a write when the callback fails" do
      for {implementation, message} <- [
            {fn _ -> raise "dry" end,
             "external interface callback raised: ** (RuntimeError) dry"},
            {fn _ -> throw(:bucket) end, ":bucket"},
            {fn _ -> exit(:done) end, ":done"},
            {fn _ -> :impure end, "got: :impure"},
            {fn _ -> [:drink] end, "effects among"},
            {fn _ -> [{:read, nil, depth: 1}] end, "unsupported memory effect options"},
            {fn _ -> [{:read, nil, resource: :sea}] end, "expected one of :default"},
            {fn _ -> [{:read, {:operand, 1}}] end, "operand #1, which it does not have"},
            {fn _ -> [{:read, MLIR.Attribute.unit() |> then(&{:symbol, &1})}] end,
             "not a symbol"},
            {&[{:read, &1 |> Operation.block() |> MLIR.Block.get_arg!(0)}], "not one of its own"},
            {&Operation.erase/1, "not change it"},
            {fn _ -> Process.sleep(:infinity) end, "did not return within 200 ms"}
          ] do
        ctx = context(Well)

        MemoryEffects.attach(ctx, Well.draw(), implementation,
          timeout: Zirium.IRHelpers.timeout_for(message)
        )

        assert {{true, [first | _]}, _log} = with_log(fn -> keeps_draw(ctx) end)
        assert first =~ "'well.draw' op" and first =~ message
      end
    end

    test "can be given to an upstream op, in one context", %{ctx: ctx} do
      source = function("%0 = arith.addi %i8, %i8 : i8\nreturn")
      MemoryEffects.attach(ctx, "arith.addi", fn _ -> [:write] end)

      assert elem(run(parse!(ctx, source), "canonicalize"), 0) =~ "arith.addi"
      refute elem(run(parse!(context(), source), "canonicalize"), 0) =~ "arith.addi"
    end
  end

  describe "speculatability" do
    test "decides what is hoisted out of a loop", %{ctx: ctx} do
      loop = """
      scf.for %i = %index to %index step %index {
        %0 = "well.sound"(%i8) {risky} : (i8) -> i8
        %1 = "well.sound"(%i8) {safe} : (i8) -> i8
      }
      return
      """

      assert {text, []} = run(parse!(ctx, function(loop)), "loop-invariant-code-motion")
      assert text =~ ~r/safe.*scf.for.*risky/s
    end

    test "can be asked of any op", %{ctx: ctx} do
      [add] = ops(parse!(ctx, function("arith.addi %i8, %i8 : i8\nreturn")), "arith.addi")
      assert ConditionallySpeculatable.query(add) == :speculatable
      assert ConditionallySpeculatable.query(draw(ctx)) == :not_speculatable

      ConditionallySpeculatable.attach(ctx, Well.draw(), Reader)
      assert ConditionallySpeculatable.query(draw(ctx)) == :recursively_speculatable
    end

    test "is denied when the callback fails or is too slow for the query", %{ctx: ctx} do
      for {implementation, message} <- [
            {fn _ -> raise "dry" end, "dry"},
            {fn _ -> true end, "got: true"},
            {fn _ -> Process.sleep(:infinity) end, "within 200 ms"}
          ] do
        ConditionallySpeculatable.attach(ctx, Well.draw(), implementation)

        query = fn ->
          ConditionallySpeculatable.query(draw(ctx),
            timeout: Zirium.IRHelpers.timeout_for(message)
          )
        end

        assert {:not_speculatable, log} = with_log(query)
        assert log =~ message
      end
    end
  end

  describe "an attachment" do
    test "runs in a process of its own, which ends with the context", %{ctx: ctx} do
      test = self()
      report = fn _op -> send(test, {:ran_in, self()}) && :pure end
      attachment = MemoryEffects.attach(ctx, Well.draw(), report)
      other = ConditionallySpeculatable.attach(ctx, Well.draw(), Reader)
      %{pid: pid, interface: :memory_effects, operation_name: "well.draw"} = attachment

      keeps_draw(ctx)
      assert_received {:ran_in, ^pid}
      assert pid != other.pid and attachment.id != other.id
      refute pid in elem(Process.info(self(), :links), 1)

      monitor = Process.monitor(pid)
      MLIR.Context.destroy(ctx)
      assert_receive {:DOWN, ^monitor, _, _, :normal}, 5_000
    end

    test "ends when its context is garbage collected" do
      task = Task.async(fn -> MemoryEffects.attach(context(Well), Well.draw(), Reader) end)
      monitor = Process.monitor(Task.await(task).pid)
      assert_receive {:DOWN, ^monitor, _, _, _}, 5_000
    end

    test "gives the conservative answer once its process is dead, until it is replaced", %{
      ctx: ctx
    } do
      %{pid: pid} = MemoryEffects.attach(ctx, Well.draw(), Reader)
      monitor = Process.monitor(pid)
      Process.exit(pid, :kill)
      assert_receive {:DOWN, ^monitor, _, _, _}, 5_000

      assert {true, [message | _]} = keeps_draw(ctx)
      assert message =~ "process is not alive"

      MemoryEffects.attach(ctx, Well.draw(), Reader)
      assert keeps_draw(ctx) == {false, []}
    end

    test "reports re-entry, and may use another attachment", %{ctx: ctx} do
      test = self()

      ConditionallySpeculatable.attach(ctx, Well.draw(), fn op ->
        send(test, {:inner, ConditionallySpeculatable.query(op)})
        :speculatable
      end)

      MemoryEffects.attach(
        ctx,
        Well.draw(),
        &if(ConditionallySpeculatable.query(&1) == :speculatable, do: :pure)
      )

      assert {{false, []}, log} = with_log(fn -> keeps_draw(ctx) end)
      assert log =~ "cannot be re-entered"
      assert_received {:inner, :not_speculatable}
    end

    test "lends its arguments only until it returns", %{ctx: ctx} do
      test = self()
      MemoryEffects.attach(ctx, Well.draw(), &(send(test, {&1, &2}) && [:write]))
      keeps_draw(ctx)

      assert_received {op, effects}
      assert_raise MLIR.HandleError, fn -> Operation.name(op) end
      assert_raise MLIR.HandleError, fn -> MemoryEffects.modifies_payload(effects) end
    end

    test "shows in what the op implements", %{ctx: ctx} do
      implements? = &MLIR.Context.implements_interface?(ctx, &1, &2)
      assert implements?.("well.sound", CAPI.mlirMemoryEffectsOpInterfaceTypeID())
      assert implements?.("well.sound", CAPI.mlirConditionallySpeculatableOpInterfaceTypeID())
      assert implements?.("transform.annotate", CAPI.mlirTransformOpInterfaceTypeID())
      refute implements?.("well.sound", CAPI.mlirPatternDescriptorOpInterfaceTypeID())

      refute implements?.("well.draw", :memory_effects) or
               implements?.("no.such", :memory_effects)

      assert [{"sound", [memory_effects: _, conditionally_speculatable: _]}] =
               Well.__slang_interfaces__()
    end

    test "is refused for an unknown op, a bad implementation or a bad option", %{ctx: ctx} do
      for {op, implementation, options, message} <- [
            {"well.drew", Reader, [], ~s(Did you mean "well.draw"?)},
            {"well.draw", fn -> :pure end, [], "a function of arity 1 or 2"},
            {"well.draw", Enum, [], "memory_effects/1 in a module"},
            {"well.draw", Reader, [timeout: -1], "non-negative integer"},
            {"well.draw", Reader, [wait: 1], "unsupported attach options"}
          ] do
        error =
          assert_raise ArgumentError, fn ->
            MemoryEffects.attach(ctx, op, implementation, options)
          end

        assert error.message =~ message
      end
    end
  end
end
