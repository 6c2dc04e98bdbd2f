defmodule Beaver.MLIR.CAPI do
  @moduledoc """
  The names from MLIR's C API that programs written for Beaver call.

  Each forwards to the checked function that its documentation names. Prefer that in new code.
  """

  alias Beaver.MLIR
  alias Beaver.MLIR.{Context, Operation, Pass, PassManager, StringRef}

  @doc "See `Beaver.MLIR.Context.load_dialect/2`. Gives the name, or `nil` for an unknown one."
  @spec mlirContextGetOrLoadDialect(Context.t(), StringRef.t()) :: StringRef.t() | nil
  def mlirContextGetOrLoadDialect(ctx, name) do
    name = StringRef.create(name)

    if name.data in Context.dialects(ctx) do
      Context.load_dialect(ctx, name.data)
      name
    end
  end

  @doc "See `Beaver.MLIR.Operation.operand/2`."
  @spec mlirOperationGetOperand(Operation.t(), non_neg_integer()) :: MLIR.Value.t()
  defdelegate mlirOperationGetOperand(op, index), to: Operation, as: :operand

  @doc "See `Beaver.MLIR.Operation.op_operand/2`."
  @spec mlirOperationGetOpOperand(Operation.t(), non_neg_integer()) :: MLIR.OpOperand.t()
  defdelegate mlirOperationGetOpOperand(op, index), to: Operation, as: :op_operand

  @doc "See `Beaver.MLIR.Operation.set_attribute/3`."
  @spec mlirOperationSetAttributeByName(MLIR.ir(), StringRef.t(), MLIR.Attribute.t()) :: :ok
  def mlirOperationSetAttributeByName(op, name, attribute) do
    Operation.set_attribute(op, StringRef.create(name).data, attribute)
  end

  @doc "See `Beaver.MLIR.PassManager.create/2`."
  @spec mlirPassManagerCreate(Context.t()) :: PassManager.t()
  defdelegate mlirPassManagerCreate(ctx), to: PassManager, as: :create

  @doc "See `Beaver.MLIR.PassManager.add/2`."
  @spec mlirPassManagerAddOwnedPass(PassManager.t(), Pass.t()) :: :ok
  def mlirPassManagerAddOwnedPass(manager, pass) do
    PassManager.add(manager, pass)
    :ok
  end

  @doc "See `Beaver.MLIR.Conversion.convert_arith_to_llvm/0`."
  @spec mlirCreateConversionArithToLLVMConversionPass() :: Pass.t()
  def mlirCreateConversionArithToLLVMConversionPass, do: Pass.new("convert-arith-to-llvm")

  @doc "See `Beaver.MLIR.Conversion.convert_func_to_llvm/0`."
  @spec mlirCreateConversionConvertFuncToLLVMPass() :: Pass.t()
  def mlirCreateConversionConvertFuncToLLVMPass, do: Pass.new("convert-func-to-llvm")
end
