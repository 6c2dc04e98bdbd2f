#include "mlir/CAPI/IR.h"
#include "mlir/IR/OpDefinition.h"

// False when the shim's compiler names trait types differently from MLIR's.
extern "C" bool zirium_sees_upstream_traits(MlirOperation module) {
  return unwrap(module)->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>();
}
