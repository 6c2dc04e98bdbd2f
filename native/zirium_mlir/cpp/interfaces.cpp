// Op interfaces whose methods are Rust closures, for any registered op.
#include "shim.h"

#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::transform;
using namespace zirium;

namespace {

struct Effect {
  enum : uint8_t { Allocate, Free, Read, Write } kind;
  enum : uint8_t { Default, AllocationScope, Mapping, Payload } resource;
  bool onFullRegion;
  int32_t stage;
  OpOperand *operand;
  Value value;
  SymbolRefAttr symbol;
  Attribute parameters;
};

struct EffectQuery {
  Operation *op;
  Sink<Effect> effects;
};

struct Application {
  Operation *op;
  RewriterBase *rewriter;
  TransformResults *results;
  TransformState *state;
};

enum class Outcome : uint8_t { Definite, Silenceable, Success };

struct Population {
  Operation *op;
  RewritePatternSet *patterns;
  TransformState *state;
};

struct Methods {
  std::optional<Owned<EffectQuery, bool>> effects;
  std::optional<Owned<Operation *, uint8_t>> speculatability;
  std::optional<Owned<Application, Outcome>> apply;
  std::optional<Owned<Operation *, bool>> allowsRepeated;
  std::optional<Owned<Population>> populate;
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
template <typename Method, typename Args>
auto call(std::optional<Method> method, const Args &args) {
  return (*method)(args);
}

template <typename Base> struct Blank : Base::Concept {
  using Interface = Base;
  Blank() : Base::Concept{} {}
};

template <typename Interface>
typename Interface::Concept &implement(OperationName name) {
  if (!name.hasInterface<Interface>())
    name.attachInterface<Blank<Interface>>();
  return *name.getInterface<Interface>();
}

MemoryEffects::EffectInstance instantiate(const Effect &it) {
  MemoryEffects::Effect *kinds[] = {
      MemoryEffects::Allocate::get(), MemoryEffects::Free::get(),
      MemoryEffects::Read::get(), MemoryEffects::Write::get()};
  SideEffects::Resource *resources[] = {
      SideEffects::DefaultResource::get(),
      SideEffects::AutomaticAllocationScopeResource::get(),
      TransformMappingResource::get(), PayloadIRResource::get()};
  auto on = [&](auto... target) {
    return MemoryEffects::EffectInstance(
        kinds[it.kind], target..., it.parameters, it.stage, it.onFullRegion,
        resources[it.resource]);
  };
  if (it.operand)
    return on(it.operand);
  if (auto result = dyn_cast_if_present<OpResult>(it.value))
    return on(result);
  if (it.value)
    return on(cast<BlockArgument>(it.value));
  return it.symbol ? on(it.symbol) : on();
}

struct OnTransformDialect : DialectExtensionBase {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OnTransformDialect)

  OnTransformDialect(Owned<MLIRContext *> run)
      : DialectExtensionBase({"transform"}), run(run) {}

  void apply(MLIRContext *context, MutableArrayRef<Dialect *>) const override {
    run(context);
  }

  std::unique_ptr<DialectExtensionBase> clone() const override {
    return std::make_unique<OnTransformDialect>(*this);
  }

  Owned<MLIRContext *> run;
};

} // namespace

