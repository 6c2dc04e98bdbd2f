#pragma once

#include "shim.h"

namespace zirium {

std::unique_ptr<mlir::TypeConverter> createLlvmConverter(mlir::MLIRContext *);

} // namespace zirium
