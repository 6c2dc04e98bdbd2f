defmodule Beaver.Slang.Composite do
  @moduledoc """
  Constraints on the parts of builtin types.

  A type follows from its parts, so a variable in one lets `:infer` and formats work out another:

      defop is_zero(x = tensor_of(any(), shape = any())), results: [tensor_of(Type.i1(), shape)]

  Declarations call these functions without a prefix, unless the dialect has something of the same
  name.
  """

  alias Beaver.Slang.Constraint

  @doc "A ranked tensor. Its shape is a list of integers, with -1 for `?`."
  @spec tensor_of(Constraint.like(), Constraint.like()) :: Constraint.t()
  def tensor_of(element, shape \\ Constraint.any()),
    do: %Constraint{kind: :tensor_of, argument: [element, shape]}

  @doc "A complex number."
  @spec complex_of(Constraint.like()) :: Constraint.t()
  def complex_of(part), do: %Constraint{kind: :complex_of, argument: part}
end
