defmodule Beaver.Slang.Plain do
  @moduledoc """
  Constraints for attributes and parameters that are bare values.

  Elixir gives and reads such a value as an integer, a float, a string, a boolean or a list, and a
  format writes it without its type. Declarations call these functions without a prefix, unless the
  dialect has something of the same name.
  """

  import Beaver.Slang.Constraint, only: [all_of: 1, array_of: 1, base: 1, typed: 1]

  alias Beaver.MLIR.Type
  alias Beaver.Slang.Constraint

  @doc "An integer of this type."
  @spec integer(Type.like()) :: Constraint.t()
  def integer(type \\ Type.i64()), do: number("#builtin.integer", type)

  @doc "A float of this type."
  @spec float(Type.like()) :: Constraint.t()
  def float(type \\ Type.f64()), do: number("#builtin.float", type)

  @doc "`true` or `false`."
  @spec boolean() :: Constraint.t()
  def boolean, do: plain(all_of([typed(Type.i1()), base("#builtin.integer")]))

  @doc "A string."
  @spec string() :: Constraint.t()
  def string, do: plain(base("#builtin.string"))

  @doc "A list whose items each satisfy the constraint."
  @spec list_of(Constraint.like()) :: Constraint.t()
  def list_of(item), do: plain(array_of(item))

  @doc "A list of numbers or booleans of this type, packed as in `array<i64: 1, 2>`."
  @spec dense_array(Type.like()) :: Constraint.t()
  def dense_array(type \\ Type.i64()), do: plain(%Constraint{kind: :dense_array, argument: type})

  defp number(name, type), do: plain(all_of([base(name), typed(type)]))
  defp plain(constraint), do: %Constraint{kind: :plain, argument: constraint}
end
