// An op kind defined at run time. Unlike DynamicOpDefinition it has traits and
// inherent attributes, and its ops can compare equal.
#include "shim.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace zirium;

namespace {

enum class Trait : uint8_t {
  Terminator,
  IsolatedFromAbove,
  NoTerminator,
  Pure,
  RecursivelyPure,
  Commutative,
  SameOperandsAndResultType,
  SingleBlock,
  ConstantLike,
  ReturnLike,
  Symbol,
  SymbolTable,
  GraphRegion,
};

struct PlainTypes {
  size_t operands, results;
  Type all[12];
};

struct Folded {
  Attribute attribute;
  Value value;
};

struct Fold {
  Operation *op;
  ArrayRef<Attribute> constants;
  Sink<Folded> results;
};

struct SymbolUses {
  Operation *op;
  SymbolTableCollection *tables;
};

struct Parse {
  OpAsmParser *parser;
  OperationState *state;
};

struct Print {
  Operation *op;
  OpAsmPrinter *printer;
};

struct Properties {
  Attribute value;
  Sink<char> message;
};

struct Hooks {
  Closure<Operation *, bool> verify, verifyRegions;
  Closure<SymbolUses, bool> verifySymbolUses;
  Closure<Fold> fold;
  Closure<Parse, bool> parse;
  Closure<Print, bool> print;
  Closure<Sink<NamedAttribute>> addDefaults;
  Closure<bool> noPropertiesFollow;
  Closure<Properties, bool> acceptProperties;
};

// Stand-ins that lend their op class to upstream's default interface methods.
template <typename Self, template <typename> class... Traits>
struct StandIn : Op<Self, Traits...> {
  using Op<Self, Traits...>::Op;
  static bool classof(Operation *) { return true; }
};

struct SymbolOp : StandIn<SymbolOp, SymbolOpInterface::Trait> {
  using StandIn::StandIn;
};

template <typename Base> struct Blank : Base::Concept {
  using Interface = Base;
  Blank() : Base::Concept{} {}
};

struct UnregisteredAccess : OperationName {
  using OperationName::UnregisteredOpModel;
};
using Unregistered = UnregisteredAccess::UnregisteredOpModel;

// Deleting one leaves its memory allocated.
struct Pinned : Unregistered {
  using Unregistered::Unregistered;
  static void operator delete(void *) {}
};

class OpModel final : public SelfOwningTypeID, public OperationName::Impl {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OpModel)

  OpModel(StringAttr name, Dialect *dialect, const void *model,
          const Hooks &hooks)
      : Impl(name, dialect, SelfOwningTypeID::getTypeID(), {}), model(model),
        verify(hooks.verify), verifyRegions(hooks.verifyRegions),
        verifySymbolUses(hooks.verifySymbolUses), fold(hooks.fold),
        parse(hooks.parse), print(hooks.print), addDefaults(hooks.addDefaults),
        noPropertiesFollow(hooks.noPropertiesFollow),
        acceptProperties(hooks.acceptProperties) {}

  static OpModel *of(OperationName name) {
    return name.hasTrait(TypeID::get<OpModel>())
               ? static_cast<OpModel *>(
                     static_cast<Impl *>(name.getAsOpaquePointer()))
               : nullptr;
  }

  void add(Trait trait);

  void addSymbolUser() {
    implement<SymbolUserOpInterface>().verifySymbolUses =
        [](auto *, Operation *op, SymbolTableCollection &tables) {
          return success(of(op->getName())->verifySymbolUses({op, &tables}));
        };
  }

  // A tool without the dialect stores an op's properties as one dictionary.
  void addBytecodeReader() {
    implement<BytecodeOpInterface>().readProperties =
        [](DialectBytecodeReader &reader, OperationState &state) {
          DictionaryAttr properties;
          if (failed(reader.readAttribute(properties)))
            return failure();
          for (NamedAttribute property : properties)
            state.attributes.set(property.getName(), property.getValue());
          return success();
        };
  }

  bool hasTrait(TypeID id) override { return llvm::is_contained(traits, id); }

  LogicalResult verifyInvariants(Operation *op) override {
    return success(verify(op));
  }

  LogicalResult verifyRegionInvariants(Operation *op) override {
    return success(verifyRegions(op));
  }

  LogicalResult foldHook(Operation *op, ArrayRef<Attribute> constants,
                         SmallVectorImpl<OpFoldResult> &results) override {
    SmallVector<Folded> folded;
    fold({op, constants, Sink<Folded>::into(folded)});
    for (auto [attribute, value] : folded)
      results.push_back(attribute ? OpFoldResult(attribute) : value);
    if (folded.empty() && op->hasTrait<OpTrait::IsCommutative>())
      return OpTrait::impl::foldCommutative(op, constants, results);
    return success(!folded.empty());
  }

