// An op kind defined at run time. Unlike DynamicOpDefinition it has traits and
// inherent attributes, and its ops can compare equal.
#include "interfaces.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace zirium;

namespace {

struct SymbolOp : StandIn<SymbolOp, SymbolOpInterface::Trait> {
  using StandIn::StandIn;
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
  OpModel(StringAttr name, Dialect *dialect, const ZiriumOpHooks &hooks)
      : Impl(name, dialect, SelfOwningTypeID::getTypeID(), {}),
        model(hooks.model.data, hooks.model.drop), verify(hooks.verify),
        verifyRegions(hooks.verify_regions), fold(hooks.fold),
        parse(hooks.parse), print(hooks.print), addDefaults(hooks.add_defaults),
        noPropertiesFollow(hooks.no_properties_follow),
        acceptProperties(hooks.accept_properties) {}

  static OpModel *of(OperationName name) {
    // Only a model is its own TypeID. `hasTrait` takes 400 instructions.
    void *impl = name.getAsOpaquePointer();
    return name.getTypeID().getAsOpaquePointer() == impl
               ? static_cast<OpModel *>(static_cast<Impl *>(impl))
               : nullptr;
  }

  void add(ZiriumTrait trait);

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
    return success(verify(wrap(op)));
  }

  LogicalResult verifyRegionInvariants(Operation *op) override {
    return success(verifyRegions(wrap(op)));
  }

  LogicalResult foldHook(Operation *op, ArrayRef<Attribute> constants,
                         SmallVectorImpl<OpFoldResult> &results) override {
    SmallVector<ZiriumFolded> folded;
    fold(wrap(op), lend<ZiriumAttributes>(constants),
         into<ZiriumFoldedSink>(folded));
    for (auto [attribute, value] : folded)
      results.push_back(attribute.ptr ? OpFoldResult(unwrap(attribute))
                                      : unwrap(value));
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
      return success(parse(wrap(&parser), wrap(&state)));
    };
  }

  void printAssembly(Operation *op, OpAsmPrinter &printer,
                     StringRef defaultDialect) override {
    llvm::SaveAndRestore generic(printsGenerically, false);
    if (print(wrap(op), wrap(&printer), wrap(defaultDialect)))
      return;
    printsGenerically = true;
    printer.printGenericOp(op);
  }

  void populateDefaultAttrs(const OperationName &,
                            NamedAttrList &attributes) override {
    if (attributeNames.empty())
      return;
    SmallVector<NamedAttribute> defaults;
    addDefaults(into<ZiriumNamedAttributeSink>(defaults));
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
      noPropertiesFollow();
    return success();
  }

  LogicalResult
  setPropertiesFromAttr(OperationName, OpaqueProperties, Attribute value,
                        function_ref<InFlightDiagnostic()> emitError) override {
    SmallVector<char> message;
    if (acceptProperties(wrap(value), into<ZiriumByteSink>(message)))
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

  std::shared_ptr<void> model;
  std::unique_ptr<Impl> predecessor;

private:
  template <template <typename> class Tag> void mark() {
    traits.push_back(TypeID::get<Tag>());
  }

  template <typename Interface> typename Interface::Concept &implement() {
    interfaceMap.insertModels<Blank<Interface>>();
    return *interfaceMap.lookup<Interface>();
  }

  SmallVector<TypeID> traits;
  Owned<ZiriumOpTest> verify, verifyRegions;
  Owned<ZiriumFold> fold;
  Owned<ZiriumParseOp> parse;
  Owned<ZiriumPrintOp> print;
  Owned<ZiriumAddDefaults> addDefaults;
  Owned<ZiriumNotice> noPropertiesFollow;
  Owned<ZiriumAcceptProperties> acceptProperties;
};

void OpModel::add(ZiriumTrait trait) {
  switch (trait) {
  case ZiriumTraitTerminator:
    return mark<OpTrait::IsTerminator>();
  case ZiriumTraitIsolatedFromAbove:
    return mark<OpTrait::IsIsolatedFromAbove>();
  case ZiriumTraitNoTerminator:
    return mark<OpTrait::NoTerminator>();
  case ZiriumTraitPure:
    implement<MemoryEffectOpInterface>().getEffects = [](auto *, Operation *,
                                                         auto &) {};
    implement<ConditionallySpeculatable>().getSpeculatability =
        [](auto *, Operation *) { return Speculation::Speculatable; };
    return;
  case ZiriumTraitRecursivelyPure:
    implement<ConditionallySpeculatable>().getSpeculatability =
        [](auto *, Operation *) {
          return Speculation::RecursivelySpeculatable;
        };
    return mark<OpTrait::HasRecursiveMemoryEffects>();
  case ZiriumTraitCommutative:
    return mark<OpTrait::IsCommutative>();
  case ZiriumTraitSameOperandsAndResultType:
    return mark<OpTrait::SameOperandsAndResultType>();
  case ZiriumTraitSingleBlock:
    return mark<OpTrait::SingleBlock>();
  case ZiriumTraitConstantLike:
    return mark<OpTrait::ConstantLike>();
  case ZiriumTraitReturnLike:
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
  case ZiriumTraitSymbol:
    return interfaceMap.insertModels<SymbolOpInterface::Model<SymbolOp>>();
  case ZiriumTraitSymbolTable:
    return mark<OpTrait::SymbolTable>();
  case ZiriumTraitGraphRegion:
    implement<RegionKindInterface>() = {
        [](unsigned) { return RegionKind::Graph; },
        [](unsigned) { return false; }};
    return mark<OpTrait::HasOnlyGraphRegion>();
  case ZiriumTraitZeroResults:
    return mark<OpTrait::ZeroResults>();
  case ZiriumTraitVariadicResults:
    return mark<OpTrait::VariadicResults>();
  case ZiriumTraitRecursiveMemoryEffects:
    return mark<OpTrait::HasRecursiveMemoryEffects>();
  case ZiriumTraitAutomaticAllocationScope:
    return mark<OpTrait::AutomaticAllocationScope>();
  case ZiriumTraitAffineScope:
    return mark<OpTrait::AffineScope>();
  case ZiriumTraitElementwise:
    mark<OpTrait::Scalarizable>();
    mark<OpTrait::Vectorizable>();
    mark<OpTrait::Tensorizable>();
    return mark<OpTrait::Elementwise>();
  case ZiriumTraitInvolution:
    return mark<OpTrait::IsInvolution>();
  case ZiriumTraitIdempotent:
    return mark<OpTrait::IsIdempotent>();
  case ZiriumTraitSameShape:
    return mark<OpTrait::SameOperandsAndResultShape>();
  case ZiriumTraitSameVariadicOperandSize:
  case ZiriumTraitSameVariadicResultSize:
    return;
  case ZiriumTraitSameElementType:
    return mark<OpTrait::SameOperandsAndResultElementType>();
  }
}

} // namespace

