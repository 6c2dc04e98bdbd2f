defmodule Zirium.Safety.Crashes do
  @moduledoc false
  # Crashes MLIR with the plugin `faulty.cpp`, to show that each crash costs only its context.

  import ExUnit.Assertions
  import Zirium.IRHelpers

  alias Beaver.MLIR
  alias Beaver.MLIR.{Context, HandleError, Operation}
  alias Beaver.MLIR.Conversion.Plan
  alias Zirium.Safety.Calls

  @fatal ~s|"faulty.verified"() : () -> ()|

  @doc "Crashes in each way, and gives the causes. A bystander's context must outlive them all."
  def run(plugin) do
    bystander = parse(Context.create(), "func.func private @f()")
    MLIR.Plugin.load_pass!(plugin)
    functions = Enum.map_join(1..64, &"func.func @f#{&1}() { #{@fatal} return }")

    causes = [
      verifier: crash(plugin, &parse(&1, @fatal)),
      pass: crash(plugin, &Calls.run_pipeline(parse(&1, ""), "faulty-pass")),
      threads: crash(plugin, &parse(&1, functions)),
      nested: crash(plugin, &in_a_pass/1)
    ]

    assert names(MLIR.verify!(bystander)) == ["func.func"]
    assert Process.info(self(), :messages) == {:messages, []}
    causes
  end

  @doc "The same for crashes on a scheduler."
  def on_schedulers(plugin) do
    # More than there are schedulers, so each is shown to go on.
    for _ <- 0..System.schedulers_online(),
        {way, work} <- [
          quick_call: &build(&1, "faulty.made", [], []),
          in_pattern: &convert(&1, "", fn rewriter -> insert(rewriter, "faulty.made") end),
          between_patterns: &convert(&1, ~s|%0 = "faulty.folded"() : () -> i32|, fn _ -> :ok end)
        ] do
      cause = crash(plugin, work)
      assert names(convert(Context.create(allow_unregistered: true), "", & &1)) == []
      assert Process.info(self(), :messages) == {:messages, []}
      {way, cause}
    end
  end

  defp convert(ctx, more, work) do
    pattern = fn op, [], rewriter ->
      work.(rewriter)
      MLIR.RewriterBase.erase_op(rewriter, op)
    end

    Plan.new(mode: :partial, folding_mode: :before_patterns)
    |> Plan.add_conversion_pattern("a.b", pattern)
    |> Plan.run!(parse(ctx, String.duplicate(~s|"a.b"() : () -> ()\n|, 3) <> more))
  end

  defp in_a_pass(ctx) do
    Calls.run_pipeline(
      parse(ctx, ""),
      {"crash", "builtin.module", fn _ -> parse(ctx, @fatal) end}
    )
  end

  defp crash(plugin, work) do
    ctx = Context.create(allow_unregistered: true)
    MLIR.Plugin.load_dialect!(ctx, plugin)
    Context.load_dialect(ctx, "faulty")
    earlier = parse(ctx, "")
    assert %{reason: :crashed, cause: cause} = assert_raise(HandleError, fn -> work.(ctx) end)
    assert %{cause: ^cause} = assert_raise(HandleError, fn -> Operation.name(earlier) end)
    assert MLIR.stale?(earlier)
    assert Context.destroy(ctx) == :ok
    cause
  end
end
