defmodule Beaver.MLIR.Conversion.Error do
  @moduledoc """
  Why a conversion failed. The IR is as it was before.

  | `reason` | |
  |---|---|
  | `:conversion_failed` | Ops stayed illegal, a callback failed, the time was up, or the result did not verify |
  | `:invalid_plan` | A name in it is unknown, or it cannot run on this op. Nothing ran |
  | `:invalid_ir` | The IR did not verify. Nothing ran |

  `callback_failure` is the first failure of a callback:

  | `callback_failure` | The callback |
  |---|---|
  | `{:exception, kind, reason, stacktrace}` | raised, threw, exited, or returned something invalid |
  | `{:error, reason}` | returned this |
  | `{:error, :timeout}` | did not return in time, or before the `:time_limit` |
  | `{:error, :noproc}` | lost its process |
  | `{:error, {:invalid_ir, text}}` | left the IR using an op that it never inserted |

  `illegal_ops` lists every op that stayed illegal, with the patterns tried on it and why each
  failed. The diagnostics explain the first twenty.
  """

  alias Beaver.MLIR

  defexception [
    :mode,
    :callback_failure,
    :message,
    reason: :conversion_failed,
    diagnostics: [],
    illegal_ops: []
  ]

  @type illegal_op :: %{
          name: String.t(),
          location: MLIR.Location.t(),
          tried: [{pattern :: String.t(), why :: String.t()}]
        }

  @type t :: %__MODULE__{
          message: String.t() | nil,
          mode: :full | :partial | nil,
          reason: :conversion_failed | :invalid_plan | :invalid_ir,
          diagnostics: [MLIR.Diagnostic.t()],
          callback_failure: nil | {:error, term()} | {:exception, atom(), term(), list()},
          illegal_ops: [illegal_op()]
        }

  @impl true
  # A raised error has its text already, since it may be rescued after its context has gone.
  def message(%__MODULE__{message: text}) when is_binary(text), do: text

  def message(%__MODULE__{} = error) do
    headline = String.trim_leading("#{error.mode} conversion #{summary(error.reason)}")
    MLIR.Diagnostic.format(error.diagnostics, headline) <> origin(error.callback_failure)
  end

  defp summary(:invalid_plan), do: "cannot start"
  defp summary(:invalid_ir), do: "cannot start: the IR does not verify"
  defp summary(_reason), do: "failed"

  defp origin({:exception, _kind, _reason, [_ | _] = stacktrace}) do
    "\nthe callback failed here:\n" <>
      String.trim_trailing(Exception.format_stacktrace(stacktrace))
  end

  defp origin(_other), do: ""
end
