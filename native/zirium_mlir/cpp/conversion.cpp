// The dialect conversion driver, with every decision left to Rust.
#include "shim.h"

#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace zirium;

namespace {

enum class Verdict : uint8_t { NoOpinion, Yes, No };

struct TypeRequest {
  Type type;
  Sink<Type> converted;
};

struct MaterializationRequest {
  RewriterBase *rewriter;
  ArrayRef<Type> types;
  ArrayRef<Value> inputs;
  Location location;
  Type original;
  Sink<Value> outputs;
};

struct ConversionMatch {
  Operation *op;
  RewriterBase *rewriter;
  ArrayRef<Value> operands;
  // How many of `operands` stand for each original one.
  ArrayRef<size_t> counts;
};

struct Attempt {
  const Pattern *pattern;
  StringRef name;
  // Null when the attempt ends.
  Operation *op;
  bool succeeded;
};

struct Driver {
  bool full, rollback, buildMaterializations;
  DialectConversionFoldingMode folding;
  ArrayRef<OperationName> recursiveOps;
  const Closure<Operation *, Verdict> &isLegal;
  const Closure<Operation *, bool> &isRecursivelyLegal;
  const Closure<Attempt> &observe;
};

struct Observer final : RewriterBase::Listener {
  explicit Observer(const Closure<Attempt> &observe) : observe(observe) {}

  void notifyPatternBegin(const Pattern &pattern, Operation *op) override {
    observe({&pattern, pattern.getDebugName(), op, false});
  }
  void notifyPatternEnd(const Pattern &pattern, LogicalResult status) override {
    observe({&pattern, pattern.getDebugName(), nullptr, succeeded(status)});
  }

  const Closure<Attempt> &observe;
};

struct RustConversionPattern final : ConversionPattern {
  RustConversionPattern(const TypeConverter *converter, StringRef root,
                        unsigned benefit, MLIRContext *context,
                        Closure<ConversionMatch, bool> rewrite)
      : ConversionPattern(root, benefit, context), rewrite(rewrite) {
    typeConverter = converter;
  }

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    SmallVector<Value> values;
    SmallVector<size_t> counts;
    for (ValueRange range : operands) {
      llvm::append_range(values, range);
      counts.push_back(range.size());
    }
    return success(rewrite({op, &rewriter, values, counts}));
  }

  Owned<ConversionMatch, bool> rewrite;
};

using Materialize = Owned<MaterializationRequest>;

SmallVector<Value> materialize(const Materialize &ask, OpBuilder &builder,
                               TypeRange types, ValueRange inputs,
                               Location location, Type original) {
  IRRewriter rewriter(builder);
  SmallVector<Value> outputs;
  ask({&rewriter, llvm::to_vector(types), llvm::to_vector(inputs), location,
       original, Sink<Value>::into(outputs)});
  return outputs;
}

ConversionPatternRewriter &converting(RewriterBase *rewriter) {
  return *static_cast<ConversionPatternRewriter *>(rewriter);
}

} // namespace

extern "C" {

TypeConverter *zirium_converter_create(Closure<TypeRequest, bool> convert,
                                       Closure<MaterializationRequest> source,
                                       Closure<MaterializationRequest> target) {
  auto *converter = new TypeConverter;
  converter->addConversion(
      [ask = Owned(convert)](Type type, SmallVectorImpl<Type> &converted)
          -> std::optional<LogicalResult> {
        return success(ask({type, Sink<Type>::into(converted)}));
      });
  converter->addSourceMaterialization(
      [ask = Owned(source)](OpBuilder &builder, Type type, ValueRange inputs,
                            Location location) {
        auto outputs = materialize(ask, builder, ArrayRef<Type>(type), inputs,
                                   location, {});
        return outputs.empty() ? Value() : outputs.front();
      });
  converter->addTargetMaterialization(
      [ask = Owned(target)](OpBuilder &builder, TypeRange types,
                            ValueRange inputs, Location location,
                            Type original) {
        return materialize(ask, builder, types, inputs, location, original);
      });
  return converter;
}

void zirium_converter_destroy(TypeConverter *converter) { delete converter; }

bool zirium_converter_convert(TypeConverter *converter, Type type,
                              Sink<Type> converted) {
  SmallVector<Type> types;
  bool found = succeeded(converter->convertType(type, types));
  converted.append(types);
  return found;
}

void zirium_patterns_add_conversion(RewritePatternSet *set,
                                    TypeConverter *converter, StringRef root,
                                    unsigned benefit, StringAttr name,
                                    Closure<ConversionMatch, bool> rewrite) {
  auto pattern = std::make_unique<RustConversionPattern>(
      converter, root, benefit, set->getContext(), rewrite);
  pattern->setDebugName(name.getValue());
  set->add(std::move(pattern));
}

bool zirium_conversion_apply(RewritePatternSet *set, ArrayRef<Operation *> ops,
                             const Driver &driver) {
  auto isLegal = [&](Operation *op) -> std::optional<bool> {
    Verdict verdict = driver.isLegal(op);
    if (verdict == Verdict::NoOpinion)
      return std::nullopt;
    return verdict == Verdict::Yes;
  };
  ConversionTarget target(*set->getContext());
  target.markUnknownOpDynamicallyLegal(isLegal);
  for (OperationName name : driver.recursiveOps) {
    target.addDynamicallyLegalOp(name, isLegal);
    target.markOpRecursivelyLegal(
        name, [&](Operation *op) { return driver.isRecursivelyLegal(op); });
  }

  Observer observer(driver.observe);
  ConversionConfig config;
  config.listener = &observer;
  config.allowPatternRollback = driver.rollback;
  config.buildMaterializations = driver.buildMaterializations;
  config.foldingMode = driver.folding;
  FrozenRewritePatternSet frozen(std::move(*set));
  return succeeded(driver.full
                       ? applyFullConversion(ops, target, frozen, config)
                       : applyPartialConversion(ops, target, frozen, config));
}

bool zirium_conversion_legalize(RewriterBase *rewriter, Operation *op) {
  return succeeded(converting(rewriter).legalize(op));
}

void zirium_conversion_remap(RewriterBase *rewriter, Value value,
                             Sink<Value> current) {
  SmallVector<Value> values;
  (void)converting(rewriter).getRemappedValues(value, values);
  current.append(values);
}

void zirium_conversion_replace(RewriterBase *rewriter, Operation *op,
                               ArrayRef<ArrayRef<Value>> values) {
  converting(rewriter).replaceOpWithMultiple(op, values);
}

// Gives the block that replaces `block`, or null if a type does not convert.
Block *zirium_conversion_retype_block(RewriterBase *rewriter,
                                      TypeConverter *converter, Block *block) {
  auto signature = converter->convertBlockSignature(block);
  return signature ? converting(rewriter).applySignatureConversion(
                         block, *signature, converter)
                   : nullptr;
}
}
