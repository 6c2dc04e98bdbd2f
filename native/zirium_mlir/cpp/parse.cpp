// Parsing without verification, from text that need not end in a NUL.
#include "shim.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace zirium;

extern "C" {

bool zirium_parse_into(MLIRContext *context, StringRef source, StringRef name,
                       Block *block) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(source, name),
                             llvm::SMLoc());
  ParserConfig config(context, /*verifyAfterParse=*/false);
  return succeeded(parseSourceFile(sources, block, config));
}

Type zirium_parse_type(MLIRContext *context, StringRef source) {
  return parseType(source, context);
}

Attribute zirium_parse_attribute(MLIRContext *context, StringRef source) {
  return parseAttribute(source, context);
}
}
