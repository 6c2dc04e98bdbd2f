defmodule Beaver.MLIR.NamedAttribute do
  @moduledoc """
  An entry of a dictionary attribute.
  """

  alias Beaver.{Deferred, MLIR}
  alias Beaver.MLIR.{Attribute, Builtin, Identifier}

  @enforce_keys [:name, :attribute]
  defstruct @enforce_keys

  @type t :: %__MODULE__{name: Identifier.t(), attribute: Attribute.t()}

  @doc "Pairs a name with an attribute. It is deferred only if neither has a context."
  @spec get(String.t() | atom() | Deferred.t(Identifier.t()), Attribute.like(), Deferred.opts()) ::
          Deferred.t(t())
  def get(name, attribute, opts \\ []) do
    make = fn ctx ->
      %__MODULE__{
        name: Identifier.get(Deferred.create(name, ctx), ctx: ctx),
        attribute: Builtin.attribute(attribute, ctx)
      }
    end

    case {Builtin.deferrable(opts, make), name} do
      {%__MODULE__{} = made, _name} -> made
      _deferred when is_struct(attribute) -> make.(MLIR.context(attribute))
      {_deferred, %Identifier{ctx: ctx}} when ctx != nil -> make.(ctx)
      {deferred, _name} -> deferred
    end
  end

  @doc "The entry's name."
  @spec name(t()) :: Identifier.t()
  def name(entry), do: entry!(entry).name

  @doc "The entry's attribute."
  @spec attribute(t()) :: Attribute.t()
  def attribute(entry), do: entry!(entry).attribute

  defp entry!(%__MODULE__{} = entry), do: entry

  defp entry!(other),
    do: raise(MLIR.HandleError, reason: :wrong_kind, expected: __MODULE__, handle: other)

  defimpl String.Chars do
    def to_string(entry), do: "#{entry.name} = #{entry.attribute}"
  end
end
