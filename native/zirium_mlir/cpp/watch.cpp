// Actions, fatal errors, and what lies directly inside a type or an attribute.
#include "shim.h"

#include "mlir/IR/Action.h"
#include "mlir/IR/Attributes.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/IR/Types.h"
#include "mlir/Pass/Pass.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/ErrorHandling.h"

#include <csetjmp>

using namespace mlir;
using namespace zirium;

namespace {

using Step = function_ref<void()>;

struct Action {
  StringRef tag;
  // Empty unless the action is a pass.
  StringRef pass;
  Operation *op;
  Step *step;
};

template <typename T>
void listParts(T whole, Sink<Attribute> attributes, Sink<Type> types) {
  whole.walkImmediateSubElements([&](Attribute it) { attributes.push(it); },
                                 [&](Type it) { types.push(it); });
}

} // namespace

extern "C" {

void zirium_handle_actions(MLIRContext *context, Closure<Action> handler) {
  context->registerActionHandler([handler = Owned<Action>(handler)](
                                     Step step, const tracing::Action &action) {
    auto *run = dyn_cast<PassExecutionAction>(&action);
    ArrayRef<IRUnit> units = action.getContextIRUnits();
    handler({action.getTag(), run ? run->getPass().getArgument() : "",
             units.empty() ? nullptr : dyn_cast<Operation *>(units[0]), &step});
  });
}

void zirium_step_run(Step *step) { (*step)(); }

// Keeps the closure for good. If it returns, LLVM ends the process.
void zirium_on_fatal_error(Closure<StringRef> report) {
  llvm::install_fatal_error_handler(
      [](void *report, const char *reason, bool) {
        (*static_cast<Closure<StringRef> *>(report))(reason);
      },
      new Closure<StringRef>(report));
}

// Rust cannot call a function that returns twice.
bool zirium_attempt(sigjmp_buf **place, void (*work)(void *), void *data) {
  sigjmp_buf here;
  if (sigsetjmp(here, /*savemask=*/0))
    return false;
  *place = &here;
  work(data);
  return true;
}

void zirium_land(sigjmp_buf *place) { siglongjmp(*place, 1); }

void zirium_demangle(StringRef symbol, Sink<char> name) {
  write(name, llvm::demangle(symbol));
}

void zirium_type_parts(Type type, Sink<Attribute> attributes,
                       Sink<Type> types) {
  listParts(type, attributes, types);
}

void zirium_attribute_parts(Attribute attribute, Sink<Attribute> attributes,
                            Sink<Type> types) {
  listParts(attribute, attributes, types);
}
}
