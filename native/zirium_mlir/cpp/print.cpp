// Printing and diagnostics, into Rust's buffers.
#include "shim.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Operation.h"
#include "llvm/Support/CRC.h"

using namespace mlir;
using namespace zirium;

namespace {

class SinkStream : public llvm::raw_ostream {
public:
  explicit SinkStream(Sink<char> sink) : sink(sink) {}
  ~SinkStream() override { flush(); }

private:
  void write_impl(const char *data, size_t size) override {
    sink.append({data, size});
    written += size;
  }
  uint64_t current_pos() const override { return written; }

  Sink<char> sink;
  uint64_t written = 0;
};

struct PrintOptions {
  bool generic, debugInfo, localScope, skipRegions, assumeVerified;

  OpPrintingFlags flags() const {
    OpPrintingFlags flags;
    flags.printGenericOpForm(generic);
    flags.enableDebugInfo(debugInfo);
    flags.useLocalScope(localScope);
    flags.skipRegions(skipRegions);
    flags.assumeVerified(assumeVerified);
    return flags;
  }
};

struct Report {
  Location location;
  StringRef message;
  DiagnosticSeverity severity;
  bool isNote;
};

} // namespace

extern "C" {

void zirium_op_print(Operation *op, const PrintOptions &options,
                     Sink<char> text) {
  SinkStream stream(text);
  op->print(stream, options.flags());
}

void zirium_block_print(Block *block, Operation *top,
                        const PrintOptions &options, Sink<char> text) {
  SinkStream stream(text);
  AsmState state(top, options.flags());
  block->print(stream, state);
}

void zirium_value_print(Value value, const PrintOptions &options,
                        Sink<char> text) {
  SinkStream stream(text);
  value.print(stream, options.flags());
}

void zirium_type_print(Type type, Sink<char> text) { SinkStream(text) << type; }

void zirium_attribute_print(Attribute attribute, Sink<char> text) {
  SinkStream(text) << attribute;
}

uint32_t zirium_crc32(uint32_t soFar, StringRef bytes) {
  return llvm::crc32(soFar, {bytes.bytes_begin(), bytes.size()});
}

// A negative version asks for the newest, and no producer for MLIR's own.
bool zirium_op_write_bytecode(Operation *op, int64_t version,
                              StringRef producer, Sink<char> out) {
  SinkStream stream(out);
  BytecodeWriterConfig config(producer.empty() ? "MLIR" LLVM_VERSION_STRING
                                               : producer);
  if (version >= 0)
    config.setDesiredBytecodeVersion(version);
  return succeeded(writeBytecodeToFile(op, stream, config));
}

uint64_t zirium_diagnostics_attach(MLIRContext *context,
                                   const Closure<Report> &report) {
  return context->getDiagEngine().registerHandler([&](Diagnostic &found) {
    report({found.getLocation(), found.str(), found.getSeverity(), false});
    for (Diagnostic &note : found.getNotes())
      report({note.getLocation(), note.str(), note.getSeverity(), true});
  });
}
}
