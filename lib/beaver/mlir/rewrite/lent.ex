defmodule Beaver.MLIR.Rewrite.Lent do
  @moduledoc false
  # Patterns that a callback adds to a set of MLIR's own. Their host ends, and they are destructed,
  # when MLIR lets go of them.

  alias Beaver.MLIR
  alias Beaver.MLIR.{Ledger, RewritePatternSet}
  alias Beaver.MLIR.Rewrite.{Hosted, PDL}
  alias Zirium.Runtime.Bridge

  @doc "Has `fill` add to a new set, and gives the callback's answer."
  @spec collect(MLIR.Context.t(), non_neg_integer(), (RewritePatternSet.t() -> term())) :: term()
  def collect(ctx, timeout, fill) do
    set = RewritePatternSet.create(ctx)

    try do
      case fill.(set) do
        {:error, reason} ->
          Bridge.failed(
            nil,
            "failed to populate patterns: #{Zirium.Runtime.Failure.reason(reason)}"
          )

        _other ->
          Enum.map(Ledger.close(set) || Ledger.spent!(set), &native(&1, ctx, timeout))
      end
    after
      RewritePatternSet.destroy(set)
    end
  end

  defp native({:hosted, _, _} = entry, _ctx, timeout), do: Hosted.native(entry, timeout, :logged)

  # As bytecode, because what a callback builds ends with its scope.
  defp native({:pdl, _} = entry, ctx, timeout) do
    {module, functions} = PDL.native(entry, ctx, timeout, :logged)
    {MLIR.Bytecode.write!(module), functions}
  end

  defp native(_entry, _ctx, _timeout),
    do: raise(ArgumentError, "a conversion pattern cannot be applied greedily")
end
