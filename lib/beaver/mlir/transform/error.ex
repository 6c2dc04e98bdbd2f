defmodule Beaver.MLIR.Transform.Error do
  @moduledoc """
  A transform sequence that failed.

  | `kind` | |
  |---|---|
  | `:invalid_schedule` | Nothing ran: the schedule or an option is wrong, or there is no such sequence |
  | `:silenceable_failure` | A transform did not apply, and left the IR sound |
  | `:definite_failure` | A transform failed for good, or the IR did not verify |
  """

  defexception [:kind, :reason, :sequence, diagnostics: []]

  @type t :: %__MODULE__{
          kind: :invalid_schedule | :silenceable_failure | :definite_failure,
          reason: String.t(),
          sequence: String.t() | nil,
          diagnostics: [Beaver.MLIR.Transform.Result.diagnostic()]
        }

  @impl true
  def message(error), do: Beaver.MLIR.Diagnostic.format(error.diagnostics, error.reason)
end
