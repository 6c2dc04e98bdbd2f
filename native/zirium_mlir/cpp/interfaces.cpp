// Op interfaces whose methods are Rust closures, for any registered op.
#include "interfaces.h"

using namespace mlir;
using namespace mlir::transform;
using namespace zirium;

DEFINE_C_API_PTR_METHODS(ZiriumTransformState, TransformState)
DEFINE_C_API_PTR_METHODS(ZiriumTransformResults, TransformResults)

namespace {

// MLIR frees an interface model without destroying it, so the op's dialect
// keeps what Rust has for the op.
struct Attachments : DialectInterface::Base<Attachments> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Attachments)

  Attachments(Dialect *dialect) : Base(dialect) {}

  DenseMap<OperationName, std::shared_ptr<void>> ops;
};

MemoryEffects::Effect *effectOf(ZiriumEffectKind kind) {
  switch (kind) {
  case ZiriumEffectKindAllocate:
    return MemoryEffects::Allocate::get();
  case ZiriumEffectKindFree:
    return MemoryEffects::Free::get();
  case ZiriumEffectKindRead:
    return MemoryEffects::Read::get();
  case ZiriumEffectKindWrite:
    return MemoryEffects::Write::get();
  }
  llvm_unreachable("not an effect");
}

SideEffects::Resource *resourceOf(ZiriumResource resource) {
  switch (resource) {
  case ZiriumResourceDefault:
    return SideEffects::DefaultResource::get();
  case ZiriumResourceAutomaticAllocationScope:
    return SideEffects::AutomaticAllocationScopeResource::get();
  case ZiriumResourceTransformMapping:
    return TransformMappingResource::get();
  case ZiriumResourcePayloadIr:
    return PayloadIRResource::get();
  }
  llvm_unreachable("not a resource");
}

MemoryEffects::EffectInstance instantiate(const ZiriumEffect &it) {
  auto on = [&](auto... target) {
    return MemoryEffects::EffectInstance(
        effectOf(it.kind), target..., unwrap(it.parameters), it.stage,
        it.on_full_region, resourceOf(it.resource));
  };
  if (it.operand.ptr)
    return on(unwrap(it.operand));
  if (auto result = dyn_cast_if_present<OpResult>(unwrap(it.value)))
    return on(result);
  if (it.value.ptr)
    return on(cast<BlockArgument>(unwrap(it.value)));
  return it.symbol.ptr ? on(cast<SymbolRefAttr>(unwrap(it.symbol))) : on();
}

static_assert(int(ZiriumSpeculatabilityNever) ==
                  int(Speculation::NotSpeculatable) &&
              int(ZiriumSpeculatabilityAlways) ==
                  int(Speculation::Speculatable) &&
              int(ZiriumSpeculatabilityRecursively) ==
                  int(Speculation::RecursivelySpeculatable));

struct OnTransformDialect : DialectExtensionBase {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OnTransformDialect)

  OnTransformDialect(Owned<ZiriumOnContext> run)
      : DialectExtensionBase({"transform"}), run(run) {}

  void apply(MLIRContext *context, MutableArrayRef<Dialect *>) const override {
    run(wrap(context));
  }

  std::unique_ptr<DialectExtensionBase> clone() const override {
    return std::make_unique<OnTransformDialect>(*this);
  }

  Owned<ZiriumOnContext> run;
};

} // namespace

