defmodule Zirium.Batch.Error do
  @moduledoc """
  Why one source of a batch failed. `Exception.message/1` starts with the source's name.

  | `:reason` | Meaning |
  |---|---|
  | `:read` | The file could not be read, or the source has no valid form |
  | `:setup` | A dialect or a plugin did not load |
  | `:parse` | The source does not parse or verify |
  | `:step` | A plan, a pass or a function failed |
  | `:output` | The result could not be made |
  | `:timeout` | It ran for too long |
  | `:crashed` | Its isolated VM or its process died |
  | `:node_lost` | Its node was lost, and no retry or no other node was left |

  `:node` is where it last ran, or `nil` if it never did.
  """

  defexception [:index, :name, :reason, :detail, :node, diagnostics: []]

  @type reason :: :read | :setup | :parse | :step | :output | :timeout | :crashed | :node_lost

  @type t :: %__MODULE__{
          index: non_neg_integer(),
          name: String.t(),
          reason: reason(),
          detail: String.t(),
          node: node() | nil,
          diagnostics: [Zirium.Diagnostic.t()]
        }

  @impl true
  def message(%__MODULE__{name: name, detail: detail}), do: "#{name}: #{detail}"

  @doc false
  @spec new(map(), reason(), String.t(), keyword()) :: t()
  def new(%{index: index, name: name}, reason, detail, fields \\ []),
    do: struct!(%__MODULE__{index: index, name: name, reason: reason, detail: detail}, fields)
end
