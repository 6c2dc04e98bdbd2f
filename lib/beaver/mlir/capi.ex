defmodule Beaver.MLIR.CAPI do
  @moduledoc """
  The names from MLIR's C API that programs written for Beaver call.

  Each forwards to the checked function that its documentation names. Prefer that in new code.
  """

  alias Beaver.MLIR
  alias Beaver.MLIR.{Context, Operation, Pass, PassManager, StringRef}
  alias Beaver.MLIR.GreedyRewriteDriverConfig, as: Config

  @doc "See `Beaver.MLIR.Context.load_dialect/2`. Gives the name, or `nil` for an unknown one."
  @spec mlirContextGetOrLoadDialect(Context.t(), StringRef.t()) :: StringRef.t() | nil
  def mlirContextGetOrLoadDialect(ctx, name) do
    name = StringRef.create(name)

    if name.data in Context.dialects(ctx) do
      Context.load_dialect(ctx, name.data)
      name
    end
  end

  @doc "See `Beaver.MLIR.IRDL.load/2`. The diagnostics of a failure are logged."
  @spec mlirLoadIRDLDialects(MLIR.Module.t()) :: MLIR.LogicalResult.t()
  def mlirLoadIRDLDialects(module) do
    require Logger
    {outcome, details} = MLIR.IRDL.load(MLIR.context(module), module)
    if outcome == :error, do: Logger.error(MLIR.Diagnostic.format(details, "cannot load IRDL"))
    MLIR.LogicalResult.new(outcome == :ok)
  end

  for {function, interface} <- [
        mlirMemoryEffectsOpInterfaceTypeID: :memory_effects,
        mlirConditionallySpeculatableOpInterfaceTypeID: :conditionally_speculatable,
        mlirTransformOpInterfaceTypeID: :transform_op,
        mlirPatternDescriptorOpInterfaceTypeID: :pattern_descriptor
      ] do
    @doc "`#{inspect(interface)}`, for `Beaver.MLIR.Context.implements_interface?/3`."
    @spec unquote(function)() :: unquote(interface)
    def unquote(function)(), do: unquote(interface)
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

  @doc "See `Beaver.MLIR.GreedyRewriteDriverConfig.put/2`."
  @spec mlirGreedyRewriteDriverConfigSetMaxIterations(Config.t(), integer()) :: :ok
  def mlirGreedyRewriteDriverConfigSetMaxIterations(config, limit) do
    Config.put(config, max_iterations: limit)
    :ok
  end

  @doc "See `Beaver.MLIR.GreedyRewriteDriverConfig.to_map/1`."
  @spec mlirGreedyRewriteDriverConfigGetMaxIterations(Config.t()) :: Beaver.Native.I64.t()
  def mlirGreedyRewriteDriverConfigGetMaxIterations(config) do
    Beaver.Native.I64.make(Config.to_map(config).max_iterations)
  end

  @doc "See `Beaver.MLIR.GreedyRewriteDriverConfig.put/2`."
  @spec mlirGreedyRewriteDriverConfigSetMaxNumRewrites(Config.t(), integer()) :: :ok
  def mlirGreedyRewriteDriverConfigSetMaxNumRewrites(config, limit) do
    Config.put(config, max_num_rewrites: limit)
    :ok
  end

  @doc "See `Beaver.MLIR.GreedyRewriteDriverConfig.to_map/1`."
  @spec mlirGreedyRewriteDriverConfigGetMaxNumRewrites(Config.t()) :: Beaver.Native.I64.t()
  def mlirGreedyRewriteDriverConfigGetMaxNumRewrites(config) do
    Beaver.Native.I64.make(Config.to_map(config).max_num_rewrites)
  end
end
