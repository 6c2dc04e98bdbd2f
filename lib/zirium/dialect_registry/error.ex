defmodule Zirium.DialectRegistry.Error do
  @moduledoc """
  Why a registry was refused.

  | `:reason` | Meaning |
  |---|---|
  | `:invalid` | Malformed JSON, or an unknown field, shape, preset or built-in |
  | `:format` | A format breaks a rule; `:operation` and `:column` say where |
  | `:conflict` | A duplicate, two definitions of one op, or a reserved name |
  | `:import` | A cycle, a repeated import, or one that cannot be followed |
  | `:limit` | One of the limits on imports |
  | `:io` | A file or resource cannot be read |

  `:chain` lists the files from the root down to the one at fault.
  """

  defexception [:reason, :message, :operation, :column, chain: []]

  @type t :: %__MODULE__{
          reason: :invalid | :format | :conflict | :import | :limit | :io,
          message: String.t(),
          operation: String.t() | nil,
          column: pos_integer() | nil,
          chain: [String.t()]
        }
end
