// Rewrite patterns that call Rust.
#include "shim.h"

using namespace mlir;
using namespace zirium;

namespace {

MlirRewriterBase base(RewriterBase &rewriter) { return wrap(&rewriter); }

struct RustPattern final : RewritePattern {
  template <typename Root>
  RustPattern(Root root, unsigned benefit, MLIRContext *context,
              ZiriumRewrite rewrite)
      : RewritePattern(root, benefit, context), rewrite(rewrite) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return success(rewrite(wrap(op), base(rewriter)));
  }

  using RewritePattern::MatchAnyOpTypeTag;
  using RewritePattern::setHasBoundedRewriteRecursion;

  Owned<ZiriumRewrite> rewrite;
};

} // namespace

extern "C" {

void zirium_patterns_add(MlirRewritePatternSet set, MlirStringRef rawRoot,
                         unsigned benefit, MlirIdentifier name,
                         ZiriumRewrite rewrite) {
  StringRef root = unwrap(rawRoot);
  MLIRContext *context = unwrap(set)->getContext();
  auto pattern =
      root.empty()
          ? std::make_unique<RustPattern>(RustPattern::MatchAnyOpTypeTag(),
                                          benefit, context, rewrite)
          : std::make_unique<RustPattern>(root, benefit, context, rewrite);
  pattern->setHasBoundedRewriteRecursion(root.empty());
  pattern->setDebugName(unwrap(name).getValue());
  unwrap(set)->add(std::move(pattern));
}
}