extern "C" {

const void *zirium_op_name_kept(ZiriumOpName rawName) {
  OperationName name = unwrap(rawName);
  Dialect *dialect = name.getDialect();
  auto *all =
      dialect ? dialect->getRegisteredInterface<Attachments>() : nullptr;
  if (!all)
    return nullptr;
  auto found = all->ops.find(name);
  return found == all->ops.end() ? nullptr : found->second.get();
}

void zirium_op_name_keep(ZiriumOpName name, ZiriumModel kept) {
  Dialect *dialect = unwrap(name).getDialect();
  auto *found = dialect->getRegisteredInterface<Attachments>();
  auto &all = found ? *found : dialect->addInterface<Attachments>();
  all.ops[unwrap(name)].reset(kept.data, kept.drop);
}

void zirium_attach_memory_effects(ZiriumOpName name, ZiriumListEffects query) {
  METHOD(list, query);
  implement<MemoryEffectOpInterface>(name).getEffects =
      [](auto *, Operation *op, auto &effects) {
        SmallVector<ZiriumEffect> found;
        list(wrap(op), into<ZiriumEffectSink>(found));
        for (const ZiriumEffect &effect : found)
          effects.push_back(instantiate(effect));
      };
}

void zirium_attach_speculatability(ZiriumOpName name, ZiriumSpeculate query) {
  METHOD(speculate, query);
  implement<ConditionallySpeculatable>(name).getSpeculatability =
      [](auto *, Operation *op) {
        return Speculation::Speculatability(speculate(wrap(op)));
      };
}

ZiriumSpeculatability zirium_op_speculatability(MlirOperation op) {
  auto interface = dyn_cast<ConditionallySpeculatable>(unwrap(op));
  return ZiriumSpeculatability(interface ? interface.getSpeculatability()
                                         : Speculation::NotSpeculatable);
}

void zirium_attach_transform_op(ZiriumOpName name, ZiriumApplyTransform apply,
                                ZiriumOpTest allowsRepeated) {
  METHOD(applyOp, apply);
  METHOD(allows, allowsRepeated);
  implement<TransformOpInterface>(name) = {
      [](auto *, Operation *op, TransformRewriter &rewriter,
         TransformResults &results,
         TransformState &state) -> DiagnosedSilenceableFailure {
        ZiriumOutcome outcome =
            applyOp(wrap(op), wrap(static_cast<RewriterBase *>(&rewriter)),
                    wrap(&results), wrap(&state));
        if (outcome == ZiriumOutcomeDefinite)
          return DiagnosedSilenceableFailure::definiteFailure();
        results.setRemainingToEmpty(cast<TransformOpInterface>(op));
        if (outcome == ZiriumOutcomeSilenceable)
          return emitSilenceableFailure(op)
                 << "'" << op->getName() << "' failed to apply";
        return DiagnosedSilenceableFailure::success();
      },
      [](auto *, Operation *op) { return allows(wrap(op)); }};
}

void zirium_attach_pattern_descriptor(ZiriumOpName name,
                                      ZiriumPopulate populate) {
  METHOD(fill, populate);
  implement<PatternDescriptorOpInterface>(name) = {
      [](auto *, Operation *op, RewritePatternSet &patterns) {
        fill(wrap(op), wrap(&patterns), ZiriumTransformState{});
      },
      [](auto *, Operation *op, RewritePatternSet &patterns,
         TransformState &state) {
        fill(wrap(op), wrap(&patterns), wrap(&state));
      }};
}

void zirium_on_transform_dialect(MlirContext context, ZiriumOnContext run) {
  DialectRegistry registry;
  registry.addExtension(TypeID::get<OnTransformDialect>(),
                        std::make_unique<OnTransformDialect>(run));
  unwrap(context)->appendDialectRegistry(registry);
}

ZiriumHandleKind zirium_transform_handle_kind(MlirType rawType) {
  Type type = unwrap(rawType);
  return isa<TransformHandleTypeInterface>(type)        ? ZiriumHandleKindOps
         : isa<TransformValueHandleTypeInterface>(type) ? ZiriumHandleKindValues
         : isa<TransformParamTypeInterface>(type)       ? ZiriumHandleKindParams
                                                        : ZiriumHandleKindNone;
}

MlirOperation zirium_transform_payload_root(ZiriumTransformState state) {
  return wrap(unwrap(state)->getTopLevel());
}

void zirium_transform_ops(ZiriumTransformState state, MlirValue handle,
                          ZiriumOpSink ops) {
  for (Operation *op : unwrap(state)->getPayloadOps(unwrap(handle)))
    append(ops, op);
}

void zirium_transform_values(ZiriumTransformState state, MlirValue handle,
                             ZiriumValueSink values) {
  for (Value value : unwrap(state)->getPayloadValues(unwrap(handle)))
    append(values, value);
}

void zirium_transform_params(ZiriumTransformState state, MlirValue handle,
                             ZiriumAttributeSink params) {
  append(params, unwrap(state)->getParams(unwrap(handle)));
}

void zirium_transform_set_ops(ZiriumTransformResults results, MlirValue result,
                              ZiriumOps ops) {
  unwrap(results)->set(cast<OpResult>(unwrap(result)), unwrap(ops));
}

void zirium_transform_set_values(ZiriumTransformResults results,
                                 MlirValue result, ZiriumValues values) {
  unwrap(results)->setValues(cast<OpResult>(unwrap(result)), unwrap(values));
}

void zirium_transform_set_params(ZiriumTransformResults results,
                                 MlirValue result, ZiriumAttributes params) {
  unwrap(results)->setParams(cast<OpResult>(unwrap(result)), unwrap(params));
}
}
