// Printing into Rust's buffers. The C API calls back for every token.
#include "shim.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"

using namespace mlir;
using namespace zirium;

namespace {

class SinkStream : public llvm::raw_ostream {
public:
  explicit SinkStream(ZiriumByteSink sink) : sink(sink) {}
  ~SinkStream() override { flush(); }

private:
  void write_impl(const char *data, size_t size) override {
    append(sink, {data, size});
    written += size;
  }
  uint64_t current_pos() const override { return written; }

  ZiriumByteSink sink;
  uint64_t written = 0;
};

OpPrintingFlags flagsOf(ZiriumPrintOptions options) {
  return OpPrintingFlags()
      .printGenericOpForm(options.generic)
      .enableDebugInfo(options.debug_info)
      .useLocalScope(options.local_scope)
      .skipRegions(options.skip_regions)
      .assumeVerified(options.assume_verified);
}

bool readResources(MlirOperation op, MlirStringRef text,
                   FallbackAsmResourceMap &resources) {
  Block unused;
  ParserConfig config(unwrap(op)->getContext(), false, &resources);
  return text.length == 0 ||
         succeeded(parseSourceString(unwrap(text).str(), &unused, config));
}

} // namespace

extern "C" {

MlirAsmState zirium_printer_create(MlirOperation scope,
                                   ZiriumPrintOptions options) {
  return wrap(new AsmState(unwrap(scope), flagsOf(options)));
}

void zirium_printer_turn_generic(MlirAsmState state) {
  // The state holds its own copy of the flags, which is not const.
  const_cast<OpPrintingFlags &>(unwrap(state)->getPrinterFlags())
      .printGenericOpForm();
}

bool zirium_op_print_with_resources(MlirOperation op,
                                    ZiriumPrintOptions options,
                                    MlirStringRef resources,
                                    ZiriumByteSink text) {
  FallbackAsmResourceMap external;
  if (!readResources(op, resources, external))
    return false;
  AsmState state(unwrap(op), flagsOf(options), nullptr, &external);
  zirium_op_print(op, wrap(&state), text);
  return true;
}

void zirium_op_print(MlirOperation op, MlirAsmState state,
                     ZiriumByteSink text) {
  SinkStream stream(text);
  unwrap(op)->print(stream, *unwrap(state));
}

void zirium_block_print(MlirBlock block, MlirAsmState state,
                        ZiriumByteSink text) {
  SinkStream stream(text);
  unwrap(block)->print(stream, *unwrap(state));
}

void zirium_value_print(MlirValue value, ZiriumPrintOptions options,
                        ZiriumByteSink text) {
  SinkStream stream(text);
  unwrap(value).print(stream, flagsOf(options));
}

uint32_t zirium_crc32(uint32_t soFar, MlirStringRef bytes) {
  return llvm::crc32(soFar, llvm::arrayRefFromStringRef(unwrap(bytes)));
}

bool zirium_op_write_bytecode(MlirOperation op, int64_t version,
                              MlirStringRef producer, MlirStringRef resources,
                              ZiriumByteSink out) {
  FallbackAsmResourceMap external;
  if (!readResources(op, resources, external))
    return false;
  SinkStream stream(out);
  BytecodeWriterConfig config(external, unwrap(producer).empty()
                                            ? "MLIR" LLVM_VERSION_STRING
                                            : unwrap(producer));
  if (version >= 0)
    config.setDesiredBytecodeVersion(version);
  return succeeded(writeBytecodeToFile(unwrap(op), stream, config));
}
}
