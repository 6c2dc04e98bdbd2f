// Parsing without verification, from text that need not end in a NUL.
#include "shim.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace zirium;

extern "C" {

bool zirium_parse_into(MlirContext context, MlirStringRef source,
                       size_t alignment, MlirStringRef name, MlirBlock block) {
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      source.length, unwrap(name), llvm::Align(alignment));
  if (!copy)
    return false;
  llvm::copy(unwrap(source), copy->getBufferStart());
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(copy), llvm::SMLoc());
  ParserConfig config(unwrap(context), /*verifyAfterParse=*/false);
  return succeeded(parseSourceFile(sources, unwrap(block), config));
}
}
