// A dialect plugin and a pass plugin in one library. docs/plugins.md builds it.
#include "mlir/IR/OpDefinition.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"

using namespace mlir;

namespace {

// Marks an integer to be measured, and hands it on.
struct ProbeOp : Op<ProbeOp, OpTrait::OneOperand, OpTrait::OneResult,
                    OpTrait::SameOperandsAndResultType> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ProbeOp)
  using Op::Op;

  static StringRef getOperationName() { return "gauge.probe"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }

  LogicalResult verify() {
    if (!getOperand().getType().isInteger())
      return emitOpError("measures only integers");
    return success();
  }
};

struct GaugeDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(GaugeDialect)

  static StringRef getDialectNamespace() { return "gauge"; }

  explicit GaugeDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<GaugeDialect>()) {
    addOperations<ProbeOp>();
  }
};

struct StripPass : PassWrapper<StripPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StripPass)

  StringRef getArgument() const override { return "gauge-strip"; }

  void runOnOperation() override {
    getOperation()->walk([](ProbeOp probe) {
      probe->replaceAllUsesWith(probe->getOperands());
      probe->erase();
    });
  }
};

} // namespace

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Gauge", "1.0",
          [](DialectRegistry *registry) { registry->insert<GaugeDialect>(); }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "GaugePasses", "1.0",
          [] { PassRegistration<StripPass>(); }};
}