  // The dialect adds them. MLIR asks ops while it iterates over its list of
  // them, which a pattern that loads a dialect would change.
  void getCanonicalizationPatterns(RewritePatternSet &,
                                   MLIRContext *) override {}

  OperationName::ParseAssemblyFn getParseAssemblyFn() override {
    return [this](OpAsmParser &parser, OperationState &state) -> ParseResult {
      return success(parse({&parser, &state}));
    };
  }

  void printAssembly(Operation *op, OpAsmPrinter &printer, StringRef) override {
    if (!print({op, &printer}))
      printer.printGenericOp(op);
  }

  void populateDefaultAttrs(const OperationName &,
                            NamedAttrList &attributes) override {
    if (attributeNames.empty())
      return;
    SmallVector<NamedAttribute> defaults;
    addDefaults(Sink<NamedAttribute>::into(defaults));
    for (NamedAttribute attribute : defaults)
      if (!attributes.get(attribute.getName()))
        attributes.push_back(attribute);
  }

  // Inherent attributes live in the attribute dictionary, where stock tools
  // expect those of an IRDL op.
  std::optional<Attribute> getInherentAttr(Operation *op,
                                           StringRef key) override {
    if (!llvm::is_contained(attributeNames, key))
      return std::nullopt;
    return op->getDiscardableAttr(key);
  }

  void setInherentAttr(Operation *op, StringAttr key,
                       Attribute value) override {
    if (value)
      op->setDiscardableAttr(key, value);
    else
      op->removeDiscardableAttr(key);
  }

  LogicalResult
  verifyInherentAttrs(OperationName, NamedAttrList &,
                      function_ref<InFlightDiagnostic()>) override {
    if (!attributeNames.empty())
      noPropertiesFollow(true);
    return success();
  }

  LogicalResult
  setPropertiesFromAttr(OperationName, OpaqueProperties, Attribute value,
                        function_ref<InFlightDiagnostic()> emitError) override {
    SmallVector<char> message;
    if (acceptProperties({value, Sink<char>::into(message)}))
      return success();
    if (emitError)
      emitError() << Twine(message);
    return failure();
  }

  int getOpPropertyByteSize() override { return 0; }
  void populateInherentAttrs(Operation *, NamedAttrList &) override {}
  void initProperties(OperationName, OpaqueProperties,
                      OpaqueProperties) override {}
  void deleteProperties(OpaqueProperties) override {}
  void populateDefaultProperties(OperationName, OpaqueProperties) override {}
  Attribute getPropertiesAsAttr(Operation *) override { return {}; }
  void copyProperties(OpaqueProperties, OpaqueProperties) override {}
  llvm::hash_code hashProperties(OpaqueProperties) override { return 0; }
  bool compareProperties(OpaqueProperties, OpaqueProperties) override {
    return true;
  }

  const void *model;
  std::unique_ptr<Impl> predecessor;

private:
  template <template <typename> class Tag> void mark() {
    traits.push_back(TypeID::get<Tag>());
  }

  template <typename Interface> typename Interface::Concept &implement() {
    interfaceMap.insertModels<Blank<Interface>>();
    return *interfaceMap.lookup<Interface>();
  }

  SmallVector<TypeID> traits{TypeID::get<OpModel>()};
  Owned<Operation *, bool> verify, verifyRegions;
  Owned<SymbolUses, bool> verifySymbolUses;
  Owned<Fold> fold;
  Owned<Parse, bool> parse;
  Owned<Print, bool> print;
  Owned<Sink<NamedAttribute>> addDefaults;
  Owned<bool> noPropertiesFollow;
  Owned<Properties, bool> acceptProperties;
};

