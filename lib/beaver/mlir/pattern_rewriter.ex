defmodule Beaver.MLIR.PatternRewriter do
  @moduledoc """
  The rewriter that a rewrite pattern borrows. It is valid until the pattern returns.
  """

  use Zirium.Runtime.Handle, printable: false
  use Beaver.MLIR.RewriterBase.Delegates
end
