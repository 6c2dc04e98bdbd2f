// An op's attributes and properties, kept apart from the op.
#include "shim.h"

#include "mlir/IR/Operation.h"

using namespace mlir;
using namespace zirium;

namespace {

struct Husk {
  OperationName name;
  Location location;
  DictionaryAttr attributes;
  void *properties;
};

} // namespace

extern "C" {

Husk zirium_husk_take(Operation *op) {
  void *properties = nullptr;
  if (int size = op->getPropertiesStorageSize()) {
    properties = operator new(size);
    op->getName().initOpProperties(properties, op->getPropertiesStorage());
  }
  return {op->getName(), op->getLoc(), op->getRawDictionaryAttrs(), properties};
}

void zirium_husk_free(const Husk &husk) {
  husk.name.destroyOpProperties(husk.properties);
  operator delete(husk.properties);
}

void zirium_husk_apply(const Husk &husk, Operation *op) {
  op->setLoc(husk.location);
  op->setDiscardableAttrs(husk.attributes);
  if (husk.properties)
    op->copyProperties(husk.properties);
}
}
