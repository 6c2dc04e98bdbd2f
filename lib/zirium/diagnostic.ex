defmodule Zirium.Diagnostic do
  @moduledoc """
  A problem in a parsed file or a document. It is plain data, and belongs to no context.

  | `:kind` | Meaning |
  |---|---|
  | `:unknown_operation` | The registry has no syntax for the op, which was recovered |
  | `:mismatch` | The op does not follow its registered syntax, and was recovered |
  | `:syntax` | The text is malformed |
  | `:lowering` | The text parses, but is not valid IR |
  | `:verification` | MLIR's verifier refused the IR |
  | `:symbol` | A call names a symbol that is not defined |
  | `:transformation` | A plan or a pass of a batch reported it |

  Lines and columns start at one, and columns count bytes. The position is `nil` for an op whose
  location names no file. `to_string/1` gives `file:line:column: severity: message`.
  """

  defstruct [:severity, :kind, :message, :file, :line, :column, notes: []]

  @type kind ::
          :unknown_operation
          | :mismatch
          | :syntax
          | :lowering
          | :verification
          | :symbol
          | :transformation

  @type t :: %__MODULE__{
          severity: Beaver.MLIR.Diagnostic.severity(),
          kind: kind(),
          message: String.t(),
          file: String.t() | nil,
          line: non_neg_integer() | nil,
          column: non_neg_integer() | nil,
          notes: [t()]
        }

  @doc "Whether it only says that an op was recovered."
  @spec recovery?(t()) :: boolean()
  def recovery?(%__MODULE__{kind: kind}), do: kind in [:unknown_operation, :mismatch]

  @doc "The position as `file:line:column`."
  @spec place(t()) :: String.t()
  def place(%__MODULE__{} = diagnostic), do: Zirium.Runtime.Failure.place(diagnostic)

  defimpl String.Chars do
    def to_string(it) do
      line = "#{Zirium.Diagnostic.place(it)}: #{it.severity}: #{it.message}"
      Enum.join([line | it.notes], "\n")
    end
  end
end
