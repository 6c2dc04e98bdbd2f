defmodule Beaver.MLIR.Conversion.CallbackTest do
  use ExUnit.Case, async: true

  import Zirium.{IRHelpers, LoweringHelpers}

  alias Beaver.MLIR
  alias Beaver.MLIR.{HandleError, Operation, RewriterBase, Type}
  alias Beaver.MLIR.Conversion.{Error, Plan}
  alias Beaver.Pattern.Native.Descriptor

  @kinds [:op, :dialect, :unknown, :recursive, :conversion, :one_to_n, :source, :target] ++
           [:one_to_n_target, :pattern, :rewrite]

  setup do
    ctx = MLIR.Context.create(allow_unregistered: true)
    module = parse(ctx, doubling())
    [ctx: ctx, module: module, original: "#{module}"]
  end

  # A plan that succeeds, and makes every kind of callback on the way.
  defp working(opts) do
    Plan.new(opts)
    |> Plan.add_legal_dialect("arith")
    |> Plan.add_legal_dialect("func")
    |> Plan.mark_unknown_dynamically_legal(&(Operation.name(&1) == "builtin.module"))
    |> Plan.add_conversion(fn _ -> Type.i64() end)
    |> Plan.add_target_materialization(fn base, type, inputs, _, _ ->
      result(insert(base, "arith.extsi", inputs, type))
    end)
    |> Plan.add_source_materialization(fn base, type, inputs, _ ->
      result(insert(base, "arith.trunci", inputs, type))
    end)
    |> Plan.add_conversion_pattern("t.double", &double/3)
  end

  # The working plan, with `body` asked first as a callback of that kind.
  defp plan_with(kind, body, opts \\ []) do
    plan = working(opts)
    five = fn _, _, _, _, _ -> body.() end

    case kind do
      :op ->
        Plan.add_dynamically_legal_op(plan, "t.double", fn _ -> body.() end)

      :dialect ->
        Plan.add_dynamically_legal_dialect(plan, "t", fn _ -> body.() end)

      :unknown ->
        Plan.mark_unknown_dynamically_legal(plan, fn _ -> body.() end)

      :recursive ->
        Plan.mark_recursively_legal(plan, "func.func", fn _ -> body.() end)

      :conversion ->
        Plan.add_conversion(plan, fn _ -> body.() end)

      :one_to_n ->
        Plan.add_1_to_n_conversion(plan, fn _ -> body.() end)

      :source ->
        Plan.add_source_materialization(plan, fn _, _, _, _ -> body.() end)

      :target ->
        Plan.add_target_materialization(plan, five)

      :one_to_n_target ->
        Plan.add_1_to_n_target_materialization(plan, five)

      :pattern ->
        Plan.add_conversion_pattern(plan, "t.double", fn _, _, _ -> body.() end, benefit: 2)

      :rewrite ->
        Plan.add_pattern(plan, %Descriptor{
          name: :probe,
          root: "t.double",
          benefit: 2,
          match_and_rewrite: fn _, _, _, _ -> body.() end
        })
    end
  end

  defp pattern_plan(callback, opts \\ []),
    do: Plan.add_conversion_pattern(base_plan(opts), "t.double", callback)

  defp failure(plan, %{module: module, original: original}) do
    assert {:error, %Error{} = error} = Plan.run(plan, module)
    assert "#{MLIR.verify!(module)}" == original
    error
  end

  defp declining(kind) when kind in [:op, :dialect, :unknown], do: :no_opinion
  defp declining(:recursive), do: false
  defp declining(:pattern), do: :no_match
  defp declining(:rewrite), do: {:error, nil}
  defp declining(_kind), do: :declined

  defp hang(test) do
    send(test, {:hanging, self()})
    Process.sleep(:infinity)
  end

  for kind <- @kinds do
    describe "a #{kind} callback" do
      @describetag kind: kind

      test "that declines leaves it to the next", %{kind: kind, module: module} do
        test = self()
        Plan.run!(plan_with(kind, fn -> send(test, :asked) && declining(kind) end), module)
        assert_received :asked
        assert execute(module, "f", [2]) == 8
      end

      test "that raises, throws or exits arrives intact", %{kind: kind} = context do
        error = failure(plan_with(kind, fn -> raise KeyError, key: :lost end), context)

        assert {:exception, :error, %KeyError{key: :lost}, [{__MODULE__, _, _, _} | _]} =
                 error.callback_failure

        assert Exception.message(error) =~ "key :lost not found"

        assert {:exception, :throw, {:ball, 1}, _} =
                 failure(plan_with(kind, fn -> throw({:ball, 1}) end), context).callback_failure

        assert {:exception, :exit, :bye, _} =
                 failure(plan_with(kind, fn -> exit(:bye) end), context).callback_failure
      end

      test "that returns nonsense counts as raising", %{kind: kind} = context do
        error = failure(plan_with(kind, fn -> 42 end), context)
        assert {:exception, :error, %ArgumentError{message: message}, _} = error.callback_failure
        assert message =~ ~r/must return .*got: 42/
      end

      test "that hangs times out, and its process ends", %{kind: kind} = context do
        test = self()

        # Callbacks that come earlier must beat the timeout too, which a busy machine may not let them.
        attempt = fn timeout ->
          assert failure(plan_with(kind, fn -> hang(test) end, timeout: timeout), context).callback_failure ==
                   {:error, :timeout}

          receive do
            {:hanging, pid} -> pid
          after
            0 -> nil
          end
        end

        refute Process.alive?(Enum.find_value([100, 1_000, 10_000], attempt))
        refute_received _
      end

      test "whose process is killed fails the run", %{kind: kind} = context do
        error = failure(plan_with(kind, fn -> Process.exit(self(), :kill) end), context)
        assert error.callback_failure == {:error, :noproc}
      end

      if kind != :rewrite do
        test "that gives an error fails even a partial run", %{kind: kind} = context do
          plan = plan_with(kind, fn -> {:error, %{why: self()}} end, mode: :partial)
          assert {:error, %{why: pid}} = failure(plan, context).callback_failure
          assert is_pid(pid)
        end
      end
    end
  end

  test "a pattern's own timeout overrides the plan's", context do
    plan =
      Plan.add_conversion_pattern(
        base_plan(),
        "t.double",
        fn _, _, _ -> Process.sleep(:infinity) end,
        timeout: 20
      )

    assert Exception.message(failure(plan, context)) =~ "within 20 ms"
  end

  test "killing the caller ends the run and its process", %{module: module, original: original} do
    test = self()
    caller = spawn(fn -> Plan.run(plan_with(:pattern, fn -> hang(test) end), module) end)
    assert_receive {:hanging, host}, 10_000
    monitor = Process.monitor(host)
    Process.exit(caller, :kill)

    assert "#{module}" == original
    assert_receive {:DOWN, ^monitor, _, _, _}, 10_000
  end

  for rollback <- [true, false] do
    describe "with rollback: #{rollback}, a pattern" do
      @describetag opts: [rollback: rollback]

      test "that fails after rewriting loses nothing", %{opts: opts} = context do
        late = fn op, [x] = operands, rewriter ->
          first? = MLIR.Value.argument?(x)
          double(op, operands, rewriter)
          if first?, do: :ok, else: raise("too late")
        end

        assert Exception.message(failure(pattern_plan(late, opts), context)) =~ "too late"
      end

      test "that claims success must have done something", %{opts: opts} = context do
        error = failure(pattern_plan(fn _, _, _ -> :ok end, opts), context)
        assert Exception.message(error) =~ "reported success, but did not replace"
      end

      test "must insert the ops that it uses", %{ctx: ctx, opts: opts} = context do
        loose = fn -> result(build(ctx, "arith.constant", [value: "1 : i32"], :infer)) end
        as_operand = fn op, _, rewriter -> double(op, [loose.()], rewriter) end
        as_result = fn op, _, rewriter -> RewriterBase.replace_op(rewriter, op, loose.()) end

        assert {:error, {:invalid_ir, text}} =
                 failure(pattern_plan(as_operand, opts), context).callback_failure

        assert text == "'arith.addi' uses a result of 'arith.constant' that was never inserted"

        assert Exception.message(failure(pattern_plan(as_result, opts), context)) =~
                 "insert it first"
      end

      test "cannot hand an invalid op to upstream's folder", %{opts: opts} = context do
        bare = fn op, _, rewriter ->
          RewriterBase.replace_op(rewriter, op, insert(rewriter, "arith.muli", [], Type.i32()))
        end

        plan = Plan.add_illegal_op(pattern_plan(bare, opts), "arith.muli")
        assert Exception.message(failure(plan, context)) =~ "produced an invalid 'arith.muli'"
      end

      test "cannot harm what the driver stands on",
           %{ctx: ctx, module: module, opts: opts} = context do
        for {message, misdeed} <- [
              {"root that is being worked on", fn _ -> Operation.erase(module) end},
              {"root that is being worked on", fn _ -> MLIR.Module.destroy(module) end},
              {"inside one of its callbacks", fn _ -> MLIR.Context.destroy(ctx) end},
              {"cannot run a pass or a driver", fn _ -> MLIR.apply!(module, []) end},
              {"cannot detach", &Operation.detach/1}
            ] do
          plan = pattern_plan(fn op, _, _ -> misdeed.(op) end, opts)
          assert Exception.message(failure(plan, context)) =~ message
        end
      end
    end
  end

  test "a pattern that changes the IR and declines is undone, or fails without rollback",
       context do
    fickle = fn op, _, rewriter ->
      insert(rewriter, "t.junk")
      Operation.set_attribute(op, :junk, "unit")
      :no_match
    end

    plan =
      &Plan.add_conversion_pattern(
        pattern_plan(fn a, b, c -> double(a, b, c) end, &1),
        "t.double",
        fickle,
        benefit: 2
      )

    assert Exception.message(failure(plan.(rollback: false), context)) =~ "and then declined"
    refute "#{Plan.run!(plan.([]), context.module)}" =~ "junk"
  end

  test "an op cannot be replaced twice", context do
    twice = fn op, [x], rewriter ->
      block = Operation.block(op)
      RewriterBase.replace_op(rewriter, op, x)
      RewriterBase.erase_op(rewriter, MLIR.Block.first_op(block))
    end

    assert Exception.message(failure(pattern_plan(twice), context)) =~ "already replaced"
  end

  test "a legality callback cannot change the IR", context do
    plan =
      Plan.add_dynamically_legal_op(
        base_plan(),
        "t.double",
        &Operation.set_attribute(&1, :k, "1")
      )

    assert Exception.message(failure(plan, context)) =~ "may read the IR, but not change it"
  end

  test "borrowed handles are of no use to other processes, or afterwards", %{module: module} do
    test = self()

    leaky = fn op, [x], rewriter ->
      send(test, {:leaked, op, x, rewriter})

      assert %HandleError{reason: :revoked} =
               Task.await(Task.async(fn -> catch_error(Operation.name(op)) end))

      double(op, [x], rewriter)
    end

    Plan.run!(pattern_plan(leaky), module)
    assert_received {:leaked, op, x, rewriter}
    assert Enum.all?([op, x, rewriter], &MLIR.stale?/1)

    assert_raise HandleError, ~r/lent to a callback/, fn ->
      RewriterBase.clear_insertion_point(rewriter)
    end
  end

  test "a callback can run jobs, on its context and on others", %{ctx: ctx, module: module} do
    nested = fn op, operands, rewriter ->
      assert "#{op}" =~ "t.double"

      for inner_ctx <- [ctx, MLIR.Context.create(allow_unregistered: true)] do
        inner = Plan.run!(pattern_plan(&double/3), parse(inner_ctx, doubling()))
        assert "arith.addi" in names(inner)
      end

      MLIR.Diagnostic.emit(Operation.location(op), "seen", :remark)
      double(op, operands, rewriter)
    end

    assert {:ok, _, [{:remark, _, "seen", []}, _]} = Plan.run(pattern_plan(nested), module)
  end
end
