defmodule Beaver.MLIR.TransformInterfacesTest do
  use ExUnit.Case, async: true

  import Zirium.Dialects

  alias Beaver.MLIR
  alias Beaver.MLIR.{MemoryEffects, Operation, RewritePatternSet, RewriterBase}
  alias Beaver.MLIR.{PatternDescriptorOpInterface, TransformOpInterface}

  @moduletag :capture_log

  # Replaces each op of a handle with its first operand.
  defmodule Bypass do
    @behaviour TransformOpInterface

    @impl true
    def apply(op, rewriter, _results, state) do
      for target <- TransformOpInterface.payload_ops(state, Operation.operand(op, 0)) do
        base = TransformOpInterface.rewriter_base(rewriter)
        RewriterBase.replace_op(base, target, Operation.operand(target, 0))
      end

      :ok
    end

    @impl true
    def allows_repeated_handle_operands?(op), do: op[:repeats] != nil
  end

  defmodule Saw do
    use Beaver.Slang, name: "saw"

    defop bypass(targets = base("!transform.any_op")),
      interfaces: [transform_op: Bypass, memory_effects: &consumes/2]

    defop step(variadic(any(), mixed: true)), results: variadic(any(), mixed: true)
    defop rules(), interfaces: [pattern_descriptor: [populate_patterns: &drop_additions/2]]
    defop other_rules()

    defp consumes(op, effects) do
      MemoryEffects.consumes_handle(effects, Operation.op_operand(op, 0))
      MemoryEffects.modifies_payload(effects)
    end

    def drop_additions(op, set) do
      drop = fn _pattern, op, rewriter, state ->
        RewriterBase.replace_op(
          MLIR.PatternRewriter.as_base(rewriter),
          op,
          Operation.operand(op, 0)
        )

        {:ok, state}
      end

      RewritePatternSet.add(set, "arith.addi", drop, ctx: MLIR.context(op))
    end
  end

  setup do: %{ctx: context(Saw)}

  @op "!transform.any_op"

  defp interpret(ctx, script) do
    source = """
    module attributes {transform.with_named_sequence} {
      func.func @f(%a: i8, %b: i8) -> i8 {
        %sum = arith.addi %a, %b : i8
        %product = arith.muli %sum, %b : i8
        return %product : i8
      }
      transform.named_sequence @__transform_main(%root: #{@op} {transform.readonly}) {
        %f = transform.structured.match ops{["func.func"]} in %root : (#{@op}) -> #{@op}
        %adds = transform.structured.match ops{["arith.addi"]} in %root : (#{@op}) -> #{@op}
        #{script}
        transform.yield
      }
    }
    """

    run(parse!(ctx, source), "transform-interpreter")
  end

  defp step(ctx, apply, script, options \\ []) do
    TransformOpInterface.attach(ctx, Saw.step(), %{apply: apply}, options)
    interpret(ctx, script)
  end

  defp targets(op, state), do: TransformOpInterface.payload_ops(state, Operation.operand(op, 0))

  describe "a transform op" do
    @bypass ~s|"saw.bypass"(%adds) : (#{@op}) -> ()\n|
    @step ~s|%0 = "saw.step"(%adds) : (#{@op}) -> #{@op}\n|

    test "rewrites the payload, and consumes its handle", %{ctx: ctx} do
      assert {text, []} = interpret(ctx, @bypass)
      assert text =~ "arith.muli %arg0, %arg1"

      assert {:error, [message]} =
               interpret(ctx, @bypass <> ~s(transform.annotate %adds "a" : #{@op}))

      assert message =~ "uses a handle invalidated"
    end

    test "says whether a consumed handle may repeat an op", %{ctx: ctx} do
      twice = ~s|%two = transform.merge_handles %adds, %adds : #{@op}\n"saw.bypass"(%two) |
      assert {:error, [refused]} = interpret(ctx, twice <> ": (#{@op}) -> ()")
      assert refused =~ "more than once"

      # The callback runs, and finds the op gone the second time.
      assert {:error, [stale]} = interpret(ctx, twice <> "{repeats} : (#{@op}) -> ()")
      assert stale =~ "callback raised" and stale =~ "stale"
    end

    test "reads and maps ops, values and params", %{ctx: ctx} do
      apply = fn op, _rewriter, _results, state ->
        [_, value, param] = Saw.step_operands_1(op)
        [sum] = TransformOpInterface.payload_values(state, value)
        [count] = TransformOpInterface.params(state, param)
        doubled = MLIR.Attribute.integer(MLIR.Type.i64(), 2 * MLIR.Attribute.value(count))

        {:ok,
         %{
           0 => {:ops, MLIR.Value.users(sum)},
           1 => {:values, Operation.operands(hd(targets(op, state)))},
           Operation.result(op, 2) => {:params, [doubled]}
         }}
      end

      types = "#{@op}, !transform.any_value, !transform.param<i64>"

      script = """
      %sum = transform.get_result %adds[0] : (#{@op}) -> !transform.any_value
      %n = transform.param.constant 21 : i64 -> !transform.param<i64>
      %0:4 = "saw.step"(%adds, %sum, %n) : (#{types}) -> (#{types}, #{@op})
      transform.annotate %0#0 "doubled" = %0#2 : #{@op}, !transform.param<i64>
      transform.annotate %0#3 "unmapped" : #{@op}
      transform.debug.emit_remark_at %0#1, "value" : !transform.any_value
      """

      assert {text, ["value", "value"]} = step(ctx, apply, script)
      assert text =~ "arith.muli %0, %arg1 {doubled = 42 : i64}"
      refute text =~ "{unmapped}"
    end

    test "builds new ops, which later steps can use", %{ctx: ctx} do
      apply = fn op, rewriter, _results, state ->
        [add] = targets(op, state)
        RewriterBase.set_insertion_point_after(rewriter, add)
        {:ok, [{0, {:ops, [RewriterBase.clone(rewriter, add)]}}]}
      end

      assert {text, []} = step(ctx, apply, @step <> ~s(transform.annotate %0 "copy" : #{@op}))
      assert text =~ ~r/addi %arg0, %arg1 : i8\n.*addi %arg0, %arg1 \{copy\}/
    end

    test "fails silenceably or definitely", %{ctx: ctx} do
      suppressed = """
      transform.sequence %root : #{@op} failures(suppress) {
      ^body(%it: #{@op}):
        #{@step}
      }
      """

      for outcome <- [:silenceable_failure, {:error, :silenceable}] do
        assert {text, []} = step(ctx, fn _, _, _, _ -> outcome end, suppressed)
        assert is_binary(text)
        assert interpret(ctx, @step) == {:error, ["'saw.step' failed to apply"]}
      end

      for outcome <- [:definite_failure, {:error, :definite}] do
        assert step(ctx, fn _, _, _, _ -> outcome end, suppressed) ==
                 {:error, ["'saw.step' op failed to apply"]}
      end
    end

    test "fails definitely when its callback goes wrong", %{ctx: ctx} do
      for {apply, message} <- [
            {fn _, _, _, _ -> raise "blunt" end, "external interface callback raised"},
            {fn _, _, _, _ -> :done end, "got: :done"},
            {fn _, _, _, _ -> {:ok, %{1 => {:ops, []}}} end,
             "maps result #1, which it does not have"},
            {fn _, _, _, _ -> {:ok, [{0, {:ops, []}}, {0, {:ops, []}}]} end, "twice"},
            {fn _, _, _, _ -> {:ok, %{0 => {:params, []}}} end, "does not hold params"},
            {fn op, _, _, s -> {:ok, %{0 => {:ops, [Operation.clone(hd(targets(op, s)))]}}} end,
             "not in the IR"},
            {fn op, _, _, s -> TransformOpInterface.payload_ops(s, Operation.result(op, 0)) end,
             "not an operand"},
            {fn op, _, _, s -> TransformOpInterface.params(s, Operation.operand(op, 0)) end,
             "does not hold"},
            {fn op, r, _, _ -> RewriterBase.erase_op(r, op) end, "part of the transform script"},
            {fn op, r, _, _ -> RewriterBase.erase_op(r, Operation.parent(op)) end,
             "transform script"},
            {fn op, _, _, s -> Operation.set_operands(hd(targets(op, s)), []) end,
             "expected 2 operands"},
            {fn _, _, _, _ -> Process.sleep(:infinity) end, "did not return within 200 ms"}
          ] do
        assert {:error, [first | _]} =
                 step(ctx, apply, @step, timeout: Zirium.IRHelpers.timeout_for(message))

        assert first =~ message
      end
    end

    test "must have only handles as operands and results", %{ctx: ctx} do
      assert {:error, [message]} = step(ctx, &Bypass.apply/4, ~s|%0 = "saw.step"() : () -> i8|)
      assert message =~ "'i8' is not a transform handle type"
    end
  end

  describe "a pattern descriptor" do
    defp apply_patterns(ctx, op),
      do: interpret(ctx, ~s|transform.apply_patterns to %f { "saw.#{op}"() : () -> () } : #{@op}|)

    defp other_rules(ctx, implementation, opts \\ []) do
      PatternDescriptorOpInterface.attach(ctx, Saw.other_rules(), implementation, opts)
      apply_patterns(ctx, "other_rules")
    end

    test "gives transform.apply_patterns its patterns", %{ctx: ctx} do
      assert {text, []} = apply_patterns(ctx, "rules")
      assert text =~ "arith.muli %arg0, %arg1"
    end

    test "may look at the interpreter's state, and its set expires", %{ctx: ctx} do
      test = self()

      with_state = fn op, set, state ->
        send(
          test,
          {set, op |> Operation.parent() |> targets(state) |> Enum.map(&Operation.name/1)}
        )

        Saw.drop_additions(op, set)
      end

      implementation = [
        populate_patterns: fn _, _ -> flunk() end,
        populate_patterns_with_state: with_state
      ]

      assert {text, []} = other_rules(ctx, implementation)
      assert text =~ "arith.muli %arg0, %arg1"
      assert_received {set, ["func.func"]}
      assert_raise MLIR.HandleError, fn -> RewritePatternSet.freeze(set) end
    end

    test "lets its patterns go when the interpreter is done with them", %{ctx: ctx} do
      test = self()

      populate = fn op, set ->
        options = [ctx: MLIR.context(op), destruct: fn _ -> send(test, :destructed) end]

        RewritePatternSet.add(
          set,
          "arith.addi",
          fn _, _, _, state -> {:error, state} end,
          options
        )
      end

      assert {_, []} = other_rules(ctx, populate_patterns: populate)
      assert_receive :destructed, 5_000
    end

    test "adds nothing, and reports why, when it fails", %{ctx: ctx} do
      for {finish, message} <- [
            {fn -> {:error, :no_teeth} end, "no_teeth"},
            {fn -> raise "blunt" end, "external interface callback raised"},
            {fn -> Process.sleep(:infinity) end, "did not return within"}
          ] do
        populate = fn op, set -> Saw.drop_additions(op, set) && finish.() end

        assert {text, [first]} =
                 other_rules(ctx, [populate_patterns: populate],
                   timeout: Zirium.IRHelpers.timeout_for(message)
                 )

        assert text =~ "arith.addi %arg0" and first =~ message
      end
    end
  end
end
