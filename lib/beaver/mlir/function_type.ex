defmodule Beaver.MLIR.FunctionType do
  @moduledoc """
  Beaver's accessors of a function's type. See `Beaver.MLIR.Type.inputs/1` and
  `Beaver.MLIR.Type.results/1`.
  """

  alias Beaver.MLIR.{Builtin, Type}

  @doc "How many arguments the function takes."
  @spec num_inputs(Type.t()) :: non_neg_integer()
  def num_inputs(type), do: length(Type.inputs(type))

  @doc "How many results it gives."
  @spec num_results(Type.t()) :: non_neg_integer()
  def num_results(type), do: length(Type.results(type))

  @doc "The type of the argument at `index`."
  @spec input(Type.t(), non_neg_integer()) :: Type.t()
  def input(type, index), do: Builtin.at!(Type.inputs(type), index, "input", type)

  @doc "The type of the result at `index`."
  @spec result(Type.t(), non_neg_integer()) :: Type.t()
  def result(type, index), do: Builtin.at!(Type.results(type), index, "result", type)
end
