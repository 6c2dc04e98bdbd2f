// Upstream's patterns that carry converted types through control flow.
#include "mlir/Dialect/ControlFlow/Transforms/StructuralTypeConversions.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;

extern "C" {

void zirium_patterns_add_func(RewritePatternSet *set,
                              TypeConverter *converter) {
  populateFunctionOpInterfaceTypeConversionPattern("func.func", *set,
                                                   *converter);
  populateCallOpTypeConversionPattern(*set, *converter);
  populateReturnOpTypeConversionPattern(*set, *converter);
}

void zirium_patterns_add_cf(RewritePatternSet *set, TypeConverter *converter) {
  cf::populateCFStructuralTypeConversions(*converter, *set);
}

void zirium_patterns_add_scf(RewritePatternSet *set, TypeConverter *converter) {
  scf::populateSCFStructuralTypeConversions(*converter, *set);
}
}
