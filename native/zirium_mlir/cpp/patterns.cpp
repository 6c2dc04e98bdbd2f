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

struct Rewritten {
  Operation *around;
  RewriterBase *rewriter;
  ArrayRef<Operation *> touched;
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

  explicit Review(Closure<Rewritten> review) : review(review) {}

  void notifyRewriteBegin(PatternRewriter &rewriter) override {
    around = rewriter.getInsertionBlock()->getParentOp();
    driver = rewriter.getListener();
    recorder = std::make_unique<Recorder>(driver);
    rewriter.setListener(recorder.get());
  }
  void notifyRewriteEnd(PatternRewriter &rewriter) override {
    rewriter.setListener(driver);
    review({around, &rewriter, llvm::to_vector<8>(recorder->touched)});
  }

  Owned<Rewritten> review;
  Operation *around = nullptr;
  OpBuilder::Listener *driver = nullptr;
  std::unique_ptr<Recorder> recorder;
};

// An op that a constraint was given, or that defines a value which it was
// given.
struct Mention {
  Operation *op;
  bool itself;
};

struct Mentions {
  RewriterBase *rewriter;
  ArrayRef<Mention> all;
};

struct Replacement {
  Operation *op;
  size_t values;
};

using Permit = Closure<Mentions, bool>;

void addPDL(RewritePatternSet *set, PDLPatternModule module, StringRef name,
            Permit permit) {
  module.registerConstraintFunction(
      name,
      PDLConstraintFunction([permit = Owned<Mentions, bool>(permit)](
                                PatternRewriter &rewriter, PDLResultList &,
                                ArrayRef<PDLValue> arguments) {
        SmallVector<Mention> mentions;
        for (PDLValue argument : arguments) {
          if (!argument)
            continue;
          if (argument.isa<Operation *>())
            mentions.push_back({argument.cast<Operation *>(), true});
          else if (argument.isa<Value>())
            mentions.push_back({argument.cast<Value>().getDefiningOp(), false});
          else
            for (Value value : argument.cast<ValueRange>())
              mentions.push_back({value.getDefiningOp(), false});
        }
        return success(permit({&rewriter, mentions}));
      }));
  set->add(std::move(module));
}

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

// These take the module, and register `permit` as the constraint `name`.
// `fits` is the rewrite of that name, which is given an op and its
// replacements.
void zirium_patterns_add_pdl(RewritePatternSet *set, Operation *module,
                             StringRef name, Permit permit,
                             Closure<Replacement, bool> fits) {
  PDLPatternModule patterns{OwningOpRef<ModuleOp>(cast<ModuleOp>(module))};
  patterns.registerRewriteFunction(
      name, PDLRewriteFunction([fits = Owned<Replacement, bool>(fits)](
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
        return success(fits({arguments[0].cast<Operation *>(), values}));
      }));
  addPDL(set, std::move(patterns), name, permit);
}

void zirium_patterns_add_reviewed_pdl(RewritePatternSet *set, Operation *module,
                                      StringRef name, Permit permit,
                                      Closure<Rewritten> review) {
  OwningOpRef<ModuleOp> owned(cast<ModuleOp>(module));
  addPDL(set, PDLPatternModule(std::move(owned), Review(review)), name, permit);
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
