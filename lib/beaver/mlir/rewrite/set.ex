defmodule Beaver.MLIR.Rewrite.Set do
  @moduledoc false
  # What mutable and frozen pattern sets share. Both have a context, a ledger of entries, a host for
  # their rewrite patterns, and a flag that tells type converters whether they are still in use.

  alias Beaver.MLIR
  alias Beaver.MLIR.{FrozenRewritePatternSet, HandleError, Ledger, RewritePatternSet}
  alias Beaver.MLIR.Rewrite.Hosted
  alias Zirium.Runtime.Host

  @type t :: RewritePatternSet.t() | FrozenRewritePatternSet.t()

  @doc "Runs `fun` with the set's entries. A mutable set is consumed, even if the caller dies."
  @spec use_on(t(), MLIR.ir(), (list() -> result)) :: result when result: var
  def use_on(set, ir, fun) do
    case Ledger.holder!(set, [RewritePatternSet, FrozenRewritePatternSet]) do
      %{__struct__: FrozenRewritePatternSet} ->
        check_context!(set, MLIR.context(ir))
        fun.(Ledger.read(set))

      _mutable ->
        entries = Ledger.close(set) || Ledger.spent!(set)
        Host.own(set.host)

        try do
          :atomics.put(set.live, 1, 0)
          check_context!(set, MLIR.context(ir))
          fun.(entries)
        after
          release(set, entries)
        end
    end
  end

  @spec destroy(t()) :: :ok
  def destroy(set) do
    if entries = Ledger.close(set), do: release(set, entries)
    :ok
  end

  @spec check_context!(t(), MLIR.Context.t()) :: :ok
  def check_context!(%kind{ctx: own} = set, ctx) do
    if not MLIR.equal?(own, ctx),
      do: raise(HandleError, reason: :foreign, expected: kind, handle: set)

    :ok
  end

  defp release(%{host: host, live: live}, entries) do
    :atomics.put(live, 1, 0)
    # A pattern that timed out may still be running, and its state is out of reach.
    if not Host.busy?(host), do: Hosted.release(host, entries)
    Host.release(host)
  end
end
