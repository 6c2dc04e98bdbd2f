defmodule Bench.Measure do
  @moduledoc "Timing and memory of Zirium's own work."

  alias Beaver.MLIR
  alias Beaver.MLIR.Conversion.Plan

  @doc "A context with the benchmarks' dialects."
  @spec context([module()]) :: MLIR.Context.t()
  def context(dialects \\ [Bench.Tally, Bench.Mix, Bench.Neat]) do
    ctx = MLIR.Context.create()
    Enum.each(dialects, &Beaver.Slang.load(ctx, &1))
    Enum.each(~w(arith func scf), &MLIR.Context.load_dialect(ctx, &1))
    ctx
  end

  @doc "The seconds that `fun` takes, and its result."
  @spec timed((() -> result)) :: {float(), result} when result: var
  def timed(fun) do
    {microseconds, result} = :timer.tc(fun)
    {microseconds / 1.0e6, result}
  end

  @doc """
  Times `work` on a fresh module of `source`, and checks the IR or text that it gives.

  With `:parse` the parsing itself is timed.
  """
  @spec on_module(
          binary(),
          :parse | (MLIR.Module.t() -> term()),
          (binary() -> boolean()),
          MLIR.Context.t()
        ) ::
          float()
  def on_module(source, work, check, ctx \\ context()) do
    parse = fn -> MLIR.Module.create!(source, ctx: ctx) end
    module = if work != :parse, do: parse.()
    {seconds, result} = timed(if work == :parse, do: parse, else: fn -> work.(module) end)
    check.(to_string(result)) || raise "a benchmark gave the wrong IR"
    MLIR.Context.destroy(ctx)
    seconds
  end

  @doc "The work of running a plan."
  @spec lowering(atom()) :: (MLIR.Module.t() -> MLIR.Module.t())
  def lowering(name) do
    plan = Bench.Plans.get(name)
    &Plan.run!(plan, &1)
  end

  @doc "Whether the text is that of `ops` lowered chain links."
  @spec lowered?(binary(), pos_integer()) :: boolean()
  def lowered?(text, ops),
    do: length(:binary.matches(text, "arith.addi")) == ops and not (text =~ "tally")

  @doc "A field of this OS process's status, in bytes."
  @spec memory(String.t()) :: non_neg_integer()
  def memory(field) do
    [_, kilobytes] = Regex.run(~r/#{field}:\s+(\d+)/, File.read!("/proc/self/status"))
    1024 * String.to_integer(kilobytes)
  end

  @doc "The middle one of some numbers."
  @spec median([number()]) :: number()
  def median(numbers), do: Enum.at(Enum.sort(numbers), div(length(numbers), 2))
end
