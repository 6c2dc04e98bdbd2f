// MLIR's dominance analyses.
#include "shim.h"

using namespace mlir;
using namespace zirium;

namespace {

struct Analyses {
  DominanceInfo forward;
  PostDominanceInfo backward;
};

} // namespace

DEFINE_C_API_PTR_METHODS(ZiriumDominance, Analyses)

template <typename T>
static bool dominates(ZiriumDominance known, T first, T second, bool post) {
  return post ? unwrap(known)->backward.postDominates(first, second)
              : unwrap(known)->forward.dominates(first, second);
}

extern "C" {

ZiriumDominance zirium_dominance_create() { return wrap(new Analyses); }

void zirium_dominance_destroy(ZiriumDominance known) { delete unwrap(known); }

bool zirium_op_dominates(ZiriumDominance known, MlirOperation first,
                         MlirOperation second, bool post) {
  return dominates(known, unwrap(first), unwrap(second), post);
}

bool zirium_block_dominates(ZiriumDominance known, MlirBlock first,
                            MlirBlock second, bool post) {
  return dominates(known, unwrap(first), unwrap(second), post);
}

bool zirium_value_dominates(ZiriumDominance known, MlirValue value,
                            MlirOperation op) {
  return unwrap(known)->forward.properlyDominates(unwrap(value), unwrap(op));
}

bool zirium_block_is_reachable(ZiriumDominance known, MlirBlock block) {
  return unwrap(known)->forward.isReachableFromEntry(unwrap(block));
}

MlirBlock zirium_common_dominator(ZiriumDominance known, MlirBlock first,
                                  MlirBlock second) {
  return wrap(unwrap(known)->forward.findNearestCommonDominator(
      unwrap(first), unwrap(second)));
}
}
