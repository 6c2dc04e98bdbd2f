// What documents need of MLIR beyond parsing and printing.
#include "shim.h"

#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/Dominance.h"

using namespace mlir;
using namespace zirium;

namespace {

// Treats ops, types and attributes as an unregistered dialect does.
class OpaqueDialect final : public SelfOwningTypeID, public Dialect {
public:
  OpaqueDialect(StringAttr name)
      : Dialect(name, name.getContext(), SelfOwningTypeID::getTypeID()) {
    allowUnknownOperations();
    allowUnknownTypes();
  }

  Attribute parseAttribute(DialectAsmParser &parser, Type type) const override {
    return OpaqueAttr::get(StringAttr::get(getContext(), getNamespace()),
                           parser.getFullSymbolSpec(),
                           type ? type : NoneType::get(getContext()));
  }
};

} // namespace

extern "C" {

// No dialect of this name may be loaded.
void zirium_load_opaque_dialect(MLIRContext *context, StringRef name) {
  auto kept = StringAttr::get(context, name);
  std::unique_ptr<Dialect> dialect = std::make_unique<OpaqueDialect>(kept);
  context->getOrLoadDialect(kept, dialect->getTypeID(),
                            [&] { return std::move(dialect); });
}

bool zirium_op_dominates(Operation *first, Operation *second) {
  return DominanceInfo().dominates(first, second);
}

bool zirium_value_dominates(Value value, Operation *op) {
  return DominanceInfo().properlyDominates(value, op);
}
}
