// Core IR calls that the C API lacks.
#include "shim.h"

using namespace mlir;
using namespace zirium;

extern "C" {

void zirium_context_dialects(MlirContext context, ZiriumStringSink names) {
  append(names, unwrap(context)->getAvailableDialects());
  for (Dialect *dialect : unwrap(context)->getLoadedDialects())
    append(names, dialect->getNamespace());
}

bool zirium_context_has_loaded(MlirContext context, MlirStringRef dialect) {
  return unwrap(context)->getLoadedDialect(unwrap(dialect));
}

bool zirium_context_allows_unknown_ops(MlirContext context,
                                       MlirStringRef name) {
  Dialect *dialect = unwrap(context)->getLoadedDialect(unwrap(name));
  return dialect ? dialect->allowsUnknownOperations()
                 : unwrap(context)->allowsUnregisteredDialects();
}

void zirium_context_op_names(MlirContext context, ZiriumOpNameSink names) {
  for (OperationName name : unwrap(context)->getRegisteredOperations())
    append(names, name);
}

ZiriumOpName zirium_context_registered_op(MlirContext context,
                                          MlirStringRef name) {
  auto found = RegisteredOperationName::lookup(unwrap(name), unwrap(context));
  return found ? wrap(*found) : ZiriumOpName{};
}

ZiriumOpName zirium_context_any_op(MlirContext context, MlirStringRef name) {
  return wrap(OperationName(unwrap(name), unwrap(context)));
}

MlirIdentifier zirium_op_name_identifier(ZiriumOpName name) {
  return wrap(unwrap(name).getIdentifier());
}

bool zirium_op_name_has(ZiriumOpName rawName, ZiriumQuality quality) {
  OperationName name = unwrap(rawName);
  switch (quality) {
  case ZiriumQualityRegistration:
    return name.isRegistered();
  case ZiriumQualityTerminator:
    return name.hasTrait<OpTrait::IsTerminator>();
  case ZiriumQualityNoTerminator:
    return name.hasTrait<OpTrait::NoTerminator>();
  case ZiriumQualityIsolation:
    return name.hasTrait<OpTrait::IsIsolatedFromAbove>();
  case ZiriumQualitySymbolTable:
    return name.hasTrait<OpTrait::SymbolTable>();
  case ZiriumQualityZeroOperands:
    return name.hasTrait<OpTrait::ZeroOperands>();
  case ZiriumQualityConstantLike:
    return name.hasTrait<OpTrait::ConstantLike>();
  case ZiriumQualityUniformity:
    return name.hasTrait<OpTrait::Elementwise>() ||
           name.hasTrait<OpTrait::SameOperandsAndResultType>();
  case ZiriumQualityCommutative:
    return name.hasTrait<OpTrait::IsCommutative>();
  case ZiriumQualityReturnLike:
    return name.hasTrait<OpTrait::ReturnLike>();
  case ZiriumQualityTypeInference:
    return name.hasInterface<InferTypeOpInterface>();
  }
  llvm_unreachable("not a quality");
}

ZiriumOpName zirium_op_name(MlirOperation op) {
  return wrap(unwrap(op)->getName());
}

MlirOperation zirium_op_create(const ZiriumOpParts *parts) {
  OperationName name = unwrap(parts->name);
  ArrayRef<NamedAttribute> attributes = unwrap(parts->attributes);
  // Properties take a lone attribute without a dictionary being interned.
  bool isLone = attributes.size() == 1 && name.getOpPropertyByteSize();
  Operation *op = Operation::create(
      unwrap(parts->location), name, unwrap(parts->results),
      unwrap(parts->operands), NamedAttrList(attributes.drop_front(isLone)),
      nullptr, unwrap(parts->successors), parts->regions);
  if (isLone)
    op->setAttr(attributes[0].getName(), attributes[0].getValue());
  return wrap(op);
}

bool zirium_op_infer_types(MlirOperation rawOp, ZiriumTypeSink types) {
  Operation *op = unwrap(rawOp);
  SmallVector<Type> inferred;
  auto *model = op->getName().getInterface<InferTypeOpInterface>();
  if (!model || failed(model->inferReturnTypes(
                    op->getContext(), op->getLoc(), op->getOperands(),
                    op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
                    op->getRegions(), inferred)))
    return false;
  append(types, inferred);
  return true;
}

bool zirium_op_verify_own_invariants(MlirOperation op) {
  return succeeded(unwrap(op)->getName().verifyInvariants(unwrap(op)));
}

bool zirium_op_verify_region_invariants(MlirOperation op) {
  return succeeded(unwrap(op)->getName().verifyRegionInvariants(unwrap(op)));
}

// getAttrDictionary leaves out the properties of an unregistered op, though
// getAttr finds them.
void zirium_op_attributes(MlirOperation rawOp,
                          ZiriumNamedAttributeSink attributes) {
  Operation *op = unwrap(rawOp);
  NamedAttrList all(op->getAttrDictionary());
  if (!op->isRegistered() && op->getPropertiesStorageSize())
    if (auto properties =
            dyn_cast_or_null<DictionaryAttr>(op->getPropertiesAsAttribute()))
      for (NamedAttribute property : properties)
        all.set(property.getName(), property.getValue());
  append(attributes, all.getAttrs());
}

MlirAttribute zirium_op_attribute(MlirOperation op, MlirIdentifier name) {
  return wrap(unwrap(op)->getAttr(unwrap(name)));
}

void zirium_op_set_attribute(MlirOperation op, MlirIdentifier name,
                             MlirAttribute value) {
  unwrap(op)->setAttr(unwrap(name), unwrap(value));
}

// Operation::removeAttr leaves an attribute that lives in properties alone.
void zirium_op_remove_attribute(MlirOperation rawOp, MlirIdentifier rawName) {
  Operation *op = unwrap(rawOp);
  StringAttr name = unwrap(rawName);
  if (op->getPropertiesStorageSize() && op->getInherentAttr(name))
    op->setInherentAttr(name, {});
  else
    op->removeAttr(name);
}

MlirOpOperand zirium_op_use(MlirOperation op, size_t index) {
  return wrap(&unwrap(op)->getOpOperand(index));
}

MlirOperation zirium_op_outermost(MlirOperation rawOp) {
  Operation *op = unwrap(rawOp);
  while (Operation *parent = op->getParentOp())
    op = parent;
  return wrap(op);
}

MlirOperation zirium_op_previous(MlirOperation op) {
  return wrap(unwrap(op)->getBlock() ? unwrap(op)->getPrevNode() : nullptr);
}

MlirOperation zirium_op_next(MlirOperation op) {
  return wrap(unwrap(op)->getBlock() ? unwrap(op)->getNextNode() : nullptr);
}

void zirium_op_drop_operand(MlirOperation op, size_t index) {
  unwrap(op)->getOpOperand(index).drop();
}

void zirium_op_drop_successor(MlirOperation op, size_t index) {
  unwrap(op)->getBlockOperands()[index].drop();
}

void zirium_op_drop_references(MlirOperation op) {
  unwrap(op)->dropAllReferences();
}

MlirOperation zirium_op_clone(MlirOperation op, ZiriumValues values,
                              ZiriumBlocks blocks, bool withRegions) {
  IRMapping mapping;
  auto add = [&](auto pairs) {
    for (size_t index = 1; index < pairs.size(); index += 2)
      mapping.map(pairs[index - 1], pairs[index]);
  };
  add(unwrap(values));
  add(unwrap(blocks));
  return wrap(withRegions ? unwrap(op)->clone(mapping)
                          : unwrap(op)->cloneWithoutRegions(mapping));
}

MlirOperation zirium_block_last_op(MlirBlock block) {
  return wrap(unwrap(block)->empty() ? nullptr : &unwrap(block)->back());
}

MlirBlock zirium_block_next(MlirBlock block) {
  return wrap(unwrap(block)->getParent() ? unwrap(block)->getNextNode()
                                         : nullptr);
}

void zirium_block_users(MlirBlock block, ZiriumOpSink users) {
  for (Operation *user : unwrap(block)->getUsers())
    append(users, user);
}

void zirium_block_drop_references(MlirBlock block) {
  unwrap(block)->dropAllReferences();
}

MlirOperation zirium_region_parent(MlirRegion region) {
  return wrap(unwrap(region)->getParentOp());
}

void zirium_region_drop_references(MlirRegion region) {
  unwrap(region)->dropAllReferences();
}

void zirium_region_clone_into(MlirRegion region, MlirRegion target) {
  IRMapping mapping;
  unwrap(region)->cloneInto(unwrap(target), mapping);
}

void zirium_emit(MlirLocation location, MlirDiagnosticSeverity severity,
                 MlirStringRef message) {
  auto native = severity == MlirDiagnosticError ? DiagnosticSeverity::Error
                : severity == MlirDiagnosticWarning
                    ? DiagnosticSeverity::Warning
                : severity == MlirDiagnosticNote ? DiagnosticSeverity::Note
                                                 : DiagnosticSeverity::Remark;
  unwrap(location)->getContext()->getDiagEngine().emit(unwrap(location), native)
      << Twine(unwrap(message));
}
}
