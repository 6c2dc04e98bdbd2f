// Actions, and what lies directly inside a type or an attribute.
#include "shim.h"

#include "mlir/IR/Action.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;
using namespace zirium;

namespace {

using Step = function_ref<void()>;

template <typename T>
void listParts(T whole, ZiriumAttributeSink attributes, ZiriumTypeSink types) {
  whole.walkImmediateSubElements([&](Attribute it) { append(attributes, it); },
                                 [&](Type it) { append(types, it); });
}

} // namespace

extern "C" {

bool zirium_handle_actions(MlirContext context, ZiriumOnAction handler) {
  auto forward = [handler](Step step, const tracing::Action &action) {
    auto *run = dyn_cast<PassExecutionAction>(&action);
    ArrayRef<IRUnit> units = action.getContextIRUnits();
    handler(wrap(action.getTag()),
            wrap(run ? run->getPass().getArgument() : StringRef()),
            wrap(units.empty() ? nullptr : dyn_cast<Operation *>(units[0])),
            ZiriumStep{&step});
  };
  bool hadOne = unwrap(context)->hasActionHandler();
  unwrap(context)->registerActionHandler(
      handler ? MLIRContext::HandlerTy(forward) : nullptr);
  return hadOne;
}

void zirium_step_run(ZiriumStep step) { (*static_cast<Step *>(step.ptr))(); }

void zirium_type_parts(MlirType type, ZiriumAttributeSink attributes,
                       ZiriumTypeSink types) {
  listParts(unwrap(type), attributes, types);
}

void zirium_attribute_parts(MlirAttribute attribute,
                            ZiriumAttributeSink attributes,
                            ZiriumTypeSink types) {
  listParts(unwrap(attribute), attributes, types);
}
}
