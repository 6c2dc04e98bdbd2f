// Symbol users, calls, functions, and inlining.
#include "questions.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace zirium;

namespace {

struct SymbolUser : StandIn<SymbolUser, SymbolUserOpInterface::Trait> {
  using StandIn::StandIn;

  LogicalResult verifySymbolUses(SymbolTableCollection &tables) {
    return success(ASK(verify_symbol_uses, wrap(*this), wrap(&tables)));
  }
};

template <typename Self, template <typename> class... Traits>
struct Attributed
    : StandIn<Self, ArgAndResultAttrsOpInterface::Trait, Traits...> {
  using StandIn<Self, ArgAndResultAttrsOpInterface::Trait, Traits...>::StandIn;

  ArrayAttr getArgAttrsAttr() { return get("arg_attrs"); }
  ArrayAttr getResAttrsAttr() { return get("res_attrs"); }
  void setArgAttrsAttr(ArrayAttr all) { (*this)->setAttr("arg_attrs", all); }
  void setResAttrsAttr(ArrayAttr all) { (*this)->setAttr("res_attrs", all); }
  Attribute removeArgAttrsAttr() { return (*this)->removeAttr("arg_attrs"); }
  Attribute removeResAttrsAttr() { return (*this)->removeAttr("res_attrs"); }

  ArrayAttr get(StringRef name) {
    return dyn_cast_or_null<ArrayAttr>((*this)->getAttr(name));
  }
};

struct Call : Attributed<Call, CallOpInterface::Trait> {
  using Attributed::Attributed;

  CallInterfaceCallable getCallableForCallee() {
    if (auto name = fact<StringAttr>(*this, ZiriumFactCalleeName))
      return (*this)->getAttrOfType<SymbolRefAttr>(name);
    if (ZiriumSpan span = part(*this, ZiriumPartCalleeOperand); span.known)
      return (*this)->getOperand(span.start);
    return SymbolRefAttr::get(getContext(), "");
  }

  void setCalleeFromCallable(CallInterfaceCallable callee) {
    auto name = fact<StringAttr>(*this, ZiriumFactCalleeName);
    ZiriumSpan span = part(*this, ZiriumPartCalleeOperand);
    if (name && isa<SymbolRefAttr>(callee))
      (*this)->setAttr(name, cast<SymbolRefAttr>(callee));
    else if (span.known && isa<Value>(callee))
      (*this)->setOperand(span.start, cast<Value>(callee));
  }

  OperandRange getArgOperands() { return getArgOperandsMutable(); }

  MutableOperandRange getArgOperandsMutable() {
    return operands(*this, part(*this, ZiriumPartCallArguments));
  }
};

struct Function
    : Attributed<Function, SymbolOpInterface::Trait, CallableOpInterface::Trait,
                 FunctionOpInterface::Trait> {
  using Attributed::Attributed;

  Region *getCallableRegion() {
    ZiriumSpan span = part(*this, ZiriumPartCallableBody);
    return span.known ? &(*this)->getRegion(span.start) : nullptr;
  }

  FunctionType getFunctionType() {
    auto type = fact<TypeAttr>(*this, ZiriumFactCallableType);
    return type ? cast<FunctionType>(type.getValue())
                : FunctionType::get(getContext(), {}, {});
  }

  void setFunctionTypeAttr(TypeAttr type) {
    if (auto name = fact<StringAttr>(*this, ZiriumFactFunctionTypeName))
      (*this)->setAttr(name, type);
  }

  ArrayRef<Type> getArgumentTypes() { return getFunctionType().getInputs(); }
  ArrayRef<Type> getResultTypes() { return getFunctionType().getResults(); }
};

struct Inlining : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *call, Operation *callee, bool) const final {
    return test(call, ZiriumTestInlinableCall, 0, callee);
  }

  bool isLegalToInline(Region *into, Region *body, bool,
                       IRMapping &) const final {
    return test(into->getParentOp(),
                body->hasOneBlock() ? ZiriumTestTakesBlock
                                    : ZiriumTestTakesBlocks,
                into->getRegionNumber());
  }

  bool isLegalToInline(Operation *op, Region *, bool, IRMapping &) const final {
    return test(op, ZiriumTestInlinable);
  }

  void handleTerminator(Operation *op, Block *after) const final {
    auto branch = fact<StringAttr>(op, ZiriumFactInlinedReturn);
    if (!branch)
      return;
    OpBuilder(op).create(op->getLoc(), branch, op->getOperands(), {}, {},
                         after);
    op->erase();
  }

  void handleTerminator(Operation *op, ValueRange results) const final {
    for (auto [result, returned] : llvm::zip(results, op->getOperands()))
      result.replaceAllUsesWith(returned);
  }

  Operation *materializeCallConversion(OpBuilder &builder, Value input,
                                       Type type, Location at) const final {
    Operation *made = unwrap(ASK(make_cast, wrap(getDialect()->getNamespace()),
                                 wrap(input), wrap(type), wrap(at)));
    return made ? builder.insert(made) : nullptr;
  }
};

// Tells our inliner interface from a dialect's own, which has the same ID.
struct Ours : DialectInterface::Base<Ours> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Ours)

  Ours(Dialect *dialect) : Base(dialect) {}
};

template <typename Interface, typename Self> void withBase(ZiriumOpName name) {
  if (!unwrap(name).hasInterface<ArgAndResultAttrsOpInterface>())
    adopt<ArgAndResultAttrsOpInterface, Self>(name);
  adopt<Interface, Self>(name);
}

} // namespace

Entry zirium::symbolUser() {
  return entry<SymbolUserOpInterface, SymbolUser>();
}

Entry zirium::call() {
  return {CallOpInterface::getInterfaceID(), withBase<CallOpInterface, Call>};
}

Entry zirium::callable() {
  return {CallableOpInterface::getInterfaceID(),
          withBase<CallableOpInterface, Function>};
}

// The op must be a symbol.
Entry zirium::function() {
  auto attach = [](ZiriumOpName name) {
    callable().attach(name);
    adopt<FunctionOpInterface, Function>(name);
    implement<SymbolOpInterface>(name).isDeclaration =
        [](auto *, Operation *op) { return !Function(op).getCallableRegion(); };
  };
  return {FunctionOpInterface::getInterfaceID(), attach, [](Operation *op) {
            return function_interface_impl::verifyTrait(Function(op));
          }};
}

extern "C" bool zirium_attach_inliner(ZiriumOpName name) {
  Dialect *dialect = unwrap(name).getDialect();
  if (!dialect->getRegisteredInterface(Inlining::getInterfaceID()))
    dialect->addInterfaces<Inlining, Ours>();
  return dialect->getRegisteredInterface<Ours>();
}

extern "C" MlirType zirium_op_callable_type(MlirOperation op) {
  auto callable = dyn_cast<CallableOpInterface>(unwrap(op));
  return wrap(callable ? FunctionType::get(callable->getContext(),
                                           callable.getArgumentTypes(),
                                           callable.getResultTypes())
                       : Type());
}
