defmodule Zirium.Safety.LoadTest do
  use ExUnit.Case, async: true

  alias Zirium.ChildVM
  alias Zirium.Safety.Load

  @moduletag timeout: :infinity

  # With ZIRIUM_FULL set, the runs are long and print what they measure.
  defp size(brief, full), do: if(System.get_env("ZIRIUM_FULL"), do: full, else: brief)

  defp measure(function, arguments) do
    result = ChildVM.call(Load, function, arguments, seconds: 1800)
    if size(false, true), do: IO.puts("#{function}: #{inspect(result)}")
    result
  end

  for workers <- [1, 8] do
    test "200 processes finish with #{workers} worker(s), each with its own diagnostics" do
      assert ChildVM.call(Load, :crowd, [200], config: [workers: unquote(workers)]) == 200
    end
  end

  for {kind, brief} <- [contexts: 300, modules: 3_000] do
    test "memory, threads and processes stay flat over many #{kind}" do
      [first, last] = measure(unquote(kind), [size(unquote(brief), 10_000)])
      assert last.processes == first.processes
      assert last.threads <= first.threads + System.schedulers_online()
      assert last.kib - first.kib < 24 * 1024
    end
  end

  test "parsing, converting and printing a large module cause no long schedule" do
    ops = size(100_000, 1_000_000)
    assert %{long: [], result: bytes} = measure(:large_module, [ops])
    assert bytes > 40 * ops
  end

  test "100 MB of text in an attribute or a location cause none either" do
    bytes = 100_000_000
    assert measure(:large_text, [bytes]) == %{long: [], result: {bytes, bytes}}
  end

  test "a quick call is charged for its work" do
    source = String.duplicate(~s|"a.b"() : () -> ()\n|, 400)
    ctx = Beaver.MLIR.Context.create(allow_unregistered: true)
    block = Beaver.MLIR.Module.body(Zirium.IRHelpers.parse(ctx, source))

    reductions = fn native ->
      {:reductions, before} = Process.info(self(), :reductions)
      for _ <- 1..20, do: native.(block) && :ok
      elem(Process.info(self(), :reductions), 1) - before
    end

    # A timeslice is 4,000 reductions, and reading 400 ops is about a tenth of one.
    assert reductions.(&Zirium.Runtime.Native.block_ops/1) > 20 * 400
    assert reductions.(&Zirium.Runtime.Native.block_argument_count/1) < 20 * 100
  end

  test "a native call that holds its scheduler is seen as a long schedule" do
    assert %{long: [_ | _]} = measure(:slow_call, [Zirium.TestPlugins.faulty()])
  end

  test "the VM halts with jobs in flight" do
    for halt <- ["System.halt(7)", "System.stop(7); Process.sleep(:infinity)"] do
      code = "IO.puts(#{inspect(Load)}.leave_jobs_in_flight() >= 2); #{halt}"
      assert ChildVM.run(code, seconds: 120) == {"true\n", 7}
    end
  end

  test "a dialect can be redefined, and the library reloaded" do
    assert ChildVM.call(Load, :reload) == [true, false, true]
  end
end
