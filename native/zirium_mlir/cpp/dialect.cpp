// A dialect whose types and attributes are defined at run time.
#include "shim.h"

using namespace mlir;
using namespace zirium;

namespace {

// Lets Rust find its side of a dialect.
struct Backing : DialectInterface::Base<Backing> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Backing)

  Backing(Dialect *dialect, const ZiriumDialectHooks &hooks)
      : Base(dialect), model(hooks.model.data, hooks.model.drop),
        parse(hooks.parse), print(hooks.print), materialize(hooks.materialize),
        addPatterns(hooks.add_patterns) {}

  std::shared_ptr<void> model;
  Owned<ZiriumParseElement> parse;
  Owned<ZiriumPrintElement> print;
  Owned<ZiriumMakeConstant> materialize;
  Owned<ZiriumAddPatterns> addPatterns;
};

struct Aliases : OpAsmDialectInterface {
  Aliases(Dialect *dialect, ZiriumAlias alias)
      : OpAsmDialectInterface(dialect), alias(alias) {}

  AliasResult getAlias(Attribute attribute, raw_ostream &out) const override {
    return ask({{}, wrap(attribute)}, out);
  }

  AliasResult getAlias(Type type, raw_ostream &out) const override {
    return ask({wrap(type), {}}, out);
  }

  AliasResult ask(ZiriumInstance instance, raw_ostream &out) const {
    SmallVector<char> name;
    alias(instance, into<ZiriumByteSink>(name));
    out << name;
    return name.empty() ? AliasResult::NoAlias : AliasResult::FinalAlias;
  }

  Owned<ZiriumAlias> alias;
};

size_t remaining(DialectAsmParser &parser) {
  const char *start = parser.getNameLoc().getPointer();
  return std::max(parser.getFullSymbolSpec().end(), start) - start;
}

class SchemaDialect : public DynamicDialect {
public:
  using DynamicDialect::DynamicDialect;

  Type parseType(DialectAsmParser &parser) const override {
    size_t length = remaining(parser);
    return unwrap(backing->parse(wrap(&parser), length, true, MlirType{}).ty);
  }

  Attribute parseAttribute(DialectAsmParser &parser, Type type) const override {
    size_t length = remaining(parser);
    return unwrap(
        backing->parse(wrap(&parser), length, false, wrap(type)).attribute);
  }

  void printType(Type type, DialectAsmPrinter &printer) const override {
    backing->print(ZiriumInstance{wrap(type), {}}, wrap(&printer));
  }

  void printAttribute(Attribute attribute,
                      DialectAsmPrinter &printer) const override {
    backing->print(ZiriumInstance{{}, wrap(attribute)}, wrap(&printer));
  }

  Operation *materializeConstant(OpBuilder &builder, Attribute value, Type type,
                                 Location location) override {
    Operation *op =
        unwrap(backing->materialize(wrap(value), wrap(type), wrap(location)));
    return op ? builder.insert(op) : nullptr;
  }

  void getCanonicalizationPatterns(RewritePatternSet &patterns) const override {
    backing->addPatterns(wrap(&patterns));
  }

  const Backing *backing = nullptr;
  std::vector<std::unique_ptr<DynamicTypeDefinition>> draftTypes;
  std::vector<std::unique_ptr<DynamicAttrDefinition>> draftAttributes;
};

struct Friend;

struct TypedByLastParameter : Blank<TypedAttr> {
  TypedByLastParameter() {
    getType = [](const TypedAttr::Concept *, Attribute it) {
      return cast<TypeAttr>(cast<DynamicAttr>(it).getParams().back())
          .getValue();
    };
  }
};

} // namespace

// Only this template may add an interface to a type, and it finds the type by
// a C++ class, which ours lack.
template <> class mlir::detail::StorageUserBase<Friend, void, void, void> {
public:
  static InterfaceMap &interfaces(DynamicTypeDefinition *type) {
    return AbstractType::lookupMutable(type->getTypeID(), &type->getContext())
        ->interfaceMap;
  }

  static InterfaceMap &interfaces(DynamicAttrDefinition *attribute) {
    return AbstractAttribute::lookupMutable(attribute->getTypeID(),
                                            &attribute->getContext())
        ->interfaceMap;
  }
};

DEFINE_C_API_PTR_METHODS(ZiriumDraft, SchemaDialect)

