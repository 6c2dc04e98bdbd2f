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

// Notes the ops that a PDL rewrite made, changed or took an operand from.
struct Recorder final : RewriterBase::ForwardingListener {
  using ForwardingListener::ForwardingListener;

  void notifyOperationInserted(Operation *op,
                               OpBuilder::InsertPoint previous) override {
    touched.insert(op);
    ForwardingListener::notifyOperationInserted(op, previous);
  }
  void notifyOperationModified(Operation *op) override {
    touched.insert(op);
    ForwardingListener::notifyOperationModified(op);
  }
  void notifyOperationErased(Operation *op) override {
    touched.insert(op->user_begin(), op->user_end());
    if (op->hasTrait<OpTrait::IsTerminator>())
      touched.insert(op->getParentOp());
    touched.erase(op);
    ForwardingListener::notifyOperationErased(op);
  }

  llvm::SmallPtrSet<Operation *, 8> touched;
};

struct Review final : PDLPatternConfigBase<Review> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Review)

  explicit Review(ZiriumReview review) : review(review) {}

  void notifyRewriteBegin(PatternRewriter &rewriter) override {
    around = rewriter.getInsertionBlock()->getParentOp();
    driver = rewriter.getListener();
    recorder = std::make_unique<Recorder>(driver);
    rewriter.setListener(recorder.get());
  }
  void notifyRewriteEnd(PatternRewriter &rewriter) override {
    rewriter.setListener(driver);
    review(wrap(around), base(rewriter),
           lend<ZiriumOps>(llvm::to_vector<8>(recorder->touched)));
  }

  Owned<ZiriumReview> review;
  Operation *around = nullptr;
  OpBuilder::Listener *driver = nullptr;
  std::unique_ptr<Recorder> recorder;
};

void addPDL(RewritePatternSet *set, PDLPatternModule module, StringRef name,
            ZiriumPermit permit) {
  module.registerConstraintFunction(
      name,
      PDLConstraintFunction([permit = Owned(permit)](
                                PatternRewriter &rewriter, PDLResultList &,
                                ArrayRef<PDLValue> arguments) {
        SmallVector<ZiriumMention> mentions;
        for (PDLValue argument : arguments) {
          if (!argument)
            continue;
          if (argument.isa<Operation *>())
            mentions.push_back({wrap(argument.cast<Operation *>()), true});
          else if (argument.isa<Value>())
            mentions.push_back(
                {wrap(argument.cast<Value>().getDefiningOp()), false});
          else
            for (Value value : argument.cast<ValueRange>())
              mentions.push_back({wrap(value.getDefiningOp()), false});
        }
        return success(permit(base(rewriter), lend<ZiriumMentions>(mentions)));
      }));
  set->add(std::move(module));
}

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

void zirium_patterns_add_pdl(MlirRewritePatternSet set, MlirOperation module,
                             MlirStringRef name, ZiriumPermit permit,
                             ZiriumFits fits) {
  PDLPatternModule patterns{
      OwningOpRef<ModuleOp>(cast<ModuleOp>(unwrap(module)))};
  patterns.registerRewriteFunction(
      unwrap(name), PDLRewriteFunction([fits = Owned(fits)](
                                           PatternRewriter &, PDLResultList &,
                                           ArrayRef<PDLValue> arguments) {
        size_t values = 0;
        for (PDLValue argument : arguments.drop_front())
          values += !argument ? 0
                    : argument.isa<Operation *>()
                        ? argument.cast<Operation *>()->getNumResults()
                    : argument.isa<Value>()
                        ? 1
                        : argument.cast<ValueRange>().size();
        return success(fits(wrap(arguments[0].cast<Operation *>()), values));
      }));
  addPDL(unwrap(set), std::move(patterns), unwrap(name), permit);
}

void zirium_patterns_add_reviewed_pdl(MlirRewritePatternSet set,
                                      MlirOperation module, MlirStringRef name,
                                      ZiriumPermit permit,
                                      ZiriumReview review) {
  OwningOpRef<ModuleOp> owned(cast<ModuleOp>(unwrap(module)));
  addPDL(unwrap(set), PDLPatternModule(std::move(owned), Review(review)),
         unwrap(name), permit);
}
}