extern "C" {

void zirium_op_model_register(MlirContext rawContext, MlirStringRef dialect,
                              MlirStringRef name, ZiriumStrings attributes,
                              ZiriumTraits traits, bool readsProperties,
                              ZiriumOpHooks hooks) {
  MLIRContext *context = unwrap(rawContext);
  auto identifier = StringAttr::get(context, unwrap(name));
  auto owned = std::make_unique<OpModel>(
      identifier, context->getLoadedDialect(unwrap(dialect)), hooks);
  OpModel &op = *owned;
  for (ZiriumTrait trait : unwrap(traits))
    op.add(trait);
  if (readsProperties)
    op.addBytecodeReader();

  // Registering a name deletes its unregistered model, which older ops and
  // patterns may still point to. So that model is rebuilt in place, and kept.
  void *old = OperationName(unwrap(name), context).getAsOpaquePointer();
  TypeID none = TypeID::get<void>();
  static_cast<OperationName::Impl *>(old)->~Impl();
  ::new (old) Pinned(identifier, nullptr, none, {});
  RegisteredOperationName::insert(std::move(owned), unwrap(attributes));
  op.predecessor.reset(::new (old) Unregistered(identifier, nullptr, none, {}));
}

const void *zirium_op_model(ZiriumOpName name) {
  OpModel *found = OpModel::of(unwrap(name));
  return found ? found->model.get() : nullptr;
}

bool zirium_op_plain_types(MlirOperation rawOp, ZiriumPlainTypes *types) {
  Operation *op = unwrap(rawOp);
  types->operands = op->getNumOperands();
  types->results = op->getNumResults();
  if (types->operands + types->results > std::size(types->all) ||
      op->getNumRegions() || op->getNumSuccessors())
    return false;
  MlirType *next = types->all;
  for (OpOperand &operand : op->getOpOperands())
    *next++ = wrap(operand.get() ? operand.get().getType() : Type());
  for (unsigned index = 0; index < types->results; ++index)
    *next++ = wrap(op->getResult(index).getType());
  return true;
}

void zirium_op_emit_error(MlirOperation op, MlirStringRef message) {
  unwrap(op)->emitOpError(unwrap(message));
}

void zirium_parser_emit_error(ZiriumParser parser, MlirStringRef message) {
  unwrap(parser)->emitError(unwrap(parser)->getNameLoc(), unwrap(message));
}

bool zirium_op_verify_trait(MlirOperation rawOp, ZiriumTrait trait) {
  Operation *op = unwrap(rawOp);
  switch (trait) {
  case ZiriumTraitIsolatedFromAbove:
    return succeeded(OpTrait::impl::verifyIsIsolatedFromAbove(op));
  case ZiriumTraitSymbol:
    return succeeded(detail::verifySymbol(op));
  case ZiriumTraitSymbolTable:
    return succeeded(detail::verifySymbolTable(op));
  case ZiriumTraitElementwise:
    return succeeded(OpTrait::impl::verifyElementwise(op));
  case ZiriumTraitSameShape:
    return succeeded(OpTrait::impl::verifySameOperandsAndResultShape(op));
  case ZiriumTraitSameElementType:
    return succeeded(OpTrait::impl::verifySameOperandsAndResultElementType(op));
  default:
    return true;
  }
}

MlirOperation zirium_symbol_tables_find(ZiriumSymbolTables tables,
                                        MlirOperation from,
                                        MlirAttribute symbol) {
  return wrap(unwrap(tables)->lookupNearestSymbolFrom(
      unwrap(from), cast<SymbolRefAttr>(unwrap(symbol))));
}

void zirium_op_branching_regions(MlirOperation root, ZiriumRegionSink found) {
  unwrap(root)->walk<WalkOrder::PreOrder>([&](Region *region) {
    if (!region->empty() && !region->hasOneBlock())
      append(found, region);
  });
}

void zirium_op_find(MlirOperation root, ZiriumOpNames names,
                    ZiriumOpSink found) {
  unwrap(root)->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (llvm::is_contained(unwrap(names), op->getName()))
      append(found, op);
  });
}
}
