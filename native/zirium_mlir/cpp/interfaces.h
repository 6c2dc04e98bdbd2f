// What every file that forwards an op interface to Rust needs.
#pragma once

#include "shim.h"

// Names a callback so that a model's methods, which capture nothing, can call
// it. It serves all ops, so the first is kept for good, and later ones dropped.
#define METHOD(name, callback)                                                 \
  zirium::Owned name##Given = callback;                                        \
  static const auto &name = *new zirium::Owned(name##Given)

namespace zirium {

// The op's model of the interface, to be filled in or overwritten.
template <typename Interface>
typename Interface::Concept &implement(ZiriumOpName rawName) {
  mlir::OperationName name = unwrap(rawName);
  if (!name.hasInterface<Interface>())
    name.attachInterface<Blank<Interface>>();
  return *name.getInterface<Interface>();
}

} // namespace zirium
