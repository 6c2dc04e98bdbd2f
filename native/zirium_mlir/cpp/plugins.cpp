// The registries that plugins fill.
#include "shim.h"

#include "mlir/IR/Dialect.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace zirium;

extern "C" {

DialectRegistry *zirium_registry_create() { return new DialectRegistry(); }

void zirium_registry_names(DialectRegistry *registry, Sink<StringRef> names) {
  for (StringRef name : registry->getDialectNames())
    names.push(name);
}

void zirium_registry_append(DialectRegistry *registry, MLIRContext *context) {
  context->appendDialectRegistry(*registry);
}

// Loads the dialect, since a registry does not show its identities.
const void *zirium_dialect_identity(MLIRContext *context, StringRef name) {
  Dialect *dialect = context->getOrLoadDialect(name);
  return dialect ? dialect->getTypeID().getAsOpaquePointer() : nullptr;
}

bool zirium_pass_is_registered(StringRef flag) {
  return PassInfo::lookup(flag) || PassPipelineInfo::lookup(flag);
}
}
