// Op interfaces whose methods are Rust closures, for any registered op.
#include "shim.h"

using namespace mlir;
using namespace mlir::transform;
using namespace zirium;

DEFINE_C_API_PTR_METHODS(ZiriumTransformState, TransformState)
DEFINE_C_API_PTR_METHODS(ZiriumTransformResults, TransformResults)

namespace {

struct Methods {
  std::optional<Owned<ZiriumListEffects>> effects;
  std::optional<Owned<ZiriumSpeculate>> speculatability;
  std::optional<Owned<ZiriumApplyTransform>> apply;
  std::optional<Owned<ZiriumOpTest>> allowsRepeated;
  std::optional<Owned<ZiriumPopulate>> populate;
};

// MLIR frees an interface model without destroying it, so the op's dialect
// keeps the closures.
struct Attachments : DialectInterface::Base<Attachments> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Attachments)

  Attachments(Dialect *dialect) : Base(dialect) {}

  static Methods &edit(OperationName name) {
    Dialect *dialect = name.getDialect();
    auto *found = dialect->getRegisteredInterface<Attachments>();
    return (found ? *found : dialect->addInterface<Attachments>()).ops[name];
  }

  static const Methods &of(Operation *op) {
    auto *found = op->getDialect()->getRegisteredInterface<Attachments>();
    return found->ops.find(op->getName())->second;
  }

  DenseMap<OperationName, Methods> ops;
};

// The copy outlives an attachment that is replaced during its own call.
template <typename Method, typename... Args>
auto call(std::optional<Method> method, Args... args) {
  return (*method)(args...);
}

template <typename Interface>
typename Interface::Concept &implement(OperationName name) {
  if (!name.hasInterface<Interface>())
    name.attachInterface<Blank<Interface>>();
  return *name.getInterface<Interface>();
}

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

void zirium_attach_memory_effects(ZiriumOpName name, ZiriumListEffects query) {
  Attachments::edit(unwrap(name)).effects = query;
  implement<MemoryEffectOpInterface>(unwrap(name)).getEffects =
      [](auto *, Operation *op, auto &effects) {
        SmallVector<ZiriumEffect> found;
        if (!call(Attachments::of(op).effects, wrap(op),
                  into<ZiriumEffectSink>(found)))
          effects.emplace_back(MemoryEffects::Write::get());
        for (const ZiriumEffect &effect : found)
          effects.push_back(instantiate(effect));
      };
}

void zirium_attach_speculatability(ZiriumOpName name, ZiriumSpeculate query) {
  Attachments::edit(unwrap(name)).speculatability = query;
  implement<ConditionallySpeculatable>(unwrap(name)).getSpeculatability =
      [](auto *, Operation *op) {
        return Speculation::Speculatability(
            call(Attachments::of(op).speculatability, wrap(op)));
      };
}

ZiriumSpeculatability zirium_op_speculatability(MlirOperation op) {
  auto interface = dyn_cast<ConditionallySpeculatable>(unwrap(op));
  return ZiriumSpeculatability(interface ? interface.getSpeculatability()
                                         : Speculation::NotSpeculatable);
}

void zirium_attach_transform_op(ZiriumOpName name, ZiriumApplyTransform apply,
                                ZiriumOpTest allowsRepeated) {
  Methods &methods = Attachments::edit(unwrap(name));
  methods.apply = apply;
  methods.allowsRepeated = allowsRepeated;
  implement<TransformOpInterface>(unwrap(name)) = {
      [](auto *, Operation *op, TransformRewriter &rewriter,
         TransformResults &results,
         TransformState &state) -> DiagnosedSilenceableFailure {
        ZiriumOutcome outcome =
            call(Attachments::of(op).apply, wrap(op),
                 wrap(static_cast<RewriterBase *>(&rewriter)), wrap(&results),
                 wrap(&state));
        if (outcome == ZiriumOutcomeDefinite)
          return DiagnosedSilenceableFailure::definiteFailure();
        results.setRemainingToEmpty(cast<TransformOpInterface>(op));
        if (outcome == ZiriumOutcomeSilenceable)
          return emitSilenceableFailure(op)
                 << "'" << op->getName() << "' failed to apply";
        return DiagnosedSilenceableFailure::success();
      },
      [](auto *, Operation *op) {
        return call(Attachments::of(op).allowsRepeated, wrap(op));
      }};
}

void zirium_attach_pattern_descriptor(ZiriumOpName name,
                                      ZiriumPopulate populate) {
  Attachments::edit(unwrap(name)).populate = populate;
  implement<PatternDescriptorOpInterface>(unwrap(name)) = {
      [](auto *, Operation *op, RewritePatternSet &patterns) {
        call(Attachments::of(op).populate, wrap(op), wrap(&patterns),
             ZiriumTransformState{});
      },
      [](auto *, Operation *op, RewritePatternSet &patterns,
         TransformState &state) {
        call(Attachments::of(op).populate, wrap(op), wrap(&patterns),
             wrap(&state));
      }};
}

MlirTypeID zirium_interface_id(ZiriumInterface which) {
  switch (which) {
  case ZiriumInterfaceMemoryEffects:
    return wrap(MemoryEffectOpInterface::getInterfaceID());
  case ZiriumInterfaceConditionallySpeculatable:
    return wrap(ConditionallySpeculatable::getInterfaceID());
  case ZiriumInterfaceTransformOp:
    return wrap(TransformOpInterface::getInterfaceID());
  case ZiriumInterfacePatternDescriptor:
    return wrap(PatternDescriptorOpInterface::getInterfaceID());
  }
  llvm_unreachable("not an interface");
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
