// The greedy driver with a listener, which the C API cannot give it.
#include "shim.h"

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace zirium;

namespace {

struct Erasures final : RewriterBase::Listener {
  explicit Erasures(ZiriumErased erased) : erased(erased) {}

  void notifyOperationErased(Operation *op) override {
    erased(wrap(op), MlirBlock{});
  }
  void notifyBlockErased(Block *block) override {
    erased(MlirOperation{}, wrap(block));
  }

  Owned<ZiriumErased> erased;
};

} // namespace

extern "C" bool zirium_rewrite_greedily(MlirOperation root,
                                        MlirFrozenRewritePatternSet patterns,
                                        MlirGreedyRewriteDriverConfig config,
                                        ZiriumErased erased) {
  Erasures listener(erased);
  GreedyRewriteConfig own = *static_cast<GreedyRewriteConfig *>(config.ptr);
  own.setListener(&listener);
  return succeeded(applyPatternsGreedily(unwrap(root), *unwrap(patterns), own));
}
