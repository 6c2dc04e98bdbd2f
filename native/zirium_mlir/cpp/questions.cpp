// Finds each interface by its name in zirium.h, and reads Rust's answers.
#include "questions.h"

using namespace mlir;
using namespace zirium;

ZiriumAnswers zirium::answers;

MutableOperandRange zirium::operands(Operation *op, const ZiriumSpan &span) {
  SmallVector<MutableOperandRange::OperandSegment, 2> segments;
  for (auto [name, index] : span.segments)
    if (name.ptr)
      segments.emplace_back(
          index, NamedAttribute(unwrap(name), op->getAttr(unwrap(name))));
  return MutableOperandRange(op, span.start, span.count, segments);
}

SmallVector<OpFoldResult> zirium::facts(Operation *op, ZiriumFact which) {
  SmallVector<ZiriumFolded> found;
  ASK(fact, wrap(op), which, into<ZiriumFoldedSink>(found));
  return llvm::map_to_vector(found, [](ZiriumFolded it) {
    return it.attribute.ptr ? OpFoldResult(unwrap(it.attribute))
                            : unwrap(it.value);
  });
}

SmallVector<uint64_t> zirium::listing(Operation *op, ZiriumListing which,
                                      size_t index,
                                      ArrayRef<Attribute> constants) {
  SmallVector<uint64_t> found;
  ASK(listing, wrap(op), which, index, lend<ZiriumAttributes>(constants),
      into<ZiriumWordSink>(found));
  return found;
}

static Entry find(ZiriumInterface which) {
  switch (which) {
  case ZiriumInterfaceMemoryEffects:
    return {MemoryEffectOpInterface::getInterfaceID()};
  case ZiriumInterfaceConditionallySpeculatable:
    return {ConditionallySpeculatable::getInterfaceID()};
  case ZiriumInterfaceTransformOp:
    return {transform::TransformOpInterface::getInterfaceID()};
  case ZiriumInterfacePatternDescriptor:
    return {transform::PatternDescriptorOpInterface::getInterfaceID()};
  case ZiriumInterfaceSymbol:
    return {SymbolOpInterface::getInterfaceID()};
  case ZiriumInterfaceSymbolUser:
    return symbolUser();
  case ZiriumInterfaceCall:
    return call();
  case ZiriumInterfaceCallable:
    return callable();
  case ZiriumInterfaceFunction:
    return zirium::function();
  case ZiriumInterfaceBranch:
    return branch();
  case ZiriumInterfaceRegionBranch:
    return regionBranch();
  case ZiriumInterfaceRegionTerminator:
    return regionTerminator();
  case ZiriumInterfaceLoop:
    return loop();
  case ZiriumInterfaceIntRange:
    return intRange();
  case ZiriumInterfaceAllocation:
    return allocation();
  case ZiriumInterfaceMemoryAccess:
    return memoryAccess();
  case ZiriumInterfaceDestinationStyle:
    return destinationStyle();
  case ZiriumInterfaceBufferizable:
    return bufferizable();
  }
  llvm_unreachable("not an interface");
}

extern "C" {

void zirium_set_answers(ZiriumAnswers given) { answers = given; }

MlirTypeID zirium_interface_id(ZiriumInterface which) {
  return wrap(find(which).id);
}

void zirium_attach_interface(ZiriumOpName name, ZiriumInterface which) {
  if (auto attach = find(which).attach)
    attach(name);
}

bool zirium_verify_interface(MlirOperation op, ZiriumInterface which) {
  auto verify = find(which).verify;
  return !verify || succeeded(verify(unwrap(op)));
}
}
