// LLVM's type converter, and upstream's patterns that lower to its dialect.
#include "llvm.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMInterface.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"

using namespace mlir;

namespace {

// A dialect adds rules to a target together with its patterns.
struct LlvmConverter final : LLVMTypeConverter {
  explicit LlvmConverter(MLIRContext *context)
      : LLVMTypeConverter(context), target(*context) {}

  LLVMConversionTarget target;
};

LlvmConverter &llvmOf(ZiriumConverter converter) {
  return *static_cast<LlvmConverter *>(unwrap(converter));
}

} // namespace

std::unique_ptr<TypeConverter>
zirium::createLlvmConverter(MLIRContext *context) {
  return std::make_unique<LlvmConverter>(context);
}

extern "C" {

bool zirium_patterns_add_llvm(MlirRewritePatternSet set,
                              ZiriumConverter converter,
                              MlirStringRef dialect) {
  MLIRContext *context = unwrap(set)->getContext();
  auto *lowering = dyn_cast<ConvertToLLVMPatternInterface>(
      context->getLoadedDialect(unwrap(dialect)));
  if (!lowering)
    return false;
  lowering->loadDependentDialects(context);
  lowering->populateConvertToLLVMConversionPatterns(
      llvmOf(converter).target, llvmOf(converter), *unwrap(set));
  return true;
}

void zirium_patterns_add_scf_to_cf(MlirRewritePatternSet set) {
  populateSCFToControlFlowConversionPatterns(*unwrap(set));
}

void zirium_patterns_add_affine_to_scf(MlirRewritePatternSet set) {
  populateAffineToStdConversionPatterns(*unwrap(set));
}

ZiriumLegality zirium_llvm_legality(ZiriumConverter converter,
                                    MlirOperation op) {
  const ConversionTarget &target = llvmOf(converter).target;
  if (target.isLegal(unwrap(op)))
    return ZiriumLegalityLegal;
  return target.isIllegal(unwrap(op)) ? ZiriumLegalityIllegal
                                      : ZiriumLegalityNoOpinion;
}
}
