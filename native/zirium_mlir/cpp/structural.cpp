// Upstream's patterns that carry converted types through control flow.
#include "shim.h"

#include "mlir/Dialect/ControlFlow/Transforms/StructuralTypeConversions.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"

using namespace mlir;

extern "C" {

void zirium_patterns_add_func(MlirRewritePatternSet rawSet,
                              ZiriumConverter rawConverter) {
  RewritePatternSet *set = unwrap(rawSet);
  TypeConverter *converter = unwrap(rawConverter);
  populateFunctionOpInterfaceTypeConversionPattern("func.func", *set,
                                                   *converter);
  populateCallOpTypeConversionPattern(*set, *converter);
  populateReturnOpTypeConversionPattern(*set, *converter);
}

void zirium_patterns_add_cf(MlirRewritePatternSet set,
                            ZiriumConverter converter) {
  cf::populateCFStructuralTypeConversions(*unwrap(converter), *unwrap(set));
}

void zirium_patterns_add_scf(MlirRewritePatternSet set,
                             ZiriumConverter converter) {
  scf::populateSCFStructuralTypeConversions(*unwrap(converter), *unwrap(set));
}
}
