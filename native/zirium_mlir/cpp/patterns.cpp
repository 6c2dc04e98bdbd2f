// Rewrite patterns that call Rust, and the greedy driver.
#include "shim.h"

#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace zirium;

namespace {

struct Match {
  Operation *op;
  RewriterBase *rewriter;
};

struct RustPattern final : RewritePattern {
  template <typename Root>
  RustPattern(Root root, unsigned benefit, MLIRContext *context,
              Closure<Match, bool> rewrite)
      : RewritePattern(root, benefit, context), rewrite(rewrite) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return success(rewrite({op, &rewriter}));
  }

  using RewritePattern::MatchAnyOpTypeTag;
  using RewritePattern::setHasBoundedRewriteRecursion;

  Owned<Match, bool> rewrite;
};

struct GreedyOptions {
  int64_t maxIterations, maxRewrites;
  bool topDown, fold, cseConstants;
};

} // namespace

extern "C" {

// An empty root matches any op, also while the pattern is at work on another.
void zirium_patterns_add(RewritePatternSet *set, StringRef root,
                         unsigned benefit, StringAttr name,
                         Closure<Match, bool> rewrite) {
  MLIRContext *context = set->getContext();
  auto pattern =
      root.empty()
          ? std::make_unique<RustPattern>(RustPattern::MatchAnyOpTypeTag(),
                                          benefit, context, rewrite)
          : std::make_unique<RustPattern>(root, benefit, context, rewrite);
  pattern->setHasBoundedRewriteRecursion(root.empty());
  pattern->setDebugName(name.getValue());
  set->add(std::move(pattern));
}

// Takes the module.
void zirium_patterns_add_pdl(RewritePatternSet *set, Operation *module) {
  set->add(PDLPatternModule(OwningOpRef<ModuleOp>(cast<ModuleOp>(module))));
}

bool zirium_patterns_apply_greedily(RewritePatternSet *set, Operation *root,
                                    const GreedyOptions &options) {
  GreedyRewriteConfig config;
  config.setMaxIterations(options.maxIterations)
      .setMaxNumRewrites(options.maxRewrites)
      .setUseTopDownTraversal(options.topDown)
      .enableFolding(options.fold)
      .enableConstantCSE(options.cseConstants);
  return succeeded(applyPatternsGreedily(root, std::move(*set), config));
}
}
