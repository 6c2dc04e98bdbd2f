defmodule Beaver.LifecycleTest do
  # The callbacks that make and free the state of a pattern or a pass.
  use ExUnit.Case, async: true

  import ExUnit.CaptureLog
  import Zirium.{IRHelpers, LoweringHelpers}
  import Beaver.Pattern.Native

  alias Beaver.{Composer, MLIR}
  alias Beaver.MLIR.Conversion.Plan
  alias Beaver.MLIR.RewritePatternSet

  defmodule Scripted do
    use MLIR.Pass, on: "func.func"

    # What each callback does comes from the test, which is among this process's callers.
    defp script(name, state) do
      {:dictionary, entries} = Process.info(hd(Process.get(:"$callers")), :dictionary)
      if action = :proplists.get_value(name, entries, nil), do: action.(), else: state
    end

    def clone(state), do: script(:clone, state)
    def destruct(state), do: script(:destruct, state)
  end

  defrewrite lower(op, rewriter, _state), root: "t.double", operands: [x] do
    double(op, [x], rewriter)
  end

  setup do
    ctx = MLIR.Context.create(allow_unregistered: true)
    [ctx: ctx, module: parse(ctx, doubling())]
  end

  defp hang(test) do
    send(test, {:hanging, self()})
    Process.sleep(:infinity)
  end

  defp assert_hanging_process_ends do
    assert_receive {:hanging, pid}, 10_000
    assert eventually(fn -> not Process.alive?(pid) end)
  end

  defp apply_all(:plan, module, patterns, timeout),
    do:
      patterns
      |> Enum.reduce(base_plan(timeout: timeout), &Plan.add_pattern(&2, &1))
      |> Plan.run!(module)

  defp apply_all(:set, module, patterns, timeout) do
    ctx = MLIR.context(module)
    set = RewritePatternSet.create(ctx)

    try do
      for pattern <- patterns, do: RewritePatternSet.add(set, pattern, ctx: ctx, timeout: timeout)
      MLIR.apply!(module, set)
    after
      RewritePatternSet.destroy(set)
    end
  end

  for way <- [:plan, :set] do
    describe "in a #{way}, a pattern's" do
      @describetag way: way

      test "construct may raise, and those before it are destructed", %{way: way, module: module} do
        test = self()

        patterns = [
          lower(destruct: &send(test, {:gone, &1})),
          lower(construct: &raise("no #{&1}state"))
        ]

        assert_raise RuntimeError, "no state", fn -> apply_all(way, module, patterns, nil) end
        assert_received {:gone, nil}
        assert "t.double" in names(module)
      end

      test "construct times out", %{way: way, module: module} do
        assert_raise RuntimeError, "constructing pattern lower timed out", fn ->
          apply_all(way, module, [lower(init_state: self(), construct: &hang/1)], 300)
        end

        assert_hanging_process_ends()
      end

      test "destruct may raise, and the others still run", %{way: way, module: module} do
        test = self()

        patterns = [
          lower(destruct: &raise("no #{&1}end")),
          lower(destruct: &send(test, {:gone, &1}))
        ]

        assert capture_log(fn -> apply_all(way, module, patterns, nil) end) =~ "no end"
        assert_received {:gone, nil}
      end

      test "destruct times out, and the result stands", %{way: way, module: module} do
        patterns = [lower(init_state: self(), destruct: &hang/1)]

        assert capture_log(fn -> apply_all(way, module, patterns, 1_000) end) =~
                 "a pattern's destruct did not return within 1000 ms"

        refute "t.double" in names(module)
        assert_hanging_process_ends()
      end
    end
  end

  test "a pass's clone that raises or times out fails the run", %{module: module} do
    test = self()

    for {action, timeout, text} <- [
          {fn -> raise "no copy" end, nil, "no copy"},
          {fn -> hang(test) end, 300, "did not return within 300 ms"}
        ] do
      Process.put(:clone, action)

      assert {:error, found} =
               module |> Composer.append(Scripted) |> Composer.run(timeout: timeout)

      assert MLIR.Diagnostic.format(found) =~ text
    end

    assert_hanging_process_ends()
  end

  test "a pass's destruct times out, and the result stands", %{module: module} do
    test = self()
    Process.put(:destruct, fn -> hang(test) end)
    run = fn -> module |> Composer.append(Scripted) |> Composer.run!(timeout: 1_000) end
    assert capture_log(run) =~ "a pass's destruct did not return within 1000 ms"
    assert_hanging_process_ends()
  end
end
