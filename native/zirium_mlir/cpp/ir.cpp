// Core IR calls that the C API lacks.
#include "shim.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"

using namespace mlir;
using namespace zirium;

namespace {

struct OpParts {
  OperationName name;
  Location location;
  ArrayRef<Value> operands;
  ArrayRef<Type> results;
  ArrayRef<NamedAttribute> attributes;
  ArrayRef<Block *> successors;
  size_t regions;
};

template <typename T> struct Pair {
  T from, to;
};

} // namespace

extern "C" {

void zirium_context_dialects(MLIRContext *context, Sink<StringRef> names) {
  names.append(context->getAvailableDialects());
  for (Dialect *dialect : context->getLoadedDialects())
    names.push(dialect->getNamespace());
}

bool zirium_context_has_loaded(MLIRContext *context, StringRef dialect) {
  return context->getLoadedDialect(dialect);
}

bool zirium_context_allows_unknown_ops(MLIRContext *context, StringRef name) {
  Dialect *dialect = context->getLoadedDialect(name);
  return dialect ? dialect->allowsUnknownOperations()
                 : context->allowsUnregisteredDialects();
}

void zirium_context_op_names(MLIRContext *context, Sink<OperationName> names) {
  for (OperationName name : context->getRegisteredOperations())
    names.push(name);
}

void *zirium_context_registered_op(MLIRContext *context, StringRef name) {
  auto found = RegisteredOperationName::lookup(name, context);
  return found ? found->getAsOpaquePointer() : nullptr;
}

OperationName zirium_context_any_op(MLIRContext *context, StringRef name) {
  return OperationName(name, context);
}

StringAttr zirium_op_name_identifier(OperationName name) {
  return name.getIdentifier();
}

bool zirium_op_name_is_registered(OperationName name) {
  return name.isRegistered();
}

bool zirium_op_name_is_terminator(OperationName name) {
  return name.hasTrait<OpTrait::IsTerminator>();
}

bool zirium_op_name_is_isolated(OperationName name) {
  return name.hasTrait<OpTrait::IsIsolatedFromAbove>();
}

bool zirium_op_name_is_symbol_table(OperationName name) {
  return name.hasTrait<OpTrait::SymbolTable>();
}

bool zirium_op_name_can_gain_operands(OperationName name) {
  return !name.hasTrait<OpTrait::ZeroOperands>();
}

bool zirium_op_name_needs_terminators(OperationName name) {
  return name.isRegistered() && !name.hasTrait<OpTrait::NoTerminator>();
}

bool zirium_op_name_infers_types(OperationName name) {
  return name.hasInterface<InferTypeOpInterface>();
}

OperationName zirium_op_name(Operation *op) { return op->getName(); }

Operation *zirium_op_create(const OpParts &parts) {
  // Properties take a lone attribute without a dictionary being interned.
  if (parts.attributes.size() == 1 && parts.name.getOpPropertyByteSize()) {
    OpParts bare = parts;
    bare.attributes = {};
    Operation *op = zirium_op_create(bare);
    op->setAttr(parts.attributes[0].getName(), parts.attributes[0].getValue());
    return op;
  }
  return Operation::create(parts.location, parts.name, parts.results,
                           parts.operands, NamedAttrList(parts.attributes),
                           nullptr, parts.successors, parts.regions);
}

bool zirium_op_infer_types(Operation *op, Sink<Type> types) {
  SmallVector<Type> inferred;
  auto *model = op->getName().getInterface<InferTypeOpInterface>();
  if (!model || failed(model->inferReturnTypes(
                    op->getContext(), op->getLoc(), op->getOperands(),
                    op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
                    op->getRegions(), inferred)))
    return false;
  types.append(inferred);
  return true;
}

bool zirium_op_verify_own_invariants(Operation *op) {
  return succeeded(op->getName().verifyInvariants(op));
}

bool zirium_op_verify_region_invariants(Operation *op) {
  return succeeded(op->getName().verifyRegionInvariants(op));
}

// getAttrDictionary leaves out the properties of an unregistered op, though
// getAttr finds them.
void zirium_op_attributes(Operation *op, Sink<NamedAttribute> attributes) {
  NamedAttrList all(op->getAttrDictionary());
  if (!op->isRegistered() && op->getPropertiesStorageSize())
    if (auto properties =
            dyn_cast_or_null<DictionaryAttr>(op->getPropertiesAsAttribute()))
      for (NamedAttribute property : properties)
        all.set(property.getName(), property.getValue());
  attributes.append(all.getAttrs());
}

Attribute zirium_op_attribute(Operation *op, StringAttr name) {
  return op->getAttr(name);
}

void zirium_op_set_attribute(Operation *op, StringAttr name, Attribute value) {
  op->setAttr(name, value);
}

// Operation::removeAttr leaves an attribute that lives in properties alone.
void zirium_op_remove_attribute(Operation *op, StringAttr name) {
  if (op->getPropertiesStorageSize() && op->getInherentAttr(name))
    op->setInherentAttr(name, {});
  else
    op->removeAttr(name);
}

OpOperand *zirium_op_use(Operation *op, size_t index) {
  return &op->getOpOperand(index);
}

Operation *zirium_op_outermost(Operation *op) {
  while (Operation *parent = op->getParentOp())
    op = parent;
  return op;
}

Operation *zirium_op_previous(Operation *op) {
  return op->getBlock() ? op->getPrevNode() : nullptr;
}

Operation *zirium_op_next(Operation *op) {
  return op->getBlock() ? op->getNextNode() : nullptr;
}

bool zirium_op_is_before(Operation *op, Operation *other) {
  return op->isBeforeInBlock(other);
}

void zirium_op_drop_operand(Operation *op, size_t index) {
  op->getOpOperand(index).drop();
}

void zirium_op_drop_successor(Operation *op, size_t index) {
  op->getBlockOperands()[index].drop();
}

void zirium_op_drop_references(Operation *op) { op->dropAllReferences(); }

Operation *zirium_op_clone(Operation *op, ArrayRef<Pair<Value>> values,
                           ArrayRef<Pair<Block *>> blocks, bool withRegions) {
  IRMapping mapping;
  for (auto [from, to] : values)
    mapping.map(from, to);
  for (auto [from, to] : blocks)
    mapping.map(from, to);
  return withRegions ? op->clone(mapping) : op->cloneWithoutRegions(mapping);
}

Operation *zirium_block_last_op(Block *block) {
  return block->empty() ? nullptr : &block->back();
}

Block *zirium_block_next(Block *block) {
  return block->getParent() ? block->getNextNode() : nullptr;
}

void zirium_block_users(Block *block, Sink<Operation *> users) {
  for (Operation *user : block->getUsers())
    users.push(user);
}

void zirium_block_drop_references(Block *block) { block->dropAllReferences(); }

Operation *zirium_region_parent(Region *region) {
  return region->getParentOp();
}

void zirium_region_drop_references(Region *region) {
  region->dropAllReferences();
}

void zirium_region_clone_into(Region *region, Region *target) {
  IRMapping mapping;
  region->cloneInto(target, mapping);
}

void zirium_emit(Location location, DiagnosticSeverity severity,
                 StringRef message) {
  location->getContext()->getDiagEngine().emit(location, severity)
      << Twine(message);
}
}
