defmodule Beaver.MLIR.Dialect.Arith do
  @moduledoc "The ops of MLIR's `arith` dialect. See `Beaver.MLIR.Dialect`."

  use Beaver.MLIR.Dialect, dialect: "arith", except: ["constant"]

  alias Beaver.MLIR.Attribute
  alias Beaver.SSA

  @doc "Builds `arith.constant` from `value: attribute`, or from a boolean."
  @spec constant(SSA.t()) :: term()
  def constant(%SSA{arguments: [value | rest]} = ssa) when is_boolean(value) do
    constant(%{ssa | arguments: [{:value, Attribute.bool(value)} | rest]})
  end

  def constant(ssa), do: SSA.evaluate(ssa, constant())

  @doc "The `predicate:` of `arith.cmpi`, which also takes the atom itself."
  @doc beaver: true
  @spec cmp_i_predicate(atom()) :: Beaver.Deferred.t(Attribute.t())
  def cmp_i_predicate(name), do: predicate(name, ~w(eq ne slt sle sgt sge ult ule ugt uge)a)

  @doc "The `predicate:` of `arith.cmpf`, which also takes the atom itself."
  @doc beaver: true
  @spec cmp_f_predicate(atom()) :: Beaver.Deferred.t(Attribute.t())
  def cmp_f_predicate(name),
    do: predicate(name, ~w(false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true)a)

  @doc "The `predicate:` of `arith.cmpi` for one of Elixir's comparisons."
  @spec operator_to_predicate(:== | :!= | :< | :<= | :> | :>=, boolean()) ::
          Beaver.Deferred.t(Attribute.t())
  def operator_to_predicate(operator, signed? \\ true) do
    signed? = Beaver.Options.boolean!([signed: signed?], :signed)
    names = if signed?, do: ~w(eq ne slt sle sgt sge)a, else: ~w(eq ne ult ule ugt uge)a
    cmp_i_predicate(Enum.at(names, position!(operator, ~w(== != < <= > >=)a)))
  end

  defp predicate(name, names),
    do: Attribute.integer(Beaver.MLIR.Type.i64(), position!(name, names))

  defp position!(name, names) do
    Enum.find_index(names, &(&1 == name)) ||
      raise ArgumentError, "expected one of #{inspect(names)}, got: #{inspect(name)}"
  end
end
