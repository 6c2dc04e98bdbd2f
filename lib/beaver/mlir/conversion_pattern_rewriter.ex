defmodule Beaver.MLIR.ConversionPatternRewriter do
  @moduledoc """
  The rewriter that a conversion pattern borrows. It is valid until the pattern returns.
  """

  use Zirium.Handle, printable: false
  use Zirium.RewriterFunctions
end
