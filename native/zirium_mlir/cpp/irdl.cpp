// The parts of upstream's IRDL support that the C API lacks.
#include "shim.h"

#include "mlir/Target/IRDLToCpp/IRDLToCpp.h"

using namespace mlir;
using namespace zirium;

extern "C" {

bool zirium_irdl_to_cpp(ZiriumOps dialects, ZiriumByteSink code) {
  auto ops = llvm::map_to_vector(unwrap(dialects), [](Operation *op) {
    return cast<irdl::DialectOp>(op);
  });
  std::string text;
  llvm::raw_string_ostream stream(text);
  bool translated = succeeded(translateIRDLDialectToCpp(ops, stream));
  write(code, text);
  return translated;
}
}
