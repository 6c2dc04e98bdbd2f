defmodule Beaver.MLIR.Rewrite do
  @moduledoc """
  MLIR's greedy driver, which applies patterns and folds until nothing changes.
  """

  alias Beaver.MLIR
  alias Beaver.MLIR.{FrozenRewritePatternSet, LogicalResult, PatternTrace}
  alias Beaver.MLIR.{RewritePattern, RewritePatternSet}
  alias Beaver.MLIR.GreedyRewriteDriverConfig, as: Config
  alias Beaver.Options
  alias Beaver.MLIR.Rewrite.{Hosted, PDL, Set}
  alias Beaver.Pattern.Native.Descriptor
  alias Zirium.Runtime.Native

  @type pattern ::
          RewritePattern.t()
          | Descriptor.t()
          | Beaver.Pattern.t()
          | {String.t(), RewritePattern.rewrite() | module() | Descriptor.t()}

  @type patterns :: RewritePatternSet.t() | FrozenRewritePatternSet.t() | [pattern()]

  @typedoc "The options of `Beaver.MLIR.GreedyRewriteDriverConfig`, or a function that sets them."
  @type config :: nil | keyword() | (Config.t() -> term())

  @doc """
  Rewrites what is inside `ir`, which must be isolated from above, as modules and functions are.

  It fails if `ir` does not verify, or if the limits are reached before the IR settles. It also
  fails if a pattern times out or never settles, at the `:time_limit`, and if the result does not
  verify. The IR is then as it was.
  """
  @spec apply_patterns(MLIR.ir(), patterns(), config()) ::
          {LogicalResult.t(), [MLIR.Diagnostic.t()]}
  def apply_patterns(ir, patterns, config \\ nil)

  def apply_patterns(ir, patterns, config) when is_list(patterns) do
    set = RewritePatternSet.create(MLIR.context(ir))

    try do
      apply_patterns(ir, Enum.reduce(patterns, set, &add/2), config)
    after
      RewritePatternSet.destroy(set)
    end
  end

  def apply_patterns(ir, set, config) do
    Set.use_on(set, ir, fn entries ->
      options = with_default_config(config, &Config.to_native/1)
      patterns = Enum.map(entries, &native(&1, set.ctx))
      options = Map.put(options, :trace, PatternTrace.capturing?())
      {converged?, diagnostics, trials} = Native.rewrite_greedily(ir, patterns, options)
      PatternTrace.record(trials)
      {LogicalResult.new(converged?), diagnostics}
    end)
  end

  @doc "Like `apply_patterns/3`, but gives `ir` or raises `RuntimeError`."
  @spec apply_patterns!(ir, patterns(), config()) :: ir when ir: MLIR.ir()
  defdelegate apply_patterns!(ir, patterns, config \\ nil), to: MLIR, as: :apply!

  @doc "Calls `fun` with the default configuration, after `config` has been applied to it."
  @spec with_default_config(config(), (Config.t() -> result)) :: result when result: var
  def with_default_config(config \\ nil, fun) do
    raw = Config.new()
    to_config_callback(config).(raw)
    fun.(raw)
  end

  @doc "The function that applies `config`. A function is given back as it is."
  @spec to_config_callback(config()) :: (Config.t() -> term())
  def to_config_callback(callback) when is_function(callback, 1), do: callback
  def to_config_callback(nil), do: to_config_callback([])

  def to_config_callback(opts) do
    Config.put(Config.new(), opts)
    &Config.put(&1, opts)
  end

  defp add({root, source}, set), do: RewritePatternSet.add(set, root, source, ctx: set.ctx)
  defp add(pattern, set), do: RewritePatternSet.add(set, pattern)

  defp native({:pdl, _} = entry, ctx),
    do: PDL.native(entry, ctx, Options.default_timeout(), :logged)

  defp native({:hosted, _, _} = entry, _ctx) do
    Hosted.native(entry, Options.default_timeout(), :logged)
  end

  defp native(_conversion_pattern, _ctx) do
    raise ArgumentError, "the set has conversion patterns: apply it with Beaver.MLIR.Conversion"
  end
end
