// An op's attributes and properties, kept apart from the op.
#include "shim.h"

using namespace mlir;
using namespace zirium;

extern "C" {

ZiriumHusk zirium_husk_take(MlirOperation rawOp) {
  Operation *op = unwrap(rawOp);
  void *properties = nullptr;
  if (int size = op->getPropertiesStorageSize()) {
    properties = operator new(size);
    op->getName().initOpProperties(properties, op->getPropertiesStorage());
  }
  return {wrap(op->getName()), wrap(op->getLoc()),
          wrap(op->getRawDictionaryAttrs()), properties};
}

void zirium_husk_free(ZiriumHusk husk) {
  unwrap(husk.name).destroyOpProperties(husk.properties);
  operator delete(husk.properties);
}

void zirium_husk_apply(ZiriumHusk husk, MlirOperation rawOp) {
  Operation *op = unwrap(rawOp);
  op->setLoc(unwrap(husk.location));
  op->setDiscardableAttrs(cast<DictionaryAttr>(unwrap(husk.attributes)));
  if (husk.properties)
    op->copyProperties(husk.properties);
}
}
