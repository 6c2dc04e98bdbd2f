// Transform sequences. The C API does not say how one failed.
#include "shim.h"

using namespace mlir;
using namespace mlir::transform;

// Only applyTransforms can make a state, and it reports both kinds of failure
// alike. So the sequence runs while the state for an idle one is initialized.
extern "C" ZiriumOutcome zirium_sequence_apply(MlirOperation payload,
                                               MlirOperation sequence,
                                               MlirOperation idle,
                                               bool expensiveChecks,
                                               bool singleTopLevel) {
  TransformOptions options;
  options.enableExpensiveChecks(expensiveChecks)
      .enableEnforceSingleToplevelTransformOp(singleTopLevel);
  ZiriumOutcome outcome = ZiriumOutcomeDefinite;
  auto run = [&](TransformState &state) {
    auto result =
        state.applyTransform(cast<TransformOpInterface>(unwrap(sequence)));
    outcome = result.succeeded()           ? ZiriumOutcomeSuccess
              : result.isDefiniteFailure() ? ZiriumOutcomeDefinite
                                           : ZiriumOutcomeSilenceable;
    (void)result.checkAndReport();
  };
  (void)applyTransforms(unwrap(payload),
                        cast<TransformOpInterface>(unwrap(idle)), {}, options,
                        false, run);
  return outcome;
}
