defmodule Toy.Lowering.LLVM do
  @moduledoc "Frees the memrefs that a function does not return, and lowers to `llvm`, with MLIR's passes."

  alias Beaver.{Composer, MLIR}
  alias Beaver.MLIR.Conversion

  @doc "Lowers a module of loops and memrefs, in place."
  @spec run!(MLIR.Module.t()) :: MLIR.Module.t()
  def run!(module) do
    module
    |> Composer.append("buffer-deallocation-pipeline")
    |> Conversion.convert_bufferization_to_memref()
    |> Conversion.convert_scf_to_cf()
    |> Conversion.convert_to_llvm()
    |> Conversion.reconcile_unrealized_casts()
    |> Composer.run!()
  end
end
