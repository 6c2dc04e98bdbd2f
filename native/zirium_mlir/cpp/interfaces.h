// What every file that forwards an op interface to Rust needs.
#pragma once

#include "shim.h"

// Names a callback so that a model's methods, which capture nothing, can call
// it. It serves all ops, so the first is kept for good, and later ones dropped.
#define METHOD(name, callback)                                                 \
  zirium::Owned name##Given = callback;                                        \
  static const auto &name = *new zirium::Owned(name##Given)

DEFINE_C_API_PTR_METHODS(ZiriumSymbolTables, mlir::SymbolTableCollection)

namespace zirium {

// MLIR's parser ignores the default dialect of an op in the generic form, but
// its printer does not.
inline thread_local bool printsGenerically = false;

// Lends an op class to upstream's models and their default methods.
template <typename Self, template <typename> class... Traits>
struct StandIn : mlir::Op<Self, Traits...> {
  using mlir::Op<Self, Traits...>::Op;
  static bool classof(mlir::Operation *) { return true; }
};

// The op's model of the interface, to be filled in or overwritten.
template <typename Interface>
typename Interface::Concept &implement(ZiriumOpName rawName) {
  mlir::OperationName name = unwrap(rawName);
  if (!name.hasInterface<Interface>())
    name.attachInterface<Blank<Interface>>();
  return *name.getInterface<Interface>();
}

} // namespace zirium