void OpModel::add(Trait trait) {
  switch (trait) {
  case Trait::Terminator:
    return mark<OpTrait::IsTerminator>();
  case Trait::IsolatedFromAbove:
    return mark<OpTrait::IsIsolatedFromAbove>();
  case Trait::NoTerminator:
    return mark<OpTrait::NoTerminator>();
  case Trait::Pure:
    implement<MemoryEffectOpInterface>().getEffects = [](auto *, Operation *,
                                                         auto &) {};
    implement<ConditionallySpeculatable>().getSpeculatability =
        [](auto *, Operation *) { return Speculation::Speculatable; };
    return;
  case Trait::RecursivelyPure:
    implement<ConditionallySpeculatable>().getSpeculatability =
        [](auto *, Operation *) {
          return Speculation::RecursivelySpeculatable;
        };
    return mark<OpTrait::HasRecursiveMemoryEffects>();
  case Trait::Commutative:
    return mark<OpTrait::IsCommutative>();
  case Trait::SameOperandsAndResultType:
    return mark<OpTrait::SameOperandsAndResultType>();
  case Trait::SingleBlock:
    return mark<OpTrait::SingleBlock>();
  case Trait::ConstantLike:
    return mark<OpTrait::ConstantLike>();
  case Trait::ReturnLike:
    implement<RegionBranchTerminatorOpInterface>() = {
        [](auto *, Operation *op, RegionSuccessor) {
          return MutableOperandRange(op);
        },
        [](auto *, Operation *op, ArrayRef<Attribute>,
           SmallVectorImpl<RegionSuccessor> &regions) {
          if (auto parent =
                  dyn_cast<RegionBranchOpInterface>(op->getParentOp()))
            parent.getSuccessorRegions(
                cast<RegionBranchTerminatorOpInterface>(op), regions);
        }};
    return mark<OpTrait::ReturnLike>();
  case Trait::Symbol:
    return interfaceMap.insertModels<SymbolOpInterface::Model<SymbolOp>>();
  case Trait::SymbolTable:
    return mark<OpTrait::SymbolTable>();
  case Trait::GraphRegion:
    implement<RegionKindInterface>() = {
        [](unsigned) { return RegionKind::Graph; },
        [](unsigned) { return false; }};
    return mark<OpTrait::HasOnlyGraphRegion>();
  }
}

} // namespace

extern "C" {

// Registering a name deletes its unregistered model, which older ops and
// patterns may still point to. So that model is rebuilt in place, and kept.
void zirium_op_model_register(MLIRContext *context, StringRef dialect,
                              StringRef name, const void *model,
                              ArrayRef<StringRef> attributes,
                              ArrayRef<Trait> traits, bool usesSymbols,
                              bool readsProperties, Hooks hooks) {
  auto identifier = StringAttr::get(context, name);
  auto owned = std::make_unique<OpModel>(
      identifier, context->getLoadedDialect(dialect), model, hooks);
  OpModel &op = *owned;
  for (Trait trait : traits)
    op.add(trait);
  if (usesSymbols)
    op.addSymbolUser();
  if (readsProperties)
    op.addBytecodeReader();

  void *old = OperationName(name, context).getAsOpaquePointer();
  TypeID none = TypeID::get<void>();
  static_cast<OperationName::Impl *>(old)->~Impl();
  ::new (old) Pinned(identifier, nullptr, none, {});
  RegisteredOperationName::insert(std::move(owned), attributes);
  op.predecessor.reset(::new (old) Unregistered(identifier, nullptr, none, {}));
}

const void *zirium_op_model(OperationName name) {
  OpModel *found = OpModel::of(name);
  return found ? found->model : nullptr;
}

bool zirium_op_plain_types(Operation *op, PlainTypes &types) {
  types.operands = op->getNumOperands();
  types.results = op->getNumResults();
  if (types.operands + types.results > std::size(types.all) ||
      op->getNumRegions() || op->getNumSuccessors())
    return false;
  Type *next = types.all;
  for (OpOperand &operand : op->getOpOperands())
    *next++ = operand.get() ? operand.get().getType() : Type();
  for (unsigned index = 0; index < types.results; ++index)
    *next++ = op->getResult(index).getType();
  return true;
}

bool zirium_op_name_is_constant_like(OperationName name) {
  return name.hasTrait<OpTrait::ConstantLike>();
}

void zirium_op_emit_error(Operation *op, StringRef message) {
  op->emitOpError(message);
}

void zirium_parser_emit_error(OpAsmParser *parser, StringRef message) {
  parser->emitError(parser->getNameLoc(), message);
}

bool zirium_op_verify_isolated(Operation *op) {
  return succeeded(OpTrait::impl::verifyIsIsolatedFromAbove(op));
}

bool zirium_op_verify_symbol(Operation *op) {
  return succeeded(detail::verifySymbol(op));
}

bool zirium_op_verify_symbol_table(Operation *op) {
  return succeeded(detail::verifySymbolTable(op));
}

Operation *zirium_symbol_tables_find(SymbolTableCollection *tables,
                                     Operation *from, SymbolRefAttr symbol) {
  return tables->lookupNearestSymbolFrom(from, symbol);
}

void zirium_op_branching_regions(Operation *root, Sink<Region *> found) {
  root->walk<WalkOrder::PreOrder>([&](Region *region) {
    if (!region->empty() && !region->hasOneBlock())
      found.push(region);
  });
}

void zirium_op_find(Operation *root, ArrayRef<OperationName> names,
                    Sink<Operation *> found) {
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (llvm::is_contained(names, op->getName()))
      found.push(op);
  });
}
}
