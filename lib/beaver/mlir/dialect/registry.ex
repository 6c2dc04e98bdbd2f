defmodule Beaver.MLIR.Dialect.Registry do
  @moduledoc """
  The ops that dialects define.
  """

  alias Beaver.Options
  alias Beaver.MLIR.Context
  alias Zirium.Runtime.Native

  @doc """
  The names of a dialect's ops, sorted and without its prefix.

  For `:all`, the full names of every dialect's ops. Pass `ctx:` for a dialect that only that context has.
  """
  @spec ops(String.t() | atom(), keyword()) :: [String.t()]
  def ops(dialect, opts \\ []) do
    list = &Enum.sort(names(&1, dialect))

    case Options.validate!(opts, [ctx: nil], "ops")[:ctx] do
      nil -> Context.with_context(list)
      ctx -> list.(ctx)
    end
  end

  defp names(ctx, :all) do
    for dialect <- Context.dialects(ctx), op <- names(ctx, dialect), do: "#{dialect}.#{op}"
  end

  defp names(ctx, dialect), do: Native.context_ops(ctx, Options.name!(dialect))
end
