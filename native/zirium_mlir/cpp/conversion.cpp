// The dialect conversion driver, with every decision left to Rust.
#include "llvm.h"

using namespace mlir;
using namespace zirium;

namespace {

struct Observer final : RewriterBase::Listener {
  explicit Observer(const ZiriumDriver &driver)
      : observe(driver.observe), erased(driver.erased) {}

  void notifyOperationErased(Operation *op) override {
    erased(wrap(op), MlirBlock{});
  }
  void notifyBlockErased(Block *block) override {
    erased(MlirOperation{}, wrap(block));
  }

  void notifyPatternBegin(const Pattern &pattern, Operation *op) override {
    observe(&pattern, wrap(pattern.getDebugName()), wrap(op), false);
  }
  void notifyPatternEnd(const Pattern &pattern, LogicalResult status) override {
    observe(&pattern, wrap(pattern.getDebugName()), MlirOperation{},
            succeeded(status));
  }

  Owned<ZiriumObserve> observe;
  Owned<ZiriumErased> erased;
};

struct RustConversionPattern final : ConversionPattern {
  RustConversionPattern(const TypeConverter *converter, StringRef root,
                        unsigned benefit, MLIRContext *context,
                        ZiriumConvertOp rewrite)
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
    return success(
        rewrite(wrap(op), wrap(static_cast<RewriterBase *>(&rewriter)),
                lend<ZiriumValues>(values), lend<ZiriumSizes>(counts)));
  }

  Owned<ZiriumConvertOp> rewrite;
};

using Materialize = Owned<ZiriumMaterialize>;

SmallVector<Value> materialize(const Materialize &ask, OpBuilder &builder,
                               TypeRange types, ValueRange inputs,
                               Location location, Type original) {
  IRRewriter rewriter(builder);
  SmallVector<Value> outputs;
  ask(wrap(&rewriter), lend<ZiriumTypes>(llvm::to_vector(types)),
      lend<ZiriumValues>(llvm::to_vector(inputs)), wrap(location),
      wrap(original), into<ZiriumValueSink>(outputs));
  return outputs;
}

ConversionPatternRewriter &converting(MlirRewriterBase rewriter) {
  return *static_cast<ConversionPatternRewriter *>(unwrap(rewriter));
}

DialectConversionFoldingMode foldingMode(ZiriumFolding folding) {
  switch (folding) {
  case ZiriumFoldingNever:
    return DialectConversionFoldingMode::Never;
  case ZiriumFoldingBeforePatterns:
    return DialectConversionFoldingMode::BeforePatterns;
  case ZiriumFoldingAfterPatterns:
    return DialectConversionFoldingMode::AfterPatterns;
  }
  llvm_unreachable("not a folding mode");
}

} // namespace