extern "C" {

ZiriumDraft zirium_dialect_draft(MlirContext context, MlirStringRef name) {
  return wrap(new SchemaDialect(StringAttr::get(unwrap(context), unwrap(name)),
                                unwrap(context)));
}

void zirium_dialect_discard(ZiriumDraft draft) { delete unwrap(draft); }

ZiriumElement zirium_dialect_draft_element(ZiriumDraft rawDraft,
                                           MlirStringRef name, bool isType) {
  SchemaDialect *draft = unwrap(rawDraft);
  if (isType)
    return {draft->draftTypes
                .emplace_back(
                    DynamicTypeDefinition::get(unwrap(name), draft, nullptr))
                .get()};
  return {draft->draftAttributes
              .emplace_back(
                  DynamicAttrDefinition::get(unwrap(name), draft, nullptr))
              .get()};
}

void zirium_dialect_register(ZiriumDraft rawDraft, ZiriumDialectHooks hooks) {
  SchemaDialect *draft = unwrap(rawDraft);
  draft->backing = &draft->addInterface<Backing>(hooks);
  draft->addInterface<Aliases>(hooks.alias);
  draft->getContext()->getOrLoadDialect(
      draft->getNamespace(), draft->getTypeID(),
      [&] { return std::unique_ptr<Dialect>(draft); });
  for (auto &type : draft->draftTypes)
    draft->registerDynamicType(std::move(type));
  for (auto &attribute : draft->draftAttributes)
    draft->registerDynamicAttr(std::move(attribute));
}

const void *zirium_dialect_model(MlirContext context, MlirStringRef name) {
  Dialect *dialect = unwrap(context)->getLoadedDialect(unwrap(name));
  auto *backing =
      dialect ? dialect->getRegisteredInterface<Backing>() : nullptr;
  return backing ? backing->model.get() : nullptr;
}

MlirTypeID zirium_element_id(ZiriumElement definition, bool isType) {
  return wrap(
      isType
          ? static_cast<DynamicTypeDefinition *>(definition.ptr)->getTypeID()
          : static_cast<DynamicAttrDefinition *>(definition.ptr)->getTypeID());
}

void zirium_element_allow_in_memref(ZiriumElement type) {
  detail::StorageUserBase<Friend, void, void, void>::interfaces(
      static_cast<DynamicTypeDefinition *>(type.ptr))
      .insertModels<Blank<MemRefElementTypeInterface>>();
}

void zirium_element_allow_in_vector(ZiriumElement type) {
  detail::StorageUserBase<Friend, void, void, void>::interfaces(
      static_cast<DynamicTypeDefinition *>(type.ptr))
      .insertModels<Blank<VectorElementTypeInterface>>();
}

void zirium_element_make_typed(ZiriumElement attribute) {
  detail::StorageUserBase<Friend, void, void, void>::interfaces(
      static_cast<DynamicAttrDefinition *>(attribute.ptr))
      .insertModels<TypedByLastParameter>();
}

MlirType zirium_sole_type(MlirContext context, MlirTypeID id) {
  StorageUniquer &types = unwrap(context)->getTypeUniquer();
  return wrap(types.isSingletonStorageInitialized(unwrap(id))
                  ? Type(types.get<TypeStorage>(unwrap(id)))
                  : Type());
}

MlirType zirium_element_type(ZiriumElement definition,
                             ZiriumAttributes parameters) {
  return wrap(
      DynamicType::get(static_cast<DynamicTypeDefinition *>(definition.ptr),
                       unwrap(parameters)));
}

MlirAttribute zirium_element_attribute(ZiriumElement definition,
                                       ZiriumAttributes parameters) {
  return wrap(
      DynamicAttr::get(static_cast<DynamicAttrDefinition *>(definition.ptr),
                       unwrap(parameters)));
}

ZiriumAttributes zirium_element_type_parameters(MlirType type) {
  return lend<ZiriumAttributes>(cast<DynamicType>(unwrap(type)).getParams());
}

ZiriumAttributes zirium_element_attribute_parameters(MlirAttribute attribute) {
  return lend<ZiriumAttributes>(
      cast<DynamicAttr>(unwrap(attribute)).getParams());
}

MlirTypeID zirium_base_id(MlirContext context, MlirStringRef name,
                          bool isType) {
  auto id = [](auto found) {
    return found ? wrap(found->get().getTypeID()) : MlirTypeID{};
  };
  return isType ? id(AbstractType::lookup(unwrap(name), unwrap(context)))
                : id(AbstractAttribute::lookup(unwrap(name), unwrap(context)));
}

bool zirium_attribute_holds_opaque(MlirAttribute attribute) {
  return unwrap(attribute)
      .walk([](OpaqueType) { return WalkResult::interrupt(); },
            [](OpaqueAttr) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

ZiriumAttributes zirium_array_items(MlirAttribute array) {
  return lend<ZiriumAttributes>(cast<ArrayAttr>(unwrap(array)).getValue());
}

ZiriumInts zirium_dense_i32_items(MlirAttribute array) {
  return lend<ZiriumInts>(cast<DenseI32ArrayAttr>(unwrap(array)).asArrayRef());
}

bool zirium_types_are_compatible(MlirType left, MlirType right) {
  return getElementTypeOrSelf(unwrap(left)) ==
             getElementTypeOrSelf(unwrap(right)) &&
         succeeded(verifyCompatibleShape(unwrap(left), unwrap(right)));
}
}
