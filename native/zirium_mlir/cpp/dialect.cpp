// A dialect whose types and attributes are defined at run time.
#include "shim.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/ExtensibleDialect.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace zirium;

namespace {

struct Materialization {
  Attribute value;
  Type type;
  Location location;
};

struct UnknownName {
  StringRef name;
  bool isType;
  Sink<char> message;
};

struct ParameterCheck {
  ArrayRef<Attribute> parameters;
  Sink<char> message;
};

// Lets Rust find its side of a dialect.
struct Backing : DialectInterface::Base<Backing> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Backing)

  Backing(Dialect *dialect, const void *model, Owned<UnknownName> explain,
          Owned<Materialization, Operation *> materialize,
          Owned<RewritePatternSet *> addPatterns)
      : Base(dialect), model(model), explain(explain), materialize(materialize),
        addPatterns(addPatterns) {}

  const void *model;
  Owned<UnknownName> explain;
  Owned<Materialization, Operation *> materialize;
  Owned<RewritePatternSet *> addPatterns;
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
    Operation *op = backing->materialize({value, type, location});
    return op ? builder.insert(op) : nullptr;
  }

  void getCanonicalizationPatterns(RewritePatternSet &patterns) const override {
    backing->addPatterns(&patterns);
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
      backing->explain({name, isType, Sink<char>::into(message)});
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
void setVerifier(void *definition, Owned<ParameterCheck, bool> check) {
  static_cast<Definition *>(definition)
      ->setVerifyFn([check](function_ref<InFlightDiagnostic()> emitError,
                            ArrayRef<Attribute> parameters) -> LogicalResult {
        SmallVector<char> message;
        if (check({parameters, Sink<char>::into(message)}))
          return success();
        return emitError() << Twine(message);
      });
}

} // namespace

extern "C" {

// The context does not know a draft until it is registered.
SchemaDialect *zirium_dialect_draft(MLIRContext *context, StringRef name) {
  return new SchemaDialect(StringAttr::get(context, name), context);
}

void zirium_dialect_discard(SchemaDialect *draft) { delete draft; }

void *zirium_dialect_draft_element(SchemaDialect *draft, StringRef name,
                                   bool isType) {
  if (isType)
    return draft->draftTypes
        .emplace_back(DynamicTypeDefinition::get(name, draft, nullptr))
        .get();
  return draft->draftAttributes
      .emplace_back(DynamicAttrDefinition::get(name, draft, nullptr))
      .get();
}

void zirium_dialect_register(SchemaDialect *draft, const void *model,
                             Closure<UnknownName> explain,
                             Closure<Materialization, Operation *> materialize,
                             Closure<RewritePatternSet *> addPatterns) {
  draft->backing =
      &draft->addInterface<Backing>(model, explain, materialize, addPatterns);
  draft->getContext()->getOrLoadDialect(
      draft->getNamespace(), draft->getTypeID(),
      [&] { return std::unique_ptr<Dialect>(draft); });
  for (auto &type : draft->draftTypes)
    draft->registerDynamicType(std::move(type));
  for (auto &attribute : draft->draftAttributes)
    draft->registerDynamicAttr(std::move(attribute));
}

const void *zirium_dialect_model(MLIRContext *context, StringRef name) {
  Dialect *dialect = context->getLoadedDialect(name);
  auto *backing =
      dialect ? dialect->getRegisteredInterface<Backing>() : nullptr;
  return backing ? backing->model : nullptr;
}

TypeID zirium_element_id(void *definition, bool isType) {
  return isType ? static_cast<DynamicTypeDefinition *>(definition)->getTypeID()
                : static_cast<DynamicAttrDefinition *>(definition)->getTypeID();
}

void zirium_element_set_verifier(void *definition, bool isType,
                                 Closure<ParameterCheck, bool> check) {
  if (isType)
    setVerifier<DynamicTypeDefinition>(definition, check);
  else
    setVerifier<DynamicAttrDefinition>(definition, check);
}

Type zirium_element_type(DynamicTypeDefinition *definition,
                         ArrayRef<Attribute> parameters) {
  return DynamicType::get(definition, parameters);
}

Attribute zirium_element_attribute(DynamicAttrDefinition *definition,
                                   ArrayRef<Attribute> parameters) {
  return DynamicAttr::get(definition, parameters);
}

ArrayRef<Attribute> zirium_element_type_parameters(DynamicType type) {
  return type.getParams();
}

ArrayRef<Attribute> zirium_element_attribute_parameters(DynamicAttr attribute) {
  return attribute.getParams();
}

StringRef zirium_type_dialect(Type type) {
  return type.getDialect().getNamespace();
}

StringRef zirium_attribute_dialect(Attribute attribute) {
  return attribute.getDialect().getNamespace();
}

const void *zirium_base_id(MLIRContext *context, StringRef name, bool isType) {
  if (isType) {
    auto found = AbstractType::lookup(name, context);
    return found ? found->get().getTypeID().getAsOpaquePointer() : nullptr;
  }
  auto found = AbstractAttribute::lookup(name, context);
  return found ? found->get().getTypeID().getAsOpaquePointer() : nullptr;
}

bool zirium_attribute_holds_opaque(Attribute attribute) {
  return attribute
      .walk([](OpaqueType) { return WalkResult::interrupt(); },
            [](OpaqueAttr) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

ArrayRef<Attribute> zirium_array_items(ArrayAttr array) {
  return array.getValue();
}

ArrayRef<int32_t> zirium_dense_i32_items(DenseI32ArrayAttr array) {
  return array.asArrayRef();
}

bool zirium_types_are_compatible(Type left, Type right) {
  return getElementTypeOrSelf(left) == getElementTypeOrSelf(right) &&
         succeeded(verifyCompatibleShape(left, right));
}
}
