defmodule Zirium.Safety.Stalls do
  @moduledoc false
  # Work that never ends, from the plugin `faulty.cpp`. It keeps its thread, so use a child VM.

  import ExUnit.Assertions
  import Zirium.IRHelpers

  alias Beaver.{Composer, MLIR}
  alias Beaver.MLIR.{Context, HandleError}
  alias Zirium.Runtime.Native

  @functions Enum.map_join(1..8, &"func.func @f#{&1}() { return }\n")

  @doc "Holds every worker and MLIR's own threads, twice over. Gives the ops of other work."
  def starve(plugin) do
    MLIR.Plugin.load_pass!(plugin)

    for {pipeline, stalled} <- [{"faulty-endless", 2}, {"func.func(faulty-endless)", 4}] do
      for module <- [module(), module()], do: spawn(fn -> run(module, pipeline) end)
      assert eventually(fn -> elem(Native.pool_census(), 1) >= stalled end)
      {:ok, module, []} = run(module(), "func.func(cse)")
      length(names(module))
    end
  end

  @doc "Gives the error of a pass that cannot be stopped at its limit."
  def overrun(plugin) do
    MLIR.Plugin.load_pass!(plugin)
    {module, bystander} = {module(), module()}
    error = assert_raise HandleError, fn -> run(module, "faulty-endless", time_limit: 50) end

    assert assert_raise(HandleError, fn -> names(module) end).cause == error.cause
    assert {:ok, _, []} = run(bystander, "cse")
    assert eventually(fn -> elem(Native.pool_census(), 1) == 0 end)
    assert Process.info(self(), :messages) == {:messages, []}
    {error.reason, Exception.message(error)}
  end

  @doc "Loses contexts, to a crash and a time limit in turn. Gives how many, and the refusal."
  def exhaust(plugin) do
    MLIR.Plugin.load_pass!(plugin)
    earlier = module()

    refusal =
      Enum.find_value(Stream.cycle(~w(faulty-pass faulty-endless)), fn pass ->
        try do
          run(module(), pass, time_limit: 500)
        rescue
          HandleError -> nil
          error in ArgumentError -> error.message
        end
      end)

    assert {:ok, _, []} = run(earlier, "cse")
    {Native.crash_census(), refusal}
  end

  defp module, do: parse(Context.create(), @functions)

  defp run(module, pipeline, opts \\ []),
    do: module |> Composer.append(pipeline) |> Composer.run(opts)
end
