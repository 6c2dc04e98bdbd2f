defmodule Toy.Lowering.Structs do
  @moduledoc """
  Replaces the struct that `main` gives with its tensors, one value with many, and moves `main` to
  `func`. The canonicalizer has left no other use of a struct.
  """

  alias Beaver.MLIR
  alias Beaver.MLIR.Conversion.Plan
  alias Beaver.MLIR.ConversionPatternRewriter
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
    |> rename(Dialect.return(), Func.return())
    |> Plan.add_illegal_op(Dialect.pack())
    |> Plan.add_conversion_pattern(Dialect.pack(), &pack/3, one_to_n: true)
  end

  defp rename(plan, from, to), do: plan |> Plan.add_illegal_op(from) |> Plan.add_rename(from, to)

  defp flatten(type), do: type |> Types.of() |> Types.leaves() |> Enum.map(&Types.build/1)

  defp pack(op, values, rewriter),
    do: ConversionPatternRewriter.replace_op_with_multiple(rewriter, op, [Enum.concat(values)])
end
