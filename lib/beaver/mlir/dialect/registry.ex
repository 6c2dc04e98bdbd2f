defmodule Beaver.MLIR.Dialect.Registry do
  @moduledoc """
  The ops that dialects define.
  """

  alias Beaver.Options
  alias Beaver.MLIR.Context
  alias Zirium.Runtime.Native

  @doc """
  The names of a dialect's ops, sorted and without its prefix.

  Pass `ctx:` for a dialect that only that context has.
  """
  @spec ops(String.t() | atom(), keyword()) :: [String.t()]
  def ops(dialect, opts \\ []) do
    list = &Enum.sort(Native.context_ops(&1, Options.name!(dialect)))

    case Options.validate!(opts, [ctx: nil], "ops")[:ctx] do
      nil -> Context.with_context(list)
      ctx -> list.(ctx)
    end
  end
end
