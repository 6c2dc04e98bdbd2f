defmodule Beaver.MLIR.RewritePatternSet do
  @moduledoc """
  Patterns that are being collected.

  Applying the set consumes it; `freeze/1` makes one that lasts.
  """

  alias Beaver.MLIR
  alias Beaver.MLIR.{FrozenRewritePatternSet, Ledger, RewritePattern}
  alias Beaver.MLIR.Rewrite.{Hosted, Set}
  alias Beaver.Pattern.Native.Descriptor

  @derive {Inspect, only: []}
  defstruct [:ctx, :ledger, :host, :live]

  @type t :: %__MODULE__{}

  @doc "An empty set."
  @spec create(MLIR.Context.t()) :: t()
  def create(ctx) do
    ctx = MLIR.context(ctx)
    live = :atomics.new(1, [])
    :atomics.put(live, 1, 1)
    %__MODULE__{ctx: ctx, ledger: Ledger.new(), host: Hosted.start(), live: live}
  end

  @doc """
  A set of these `defpat` functions, and a module that shows their PDL. `:ctx` is required.

  The set does not need the module.
  """
  @spec with_pdl_patterns([Beaver.Pattern.t()], keyword()) :: {t(), MLIR.Module.t()}
  def with_pdl_patterns(patterns, opts) do
    ctx =
      Beaver.Options.validate!(opts, [ctx: nil], "with_pdl_patterns")[:ctx] ||
        raise ArgumentError, "with_pdl_patterns needs the :ctx option"

    module = MLIR.Module.empty(MLIR.Location.unknown(ctx: ctx))

    MLIR.Builtin.map!(patterns, fn
      emit when is_function(emit, 2) -> emit.(ctx, MLIR.Module.body(module))
      other -> raise ArgumentError, "expected a defpat function, got: #{inspect(other)}"
    end)

    {Enum.reduce(patterns, create(ctx), &add(&2, &1)), module}
  end

  @doc "Adds a pattern, a `defrewrite` descriptor or a `defpat` function."
  @spec add(t(), RewritePattern.t() | Descriptor.t() | Beaver.Pattern.t()) :: t()
  def add(set, emit) when is_function(emit, 2), do: Ledger.push(check!(set), {:pdl, emit})
  def add(set, %Descriptor{} = descriptor), do: add(set, descriptor, ctx: check!(set).ctx)

  def add(set, %RewritePattern{} = pattern) do
    Ledger.check_open!(check!(set))
    Ledger.push(set, Hosted.install(set.host, pattern))
  end

  def add(_set, other) do
    raise ArgumentError,
          "expected a pattern, a defrewrite descriptor or a defpat function, got: #{inspect(other)}"
  end

  @doc "Adds a descriptor. `:ctx` is required; other options override the descriptor's."
  @spec add(t(), Descriptor.t(), keyword()) :: t()
  def add(set, %Descriptor{root: root} = descriptor, opts), do: add(set, root, descriptor, opts)

  @doc """
  Adds a function, a module or a descriptor as a pattern for `root`.

  Takes the options of `Beaver.MLIR.RewritePattern.create/2`, and requires `:ctx`.
  """
  @spec add(t(), String.t(), RewritePattern.rewrite() | module() | Descriptor.t(), keyword()) ::
          t()
  def add(set, root, source, opts) do
    {ctx, opts} = Keyword.pop(opts, :ctx)

    Set.check_context!(
      check!(set),
      ctx || raise(ArgumentError, "adding a pattern needs the :ctx option")
    )

    add(set, RewritePattern.from(root, source, opts))
  end

  @doc "Consumes the set, and gives one that can be applied many times."
  @spec freeze(t()) :: FrozenRewritePatternSet.t()
  def freeze(set) do
    entries = Ledger.close(check!(set)) || Ledger.spent!(set)

    %FrozenRewritePatternSet{
      ctx: set.ctx,
      ledger: Ledger.new(entries),
      host: set.host,
      live: set.live
    }
  end

  @doc "Destructs the patterns. It does nothing to a set that is gone already."
  @spec destroy(t()) :: :ok
  def destroy(set), do: Set.destroy(check!(set))

  @doc "The same as `destroy/1`."
  @spec threaded_destroy(MLIR.Context.t(), t()) :: :ok
  def threaded_destroy(_ctx, set), do: destroy(set)

  defp check!(set), do: Ledger.holder!(set, [__MODULE__])
end
