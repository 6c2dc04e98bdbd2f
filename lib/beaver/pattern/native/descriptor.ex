defmodule Beaver.Pattern.Native.Descriptor do
  @moduledoc """
  A rewrite pattern as plain data, free of any context. `Beaver.Pattern.Native.defrewrite/3` makes
  the function that builds one.
  """

  alias Beaver.MLIR.RewritePattern

  @enforce_keys [:name, :root, :match_and_rewrite]
  defstruct @enforce_keys ++ [:init_state, :construct, :destruct, benefit: 1]

  @type t :: %__MODULE__{
          name: atom() | String.t(),
          root: String.t(),
          match_and_rewrite: RewritePattern.rewrite(),
          benefit: non_neg_integer(),
          init_state: term(),
          construct: (term() -> term()) | nil,
          destruct: (term() -> term()) | nil
        }
end
