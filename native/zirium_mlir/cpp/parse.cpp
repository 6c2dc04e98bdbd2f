// Parsing without verification, from text that need not end in a NUL.
#include "shim.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace zirium;

extern "C" {

bool zirium_parse_into(MlirContext context, MlirStringRef source,
                       size_t alignment, MlirStringRef name, MlirBlock block,
                       ZiriumByteSink resources) {
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      source.length, unwrap(name), llvm::Align(alignment));
  if (!copy)
    return false;
  llvm::copy(unwrap(source), copy->getBufferStart());
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(copy), llvm::SMLoc());
  FallbackAsmResourceMap external;
  ParserConfig config(unwrap(context), /*verifyAfterParse=*/false, &external);
  if (failed(parseSourceFile(sources, unwrap(block), config)))
    return false;
  if (!external.getPrinters().empty()) {
    OwningOpRef empty(ModuleOp::create(UnknownLoc::get(unwrap(context))));
    AsmState state(*empty, OpPrintingFlags(), nullptr, &external);
    std::string text;
    llvm::raw_string_ostream stream(text);
    empty->getOperation()->print(stream, state);
    write(resources, text);
  }
  return true;
}
}
