// Single parts of ops and attributes that the C API does not give.
#include "shim.h"

using namespace mlir;
using namespace zirium;

extern "C" {

MlirAttribute zirium_op_properties(MlirOperation rawOp) {
  Operation *op = unwrap(rawOp);
  return wrap(op->getPropertiesStorageSize() ? op->getPropertiesAsAttribute()
                                             : Attribute());
}

MlirAttribute zirium_op_discardable_attributes(MlirOperation op) {
  return wrap(unwrap(op)->getRawDictionaryAttrs());
}

bool zirium_op_name_commutes(ZiriumOpName name) {
  return unwrap(name).hasTrait<OpTrait::IsCommutative>();
}

bool zirium_op_name_infers_shapes(ZiriumOpName name) {
  return unwrap(name).hasInterface<InferShapedTypeOpInterface>();
}

MlirAttribute zirium_dense_element(MlirAttribute elements, size_t index) {
  auto dense = cast<DenseElementsAttr>(unwrap(elements));
  return wrap(*(dense.value_begin<Attribute>() + index));
}
}
