defmodule Beaver.MLIR.Identifier do
  @moduledoc """
  The name of an op's attribute. `to_string/1` gives its text.
  """

  alias Beaver.{Deferred, MLIR, Options}

  @derive {Inspect, optional: [:ctx]}
  @enforce_keys [:name]
  defstruct [:name, :ctx]

  @type t :: %__MODULE__{name: String.t(), ctx: MLIR.Context.t() | nil}

  @doc "The identifier of this name. `Beaver.MLIR.equal?/2` compares only the names."
  @spec get(String.t() | atom() | t(), Deferred.opts()) :: Deferred.t(t())
  def get(name, opts \\ []) do
    name = Options.name!(name)
    MLIR.Builtin.deferrable(opts, &%__MODULE__{name: name, ctx: &1 && MLIR.context(&1)})
  end

  defimpl String.Chars do
    def to_string(%{name: name}), do: name
  end
end
