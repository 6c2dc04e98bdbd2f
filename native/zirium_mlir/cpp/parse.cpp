// Parsing without verification, from text that need not end in a NUL.
#include "shim.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace zirium;

extern "C" {

bool zirium_parse_into(MlirContext context, MlirStringRef source,
                       MlirStringRef name, MlirBlock block) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(unwrap(source), unwrap(name)),
      llvm::SMLoc());
  ParserConfig config(unwrap(context), /*verifyAfterParse=*/false);
  return succeeded(parseSourceFile(sources, unwrap(block), config));
}
}
