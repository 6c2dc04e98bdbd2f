// The parts of upstream's IRDL support that the C API lacks.
#include "shim.h"

#include "mlir/Target/IRDLToCpp/IRDLToCpp.h"

using namespace mlir;
using namespace zirium;

extern "C" {

void zirium_irdl_load_dialect(MLIRContext *context) {
  context->loadDialect<irdl::IRDLDialect>();
}

bool zirium_irdl_to_cpp(ArrayRef<irdl::DialectOp> dialects, Sink<char> code) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  bool translated = succeeded(translateIRDLDialectToCpp(dialects, stream));
  write(code, text);
  return translated;
}
}
