defmodule Beaver.MLIR.ExternalInterface.Answer do
  @moduledoc false
  # What several kinds of callback may return.

  alias Beaver.MLIR.{Operation, Value}
  alias Beaver.MLIR.ExternalInterface.Method

  @doc "The problem that a verifier found, if any."
  @spec verdict(term()) :: String.t() | nil
  def verdict(valid) when valid in [:ok, true], do: nil
  def verdict(false), do: "failed its verify callback"
  def verdict({:error, reason}), do: Zirium.Runtime.Failure.reason(reason)
  def verdict(other), do: Method.bad_return!(other, ":ok, {:error, message} or a boolean")

  @spec boolean(term()) :: boolean()
  def boolean(answer) when is_boolean(answer), do: answer
  def boolean(other), do: Method.bad_return!(other, "a boolean")

  @doc "What the callback builds ends with its scope, so the op is described, and built again."
  @spec constant(term()) :: tuple() | nil
  def constant(declined) when declined in [nil, :no_match], do: nil
  def constant({:ok, op}), do: constant(op)
  def constant(%Beaver.Changeset{} = changeset), do: constant(Operation.create(changeset))

  def constant(%Operation{} = op) do
    if not (Enum.empty?(Operation.operands(op)) and Enum.empty?(Operation.regions(op))) do
      Method.bad_return!(op, "an op without operands and regions")
    end

    types = Enum.map(Operation.results(op), &Value.type/1)
    {Operation.name(op), Map.to_list(Operation.attributes(op)), types}
  end

  def constant(other), do: Method.bad_return!(other, "a constant-like op, its changeset, or nil")
end