extern "C" {

void zirium_attach_memory_effects(OperationName name,
                                  Closure<EffectQuery, bool> query) {
  Attachments::edit(name).effects = query;
  implement<MemoryEffectOpInterface>(name).getEffects =
      [](auto *, Operation *op, auto &effects) {
        SmallVector<Effect> found;
        if (!call(Attachments::of(op).effects,
                  EffectQuery{op, Sink<Effect>::into(found)}))
          effects.emplace_back(MemoryEffects::Write::get());
        for (const Effect &effect : found)
          effects.push_back(instantiate(effect));
      };
}

bool zirium_op_name_has_memory_effects(OperationName name) {
  return name.hasInterface<MemoryEffectOpInterface>();
}

void zirium_attach_speculatability(OperationName name,
                                   Closure<Operation *, uint8_t> query) {
  Attachments::edit(name).speculatability = query;
  implement<ConditionallySpeculatable>(name).getSpeculatability =
      [](auto *, Operation *op) {
        return Speculation::Speculatability(
            call(Attachments::of(op).speculatability, op));
      };
}

uint8_t zirium_op_speculatability(Operation *op) {
  auto interface = dyn_cast<ConditionallySpeculatable>(op);
  return uint8_t(interface ? interface.getSpeculatability()
                           : Speculation::NotSpeculatable);
}

void zirium_attach_transform_op(OperationName name,
                                Closure<Application, Outcome> apply,
                                Closure<Operation *, bool> allowsRepeated) {
  Methods &methods = Attachments::edit(name);
  methods.apply = apply;
  methods.allowsRepeated = allowsRepeated;
  implement<TransformOpInterface>(name) = {
      [](auto *, Operation *op, TransformRewriter &rewriter,
         TransformResults &results,
         TransformState &state) -> DiagnosedSilenceableFailure {
        Outcome outcome = call(Attachments::of(op).apply,
                               Application{op, &rewriter, &results, &state});
        if (outcome == Outcome::Definite)
          return DiagnosedSilenceableFailure::definiteFailure();
        results.setRemainingToEmpty(cast<TransformOpInterface>(op));
        if (outcome == Outcome::Silenceable)
          return emitSilenceableFailure(op)
                 << "'" << op->getName() << "' failed to apply";
        return DiagnosedSilenceableFailure::success();
      },
      [](auto *, Operation *op) {
        return call(Attachments::of(op).allowsRepeated, op);
      }};
}

void zirium_attach_pattern_descriptor(OperationName name,
                                      Closure<Population> populate) {
  Attachments::edit(name).populate = populate;
  implement<PatternDescriptorOpInterface>(name) = {
      [](auto *, Operation *op, RewritePatternSet &patterns) {
        call(Attachments::of(op).populate, Population{op, &patterns, nullptr});
      },
      [](auto *, Operation *op, RewritePatternSet &patterns,
         TransformState &state) {
        call(Attachments::of(op).populate, Population{op, &patterns, &state});
      }};
}

TypeID zirium_interface_id(uint8_t which) {
  TypeID ids[] = {MemoryEffectOpInterface::getInterfaceID(),
                  ConditionallySpeculatable::getInterfaceID(),
                  TransformOpInterface::getInterfaceID(),
                  PatternDescriptorOpInterface::getInterfaceID()};
  return ids[which];
}

void zirium_on_transform_dialect(MLIRContext *context,
                                 Closure<MLIRContext *> run) {
  DialectRegistry registry;
  registry.addExtension(TypeID::get<OnTransformDialect>(),
                        std::make_unique<OnTransformDialect>(run));
  context->appendDialectRegistry(registry);
}

// Zero for a type that is no handle.
uint8_t zirium_transform_handle_kind(Type type) {
  return isa<TransformHandleTypeInterface>(type)        ? 1
         : isa<TransformValueHandleTypeInterface>(type) ? 2
         : isa<TransformParamTypeInterface>(type)       ? 3
                                                        : 0;
}

Operation *zirium_transform_payload_root(TransformState *state) {
  return state->getTopLevel();
}

void zirium_transform_ops(TransformState *state, Value handle,
                          Sink<Operation *> ops) {
  for (Operation *op : state->getPayloadOps(handle))
    ops.push(op);
}

void zirium_transform_values(TransformState *state, Value handle,
                             Sink<Value> values) {
  for (Value value : state->getPayloadValues(handle))
    values.push(value);
}

void zirium_transform_params(TransformState *state, Value handle,
                             Sink<Attribute> params) {
  params.append(state->getParams(handle));
}

void zirium_transform_set_ops(TransformResults *results, OpResult result,
                              ArrayRef<Operation *> ops) {
  results->set(result, ops);
}

void zirium_transform_set_values(TransformResults *results, OpResult result,
                                 ArrayRef<Value> values) {
  results->setValues(result, values);
}

void zirium_transform_set_params(TransformResults *results, OpResult result,
                                 ArrayRef<Attribute> params) {
  results->setParams(result, params);
}
}
