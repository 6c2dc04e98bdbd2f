defmodule Toy.Lowering.Structs do
  @moduledoc """
  Replaces each struct with its tensors, one value with many, and moves functions to `func`.
  """

  alias Beaver.MLIR
  alias Beaver.MLIR.Conversion.Plan
  alias Beaver.MLIR.{Attribute, ConversionPatternRewriter}
  alias Beaver.MLIR.Dialect.Func
  alias Toy.{Dialect, Types}

  @doc "Lowers a module whose shapes are inferred, in place."
  @spec run!(MLIR.Module.t()) :: MLIR.Module.t()
  def run!(module), do: Plan.run!(plan(), module)

  defp plan do
    Plan.new(folding_mode: :never)
    |> Plan.add_legal_dialect("builtin")
    |> Plan.add_legal_dialect("func")
    |> Plan.add_legal_dialect("toy")
    |> Plan.add_1_to_n_conversion(&flatten/1)
    |> rename(Dialect.func(), Func.func())
    |> rename(Dialect.call(), Func.call())
    |> rename(Dialect.return(), Func.return())
    |> lower(Dialect.pack(), &pack/3)
    |> lower(Dialect.field(), &field/3)
  end

  defp rename(plan, from, to), do: plan |> Plan.add_illegal_op(from) |> Plan.add_rename(from, to)

  defp lower(plan, name, pattern) do
    plan
    |> Plan.add_illegal_op(name)
    |> Plan.add_conversion_pattern(name, pattern, one_to_n: true)
  end

  defp flatten(type), do: type |> Types.of() |> Types.leaves() |> Enum.map(&Types.build/1)

  defp pack(op, values, rewriter),
    do: ConversionPatternRewriter.replace_op_with_multiple(rewriter, op, [Enum.concat(values)])

  defp field(op, [tensors], rewriter) do
    {:struct, _name, fields} = Types.of(Dialect.field_input(op))
    name = Attribute.value(Dialect.field_name(op))
    owners = for {field, type} <- fields, _leaf <- Types.leaves(type), do: field
    chosen = for {^name, tensor} <- Enum.zip(owners, tensors), do: tensor
    ConversionPatternRewriter.replace_op_with_multiple(rewriter, op, [chosen])
  end
end
