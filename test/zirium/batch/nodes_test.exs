defmodule Zirium.Batch.NodesTest do
  # The VM of the tests stays without a name: a third node drives the two that work.
  use ExUnit.Case, async: true

  alias Beaver.MLIR
  alias Zirium.{Batch, TestCluster}

  @moduletag timeout: 300_000

  defmodule Stamp do
    use Beaver.Slang, name: "stamp"

    defop mark(), attributes: [n: base("#builtin.integer")]
  end

  defmodule Driver do
    use Zirium.Batch.Portable

    def source(n), do: ~s["stamp.mark"() {n = #{n}} : () -> ()]
    def number(module), do: MLIR.Attribute.value(hd(MLIR.Operation.descendants(module))[:n])

    def run(numbers, opts) do
      ExUnit.CaptureLog.with_log(fn ->
        Batch.run(Stream.map(numbers, &source/1), opts ++ [dialects: [Stamp], output: &number/1])
      end)
    end

    # The victim is killed from outside, at a moment when it holds items.
    def run_and_kill(numbers, victim, opts) do
      os_pid = :erpc.call(victim, System, :pid, [])

      killer =
        spawn_link(fn ->
          receive do: (:holding -> {_, 0} = System.cmd("sh", ["-c", "kill -9 #{os_pid}"]))
        end)

      hold = fn module ->
        if node() == victim and number(module) > 4 do
          send(killer, :holding)
          Process.sleep(:infinity)
        end
      end

      elem(run(numbers, [steps: hold] ++ opts), 0)
    end

    def crash_on_two(module) do
      if number(module) == 2, do: System.halt(9), else: number(module)
    end
  end

  setup do
    cookie = TestCluster.cookie()
    [{driver, _}, {first_peer, first}, {_, second}] = for _ <- 1..3, do: TestCluster.start(cookie)
    call = &:peer.call(driver, &1, &2, &3, 240_000)
    {:ok, _} = call.(Application, :ensure_all_started, [:ex_unit])
    Batch.Modules.send([Driver], call)
    [call: call, nodes: [first, second], first_peer: first_peer]
  end

  defp values(outcomes), do: Enum.map(outcomes, fn {:ok, result} -> result.value end)
  defp places(outcomes), do: outcomes |> Enum.map(&elem(&1, 1).node) |> Enum.uniq() |> Enum.sort()

  test "nodes share the work, get the code they lack, and may be absent", context do
    %{call: call, nodes: nodes, first_peer: first_peer} = context
    assert :peer.call(first_peer, :code, :which, [Stamp]) == :non_existing

    assert {outcomes, ""} = call.(Driver, :run, [1..30, [nodes: nodes]])
    assert values(outcomes) == Enum.to_list(1..30)
    assert places(outcomes) == Enum.sort(nodes)

    :peer.stop(first_peer)
    [gone, left] = nodes
    assert Zirium.IRHelpers.eventually(fn -> call.(Node, :ping, [gone]) == :pang end)
    {outcomes, log} = call.(Driver, :run, [1..3, [nodes: nodes]])
    assert places(outcomes) == [left]
    assert log =~ "#{gone} cannot be reached"

    assert_raise RuntimeError, ~r/no node can run the batch: #{gone} cannot be reached/, fn ->
      call.(Driver, :run, [1..3, [nodes: [gone]]])
    end
  end

  test "the items of a node that is killed go to another", %{call: call, nodes: nodes} do
    [victim, survivor] = nodes
    outcomes = call.(Driver, :run_and_kill, [1..40, victim, [nodes: nodes]])

    assert values(outcomes) == Enum.to_list(1..40)
    assert places(Enum.take(outcomes, 4)) == Enum.sort(nodes)
    assert places(Enum.drop(outcomes, 4)) == [survivor]

    # With the last node gone, every source still has its outcome.
    opts = [nodes: [survivor], max_concurrency: 1]
    assert {done, lost} = Enum.split(call.(Driver, :run_and_kill, [1..9, survivor, opts]), 4)
    assert values(done) == [1, 2, 3, 4]

    assert for({:error, it} <- lost, do: {it.index, it.reason}) ==
             for(n <- 4..8, do: {n, :node_lost})

    assert elem(hd(lost), 1).detail == "lost #{survivor} while it ran, and no node is left"
  end

  test "an item that crashes spares isolated nodes, and without retries costs one other",
       %{call: call, nodes: nodes} do
    opts = [nodes: nodes, max_concurrency: 1, output: &Driver.crash_on_two/1]

    {outcomes, _log} = call.(Driver, :run, [1..4, [isolated: true] ++ opts])
    assert [ok: _, error: %{reason: :crashed}, ok: _, ok: _] = outcomes
    assert places(outcomes) == Enum.sort(nodes)
    assert Enum.sort(call.(Node, :list, [:connected])) == Enum.sort(nodes)

    {outcomes, _log} = call.(Driver, :run, [1..4, [retries: 0] ++ opts])
    assert [ok: _, error: %{reason: :node_lost} = error, ok: _, ok: _] = outcomes
    assert error.detail =~ "no retry is left"
    assert call.(Node, :list, [:connected]) == nodes -- [error.node]
  end
end
