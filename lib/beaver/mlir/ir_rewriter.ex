defmodule Beaver.MLIR.IRRewriter do
  @moduledoc """
  Makes a `Beaver.MLIR.RewriterBase` for use outside patterns, as in a pass.
  """

  alias Beaver.MLIR
  alias Beaver.MLIR.{Context, Operation, RewriterBase}
  alias Zirium.Runtime.Native

  @doc "A rewriter just before an op. For a context, or an op in no block, it has no position."
  @spec create(Context.t() | MLIR.ir()) :: RewriterBase.t()
  def create(%Context{} = ctx), do: RewriterBase.create(ctx)

  def create(op) do
    op = Operation.from_module(op)
    RewriterBase.create(if Operation.block(op), do: op, else: MLIR.context(op))
  end

  @doc "Ends the rewriter, which garbage collection also does. May be repeated."
  @spec destroy(RewriterBase.t()) :: :ok
  def destroy(rewriter) do
    if MLIR.stale?(rewriter), do: :ok, else: Native.rewriter_destroy(rewriter)
  end

  @doc "Runs `fun` with a rewriter from `create/1`, which lasts until it returns."
  @spec with_rewriter(Context.t() | MLIR.ir(), (RewriterBase.t() -> result)) :: result
        when result: var
  def with_rewriter(place, fun) do
    rewriter = create(place)

    try do
      fun.(rewriter)
    after
      destroy(rewriter)
    end
  end
end
