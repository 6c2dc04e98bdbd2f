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
        explain(hooks.explain), materialize(hooks.materialize),
        addPatterns(hooks.add_patterns) {}

  std::shared_ptr<void> model;
  Owned<ZiriumExplainName> explain;
  Owned<ZiriumMakeConstant> materialize;
  Owned<ZiriumAddPatterns> addPatterns;
};

class SchemaDialect : public DynamicDialect {
public:
  using DynamicDialect::DynamicDialect;

  Type parseType(DialectAsmParser &parser) const override {
    Type type;
    auto parse = [&](StringRef name) {
      return parseOptionalDynamicType(name, parser, type);
    };
    return succeeded(parseWhole(parser, true, parse)) ? type : Type();
  }

  Attribute parseAttribute(DialectAsmParser &parser, Type type) const override {
    if (type && !isa<NoneType>(type)) {
      parser.emitError(parser.getNameLoc())
          << "an attribute of dialect '" << getNamespace()
          << "' has no type, but got " << type;
      return {};
    }
    Attribute attribute;
    auto parse = [&](StringRef name) {
      return parseOptionalDynamicAttr(name, parser, attribute);
    };
    return succeeded(parseWhole(parser, false, parse)) ? attribute
                                                       : Attribute();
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

private:
  LogicalResult
  parseWhole(DialectAsmParser &parser, bool isType,
             function_ref<OptionalParseResult(StringRef)> parse) const {
    SMLoc start = parser.getCurrentLocation();
    StringRef name;
    if (parser.parseKeyword(&name))
      return failure();
    OptionalParseResult parsed = parse(name);
    if (!parsed.has_value()) {
      SmallVector<char> message;
      backing->explain(wrap(name), isType, into<ZiriumByteSink>(message));
      return parser.emitError(start, message);
    }
    SMLoc end = parser.getCurrentLocation();
    if (succeeded(*parsed) &&
        end.getPointer() < parser.getFullSymbolSpec().end())
      return parser.emitError(end, "unexpected text after '") << name << "'";
    return *parsed;
  }
};

template <typename Definition>
void setVerifier(ZiriumElement definition, Owned<ZiriumCheckParameters> check) {
  static_cast<Definition *>(definition.ptr)
      ->setVerifyFn([check](function_ref<InFlightDiagnostic()> emitError,
                            ArrayRef<Attribute> parameters) -> LogicalResult {
        SmallVector<char> message;
        if (check(lend<ZiriumAttributes>(parameters),
                  into<ZiriumByteSink>(message)))
          return success();
        return emitError() << Twine(message);
      });
}

} // namespace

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

void zirium_element_set_verifier(ZiriumElement definition, bool isType,
                                 ZiriumCheckParameters check) {
  if (isType)
    setVerifier<DynamicTypeDefinition>(definition, check);
  else
    setVerifier<DynamicAttrDefinition>(definition, check);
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
