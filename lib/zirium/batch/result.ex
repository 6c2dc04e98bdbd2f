defmodule Zirium.Batch.Result do
  @moduledoc """
  What a batch made of one source.

  `:index` counts the sources from zero, `:value` is what the `:output` option asked for,
  `:diagnostics` are the warnings and remarks about it, and `:node` is where it ran.
  """

  @enforce_keys [:index, :name, :value, :diagnostics, :node]
  defstruct @enforce_keys

  @type t :: %__MODULE__{
          index: non_neg_integer(),
          name: String.t(),
          value: term(),
          diagnostics: [Zirium.Diagnostic.t()],
          node: node()
        }
end
