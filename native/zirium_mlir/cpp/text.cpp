// What documents need of MLIR beyond parsing and printing.
#include "shim.h"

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

void zirium_load_opaque_dialect(MlirContext context, MlirStringRef name) {
  auto kept = StringAttr::get(unwrap(context), unwrap(name));
  std::unique_ptr<Dialect> dialect = std::make_unique<OpaqueDialect>(kept);
  unwrap(context)->getOrLoadDialect(kept, dialect->getTypeID(),
                                    [&] { return std::move(dialect); });
}
}
