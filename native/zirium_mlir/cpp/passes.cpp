// Pass managers. The C API aborts on a pass of the wrong anchor, and writes
// its reports to standard error.
#include "shim.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Support/Timing.h"

using namespace mlir;
using namespace zirium;

namespace {

struct CallbackPass : Pass {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CallbackPass)

  CallbackPass(StringRef name, std::optional<StringRef> anchor,
               ZiriumOpTest run)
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
    if (!run(wrap(getOperation())))
      signalPassFailure();
  }

  StringRef name;
  Owned<ZiriumOpTest> run;
};

} // namespace

extern "C" {

MlirOpPassManager zirium_passes_nest(MlirOpPassManager manager,
                                     MlirStringRef anchor) {
  return wrap(unwrap(anchor) == "any" ? &unwrap(manager)->nestAny()
                                      : &unwrap(manager)->nest(unwrap(anchor)));
}

bool zirium_passes_parse(MlirOpPassManager manager, MlirStringRef text,
                         ZiriumByteSink error) {
  std::string message;
  llvm::raw_string_ostream stream(message);
  bool parsed =
      succeeded(parsePassPipeline(unwrap(text), *unwrap(manager), stream));
  write(error, message);
  return parsed;
}

void zirium_pass_anchor(MlirStringRef flag, ZiriumByteSink anchor) {
  OpPassManager manager;
  if (succeeded(parsePassPipeline(unwrap(flag), manager, llvm::nulls())) &&
      manager.size() == 1)
    write(anchor, manager.begin()->getOpName().value_or(""));
}

void zirium_passes_add_callback(MlirOpPassManager manager, MlirStringRef name,
                                MlirStringRef anchor, ZiriumOpTest run) {
  auto restriction =
      unwrap(anchor) == "any" ? std::nullopt : std::optional(unwrap(anchor));
  unwrap(manager)->addPass(
      std::make_unique<CallbackPass>(unwrap(name), restriction, run));
}

bool zirium_passes_run(ZiriumPassManagers roots, MlirOperation op,
                       ZiriumRunOptions options, ZiriumShouldDump question,
                       ZiriumByteSink dumps, ZiriumByteSink timing) {
  Owned shouldDump(question);
  std::string dumpText, timingText;
  llvm::raw_string_ostream dumpStream(dumpText), timingStream(timingText);
  auto ask = [&](bool after) {
    return [&shouldDump, after](Pass *pass, Operation *) {
      return shouldDump(wrap(pass->getArgument()), after);
    };
  };

  bool passed;
  {
    DefaultTimingManager timer;
    timer.setEnabled(options.timing);
    timer.setOutput(createOutputStrategy(
        DefaultTimingManager::OutputFormat::Text, timingStream));
    TimingScope scope = timer.getRootScope();
    passed = llvm::all_of(unwrap(roots), [&](PassManager *root) {
      PassManager &manager = *root;
      manager.enableVerifier(options.verify);
      if (options.print)
        manager.enableIRPrinting(
            ask(false), ask(true), options.print_module_scope,
            options.print_only_on_change, options.print_only_on_failure,
            dumpStream,
            OpPrintingFlags()
                .printGenericOpForm(options.print_generic)
                .enableDebugInfo(options.print_debug_info));
      manager.enableTiming(scope);
      return succeeded(manager.run(unwrap(op)));
    });
  }
  write(dumps, dumpText);
  write(timing, timingText);
  return passed;
}
}
