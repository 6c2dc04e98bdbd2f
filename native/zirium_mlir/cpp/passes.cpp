// Pass managers. The C API aborts on a pass of the wrong anchor, and writes
// its reports to standard error.
#include "shim.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Support/Timing.h"

using namespace mlir;
using namespace zirium;

namespace {

struct CallbackPass : Pass {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CallbackPass)

  CallbackPass(StringRef name, std::optional<StringRef> anchor,
               const Closure<Operation *, bool> &run)
      : Pass(TypeID::get<CallbackPass>(), anchor), name(name), run(run) {}

  StringRef getName() const override { return name; }
  StringRef getArgument() const override { return name; }

  bool canScheduleOn(RegisteredOperationName op) const override {
    return !getOpName() || *getOpName() == op.getStringRef();
  }

  std::unique_ptr<Pass> clonePass() const override {
    return std::make_unique<CallbackPass>(*this);
  }

  void runOnOperation() override {
    if (!run(getOperation()))
      signalPassFailure();
  }

  StringRef name;
  const Closure<Operation *, bool> &run;
};

struct RunOptions {
  bool verify;
  bool timing;
  bool print;
  bool printModuleScope;
  bool printOnlyOnChange;
  bool printOnlyOnFailure;
  bool printGeneric;
  bool printDebugInfo;
};

struct DumpQuestion {
  StringRef pass;
  bool after;
};

} // namespace

extern "C" {

OpPassManager *zirium_passes_create(MLIRContext *context, StringRef anchor) {
  return new PassManager(context, anchor);
}

void zirium_passes_destroy(OpPassManager *root) {
  delete static_cast<PassManager *>(root);
}

OpPassManager *zirium_passes_nest(OpPassManager *manager, StringRef anchor) {
  return anchor == "any" ? &manager->nestAny() : &manager->nest(anchor);
}

bool zirium_passes_parse(OpPassManager *manager, StringRef text,
                         Sink<char> error) {
  std::string message;
  llvm::raw_string_ostream stream(message);
  bool parsed = succeeded(parsePassPipeline(text, *manager, stream));
  write(error, message);
  return parsed;
}

// Writes nothing unless the flag is that of one pass, for one kind of op.
void zirium_pass_anchor(StringRef flag, Sink<char> anchor) {
  OpPassManager manager;
  if (succeeded(parsePassPipeline(flag, manager, llvm::nulls())) &&
      manager.size() == 1)
    write(anchor, manager.begin()->getOpName().value_or(""));
}

void zirium_passes_add_callback(OpPassManager *manager, StringRef name,
                                StringRef anchor,
                                const Closure<Operation *, bool> &run) {
  auto restriction = anchor == "any" ? std::nullopt : std::optional(anchor);
  manager->addPass(std::make_unique<CallbackPass>(name, restriction, run));
}

// Leaves instrumentation that refers to this frame: run a manager only once.
bool zirium_passes_run(ArrayRef<OpPassManager *> roots, Operation *op,
                       const RunOptions &options,
                       const Closure<DumpQuestion, bool> &shouldDump,
                       Sink<char> dumps, Sink<char> timing) {
  std::string dumpText, timingText;
  llvm::raw_string_ostream dumpStream(dumpText), timingStream(timingText);
  auto ask = [&](bool after) {
    return [&shouldDump, after](Pass *pass, Operation *) {
      return shouldDump({pass->getArgument(), after});
    };
  };

  bool passed;
  {
    DefaultTimingManager timer;
    timer.setEnabled(options.timing);
    timer.setOutput(createOutputStrategy(
        DefaultTimingManager::OutputFormat::Text, timingStream));
    TimingScope scope = timer.getRootScope();
    passed = llvm::all_of(roots, [&](OpPassManager *root) {
      auto &manager = *static_cast<PassManager *>(root);
      manager.enableVerifier(options.verify);
      if (options.print)
        manager.enableIRPrinting(
            ask(false), ask(true), options.printModuleScope,
            options.printOnlyOnChange, options.printOnlyOnFailure, dumpStream,
            OpPrintingFlags()
                .printGenericOpForm(options.printGeneric)
                .enableDebugInfo(options.printDebugInfo));
      manager.enableTiming(scope);
      return succeeded(manager.run(op));
    });
  }
  write(dumps, dumpText);
  write(timing, timingText);
  return passed;
}
}
