defmodule Beaver.MLIR.HandleError do
  @moduledoc """
  Raised when a call is given a handle that it cannot use.

  | `reason` | The handle |
  |---|---|
  | `:stale` | refers to IR that was erased, or that one of MLIR's passes may have erased. `cause` is set in the second case |
  | `:destroyed` | belongs to a context that was destroyed |
  | `:crashed` | belongs to a context in which MLIR crashed, or could not be stopped at a time limit, in this call or an earlier one. `cause` says which |
  | `:revoked` | was lent to a callback, and is used after it or by another process |
  | `:spent` | is a target, converter or pattern set that was destroyed or consumed |
  | `:foreign` | belongs to another context than the other arguments |
  | `:wrong_kind` | is not a handle of the struct in `expected` |
  """

  defexception [:reason, :expected, :handle, :cause]

  @type reason :: :stale | :destroyed | :crashed | :revoked | :spent | :foreign | :wrong_kind
  @type t :: %__MODULE__{
          reason: reason(),
          expected: module(),
          handle: term(),
          cause: String.t() | nil
        }

  @impl true
  def message(%__MODULE__{reason: :wrong_kind, expected: expected, handle: handle}) do
    "expected a #{inspect(expected)} handle, got: #{inspect(handle, printable_limit: 200)}"
  end

  def message(%__MODULE__{reason: :crashed, cause: cause}) do
    fate = if "#{cause}" =~ "time limit", do: "could not be stopped", else: "crashed"
    "MLIR #{fate}, and the context is lost with all that was in it: #{cause}"
  end

  def message(%__MODULE__{reason: :stale, expected: kind, cause: cause}) when cause != nil do
    "this #{inspect(kind)} handle is stale: it may have been erased, since #{cause}. " <>
      "Look it up again"
  end

  def message(%__MODULE__{reason: reason, expected: kind}) do
    "this #{inspect(kind)} handle #{explain(reason)}"
  end

  defp explain(:stale), do: "is stale: it was erased or destroyed"
  defp explain(:destroyed), do: "is stale: its context was destroyed"
  defp explain(:spent), do: "is stale: it was destroyed or consumed"
  defp explain(:foreign), do: "belongs to another context than the other arguments"

  defp explain(:revoked) do
    "is stale: it was lent to a callback, and is valid only in that process until it returns"
  end
end
