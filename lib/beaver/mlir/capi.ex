defmodule Beaver.MLIR.CAPI do
  @moduledoc """
  The names from MLIR's C API that programs written for Beaver call.

  Each forwards to the checked function that its documentation names. Prefer that in new code.
  """

  alias Beaver.MLIR
  alias Beaver.MLIR.{Attribute, Builtin, Context, FunctionType, Operation, Pass, PassManager}
  alias Beaver.MLIR.{StringRef, SymbolTable, Type}
  alias Beaver.MLIR.GreedyRewriteDriverConfig, as: Config
  alias Zirium.Runtime.Native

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

  @doc "See `Beaver.MLIR.SymbolTable.create/1`. Gives `nil` for an op that is no symbol table."
  @spec mlirSymbolTableCreate(MLIR.ir()) :: SymbolTable.t() | nil
  def mlirSymbolTableCreate(op), do: if(Native.op_is_symbol_table(op), do: SymbolTable.create(op))

  @doc "See `Beaver.MLIR.SymbolTable.destroy/1`."
  @spec mlirSymbolTableDestroy(SymbolTable.t()) :: :ok
  defdelegate mlirSymbolTableDestroy(table), to: SymbolTable, as: :destroy

  @doc "See `Beaver.MLIR.SymbolTable.lookup/2`."
  @spec mlirSymbolTableLookup(SymbolTable.t(), StringRef.t()) :: Operation.t() | nil
  defdelegate mlirSymbolTableLookup(table, name), to: SymbolTable, as: :lookup

  @doc "See `Beaver.MLIR.SymbolTable.attribute_name/0`."
  @spec mlirSymbolTableGetSymbolAttributeName() :: StringRef.t()
  def mlirSymbolTableGetSymbolAttributeName, do: StringRef.create(SymbolTable.attribute_name())

  @doc "The first name of a reference to a symbol. See `Beaver.MLIR.Attribute.value/1`."
  @spec mlirSymbolRefAttrGetRootReference(Attribute.t()) :: StringRef.t()
  def mlirSymbolRefAttrGetRootReference(reference) do
    form = Native.attribute_form(reference)
    {:symbol_ref, [root | _]} = Builtin.expect!(form, [:symbol_ref], "an attribute", reference)
    StringRef.create(root)
  end

  @doc "See `Beaver.MLIR.FunctionType.num_results/1`."
  @spec mlirFunctionTypeGetNumResults(Type.t()) :: non_neg_integer()
  defdelegate mlirFunctionTypeGetNumResults(type), to: FunctionType, as: :num_results

  @doc "See `Beaver.MLIR.FunctionType.result/2`."
  @spec mlirFunctionTypeGetResult(Type.t(), non_neg_integer()) :: Type.t()
  defdelegate mlirFunctionTypeGetResult(type, index), to: FunctionType, as: :result

  @doc "See `Beaver.MLIR.Context.terminator?/2`."
  @spec beaverIsOpNameTerminator(StringRef.t(), Context.t()) :: boolean()
  def beaverIsOpNameTerminator(name, ctx),
    do: Context.terminator?(ctx, Beaver.Options.name!(name))

  @doc "The `!llvm.struct` of this name, which has no body until it is given one."
  @spec mlirLLVMStructTypeIdentifiedGet(Context.t(), StringRef.t()) :: Type.t()
  def mlirLLVMStructTypeIdentifiedGet(ctx, name),
    do: Native.llvm_struct_named(ctx, Beaver.Options.name!(name))

  @doc "Gives a named struct the first `count` types as members. It fails if it has others."
  @spec mlirLLVMStructTypeSetBody(Type.t(), non_neg_integer(), [Type.t()], boolean()) ::
          MLIR.LogicalResult.t()
  def mlirLLVMStructTypeSetBody(type, count, members, packed?) do
    if not (is_list(members) and count in 0..length(members)),
      do: raise(ArgumentError, "expected #{inspect(count)} types, got: #{inspect(members)}")

    MLIR.LogicalResult.new(Native.llvm_struct_set_body(type, Enum.take(members, count), packed?))
  end

  @doc "The name of a named struct."
  @spec mlirLLVMStructTypeGetIdentifier(Type.t()) :: StringRef.t()
  def mlirLLVMStructTypeGetIdentifier(type),
    do:
      StringRef.create(elem(llvm_struct!(type), 1) || raise(ArgumentError, "#{type} has no name"))

  @doc "The type of a struct's member at `index`."
  @spec mlirLLVMStructTypeGetElementType(Type.t(), non_neg_integer()) :: Type.t()
  def mlirLLVMStructTypeGetElementType(type, index),
    do: Builtin.at!(elem(llvm_struct!(type), 2), index, "member", type)

  defp llvm_struct!(type) do
    with other when not is_tuple(other) <- Native.llvm_type_form(type),
         do: raise(ArgumentError, "expected an LLVM struct, got: #{type}")
  end
end
