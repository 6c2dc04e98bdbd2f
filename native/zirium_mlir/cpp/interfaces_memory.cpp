// What mem2reg and one-shot-bufferize ask of an op.
#include "questions.h"

#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/MemorySlotInterfaces.h"

using namespace mlir;
using namespace mlir::bufferization;
using namespace zirium;

namespace {

using Uses = SmallPtrSetImpl<OpOperand *>;

struct Allocation
    : StandIn<Allocation, PromotableAllocationOpInterface::Trait> {
  using StandIn::StandIn;

  SmallVector<MemorySlot> getPromotableSlots() {
    auto slot = facts(*this, ZiriumFactSlot);
    if (slot.empty())
      return {};
    Type held = cast<TypeAttr>(cast<Attribute>(slot[1])).getValue();
    return {{cast<Value>(slot[0]), held}};
  }

  Value getDefaultValue(const MemorySlot &slot, OpBuilder &builder) {
    MlirOperation made = ASK(make_initial, wrap(*this), wrap(slot.elemType));
    return builder.insert(unwrap(made))->getResult(0);
  }

  void handleBlockArgument(const MemorySlot &, BlockArgument, OpBuilder &) {}

  std::optional<PromotableAllocationOpInterface>
  handlePromotionComplete(const MemorySlot &, Value initial, OpBuilder &) {
    if (initial && initial.use_empty())
      initial.getDefiningOp()->erase();
    if ((*this)->use_empty())
      erase();
    return std::nullopt;
  }
};

struct Access : StandIn<Access, PromotableMemOpInterface::Trait> {
  using StandIn::StandIn;

  Value operand(ZiriumPart which) {
    ZiriumSpan span = part(*this, which);
    return span.known ? (*this)->getOperand(span.start) : Value();
  }

  bool loadsFrom(const MemorySlot &slot) {
    return (*this)->getNumResults() == 1 &&
           operand(ZiriumPartLoadedFrom) == slot.ptr;
  }

  bool storesTo(const MemorySlot &slot) {
    return (*this)->getNumResults() == 0 &&
           operand(ZiriumPartStoredTo) == slot.ptr;
  }

  Value getStored(const MemorySlot &, OpBuilder &, Value, const DataLayout &) {
    return operand(ZiriumPartStoredValue);
  }

  // The op must do nothing but move a whole value into or out of the slot.
  bool canUsesBeRemoved(const MemorySlot &slot, const Uses &uses,
                        SmallVectorImpl<OpOperand *> &, const DataLayout &) {
    if (uses.size() != 1 || (*uses.begin())->get() != slot.ptr)
      return false;
    if (loadsFrom(slot))
      return (*this)->getResult(0).getType() == slot.elemType;
    Value stored = operand(ZiriumPartStoredValue);
    return storesTo(slot) && stored && stored.getType() == slot.elemType;
  }

  DeletionKind removeBlockingUses(const MemorySlot &slot, const Uses &,
                                  OpBuilder &, Value held, const DataLayout &) {
    if (loadsFrom(slot))
      (*this)->getResult(0).replaceAllUsesWith(held);
    return DeletionKind::Delete;
  }
};

struct Destination : StandIn<Destination, DestinationStyleOpInterface::Trait> {
  using StandIn::StandIn;

  MutableOperandRange getDpsInitsMutable() {
    return operands(*this, part(*this, ZiriumPartDestinations));
  }
};

struct Bufferizable : StandIn<Bufferizable, BufferizableOpInterface::Trait> {
  using StandIn::StandIn;

  bool bufferizesToAllocation(Value value) {
    auto result = dyn_cast<OpResult>(value);
    return result && test(*this, ZiriumTestAllocates, result.getResultNumber());
  }

  bool bufferizesToMemoryRead(OpOperand &use, const AnalysisState &) {
    return test(*this, ZiriumTestReads, use.getOperandNumber());
  }

  bool bufferizesToMemoryWrite(OpOperand &use, const AnalysisState &) {
    return test(*this, ZiriumTestWrites, use.getOperandNumber());
  }

  AliasingValueList getAliasingValues(OpOperand &use, const AnalysisState &) {
    auto found = listing(*this, ZiriumListingAliases, use.getOperandNumber());
    AliasingValueList aliases;
    for (size_t at = 0; at < found.size(); at += 2)
      aliases.addAlias({(*this)->getResult(found[at]),
                        found[at + 1] ? BufferRelation::Equivalent
                                      : BufferRelation::Unknown});
    return aliases;
  }

  LogicalResult bufferize(RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) {
    SmallVector<Value> buffers((*this)->getOperands()), results;
    for (Value &operand : buffers)
      if (isa<TensorType>(operand.getType())) {
        FailureOr<Value> buffer = getBuffer(rewriter, operand, options, state);
        if (failed(buffer))
          return failure();
        operand = *buffer;
      }
    if (!ASK(bufferize, wrap(*this), wrap(&rewriter),
             lend<ZiriumValues>(buffers), into<ZiriumValueSink>(results)))
      return failure();
    replaceOpWithBufferizedValues(rewriter, *this, results);
    return success();
  }
};

} // namespace

Entry zirium::allocation() {
  return entry<PromotableAllocationOpInterface, Allocation>();
}

Entry zirium::memoryAccess() {
  return entry<PromotableMemOpInterface, Access>();
}

Entry zirium::destinationStyle() {
  return entry<DestinationStyleOpInterface, Destination>(
      mlir::detail::verifyDestinationStyleOpInterface);
}

Entry zirium::bufferizable() {
  return entry<BufferizableOpInterface, Bufferizable>();
}