extern "C" {

ZiriumConverter zirium_converter_create(MlirContext llvm,
                                        ZiriumConvertType convert,
                                        ZiriumMaterialize source,
                                        ZiriumMaterialize target) {
  auto *converter = llvm.ptr ? createLlvmConverter(unwrap(llvm)).release()
                             : new TypeConverter;
  converter->addConversion(
      [ask = Owned(convert),
       llvm](Type type,
             SmallVectorImpl<Type> &converted) -> std::optional<LogicalResult> {
        if (ask(wrap(type), into<ZiriumTypeSink>(converted)))
          return success();
        return llvm.ptr ? std::nullopt : std::optional(failure());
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
  return wrap(converter);
}

void zirium_converter_see_values(ZiriumConverter converter,
                                 ZiriumConvertValue convert) {
  unwrap(converter)->addConversion(
      [ask = Owned(convert)](Value value, SmallVectorImpl<Type> &converted)
          -> std::optional<LogicalResult> {
        if (ask(wrap(value), into<ZiriumTypeSink>(converted)))
          return success();
        return std::nullopt;
      });
}

bool zirium_converter_convert_value(ZiriumConverter converter, MlirValue value,
                                    ZiriumTypeSink converted) {
  SmallVector<Type> types;
  bool found = succeeded(unwrap(converter)->convertType(unwrap(value), types));
  append(converted, types);
  return found;
}

void zirium_converter_destroy(ZiriumConverter converter) {
  delete unwrap(converter);
}

bool zirium_converter_convert(ZiriumConverter converter, MlirType type,
                              ZiriumTypeSink converted) {
  SmallVector<Type> types;
  bool found = succeeded(unwrap(converter)->convertType(unwrap(type), types));
  append(converted, types);
  return found;
}

void zirium_patterns_add_conversion(MlirRewritePatternSet set,
                                    ZiriumConverter converter,
                                    MlirStringRef root, unsigned benefit,
                                    MlirIdentifier name,
                                    ZiriumConvertOp rewrite) {
  auto pattern = std::make_unique<RustConversionPattern>(
      unwrap(converter), unwrap(root), benefit, unwrap(set)->getContext(),
      rewrite);
  pattern->setDebugName(unwrap(name).getValue());
  unwrap(set)->add(std::move(pattern));
}

bool zirium_conversion_apply(MlirFrozenRewritePatternSet set, ZiriumOps ops,
                             ZiriumDriver driver) {
  Owned legality(driver.legality);
  Owned isRecursivelyLegal(driver.is_recursively_legal);
  auto isLegal = [&](Operation *op) -> std::optional<bool> {
    ZiriumLegality answer = legality(wrap(op));
    if (answer == ZiriumLegalityNoOpinion)
      return std::nullopt;
    return answer == ZiriumLegalityLegal;
  };
  ConversionTarget target(*unwrap(ops).front()->getContext());
  target.markUnknownOpDynamicallyLegal(isLegal);
  for (OperationName name : unwrap(driver.recursive_ops)) {
    target.addDynamicallyLegalOp(name, isLegal);
    target.markOpRecursivelyLegal(
        name, [&](Operation *op) { return isRecursivelyLegal(wrap(op)); });
  }

  Observer observer(driver);
  ConversionConfig config;
  config.listener = &observer;
  config.allowPatternRollback = driver.rollback;
  config.buildMaterializations = driver.build_materializations;
  config.foldingMode = foldingMode(driver.folding);
  const FrozenRewritePatternSet &frozen = *unwrap(set);
  return succeeded(
      driver.full
          ? applyFullConversion(unwrap(ops), target, frozen, config)
          : applyPartialConversion(unwrap(ops), target, frozen, config));
}

bool zirium_conversion_legalize(MlirRewriterBase rewriter, MlirOperation op) {
  return succeeded(converting(rewriter).legalize(unwrap(op)));
}

void zirium_conversion_remap(MlirRewriterBase rewriter, MlirValue value,
                             ZiriumValueSink current) {
  SmallVector<Value> values;
  (void)converting(rewriter).getRemappedValues(unwrap(value), values);
  append(current, values);
}

void zirium_conversion_replace(MlirRewriterBase rewriter, MlirOperation op,
                               ZiriumValueLists values) {
  converting(rewriter).replaceOpWithMultiple(unwrap(op), unwrap(values));
}

MlirBlock zirium_conversion_retype_block(MlirRewriterBase rewriter,
                                         ZiriumConverter converter,
                                         MlirBlock block, ZiriumTypes types,
                                         ZiriumSizes counts) {
  TypeConverter::SignatureConversion signature(counts.count);
  ArrayRef<Type> rest = unwrap(types);
  for (auto [argument, count] : llvm::enumerate(unwrap(counts))) {
    if (count > 0)
      signature.addInputs(argument, rest.take_front(count));
    rest = rest.drop_front(count);
  }
  return wrap(converting(rewriter).applySignatureConversion(
      unwrap(block), signature, unwrap(converter)));
}
}
