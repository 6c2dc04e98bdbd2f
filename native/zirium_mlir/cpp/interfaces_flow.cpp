// Branches between blocks and regions, loops, and integer ranges.
#include "questions.h"

#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace zirium;

namespace {

using Successors = SmallVectorImpl<RegionSuccessor>;

size_t targetOf(Operation *op, RegionSuccessor successor) {
  return successor.isParent() ? op->getNumRegions()
                              : successor.getSuccessor()->getRegionNumber();
}

Block::BlockArgListType arguments(Region &region, const ZiriumSpan &span) {
  return region.getArguments().slice(span.start, span.count);
}

// Appends the one of `all` that is chosen, or else each.
void narrow(Operation *op, ArrayRef<RegionSuccessor> all,
            ArrayRef<uint64_t> chosen, Successors &found) {
  auto *one = llvm::find_if(all, [&](RegionSuccessor it) {
    return llvm::is_contained(chosen, targetOf(op, it));
  });
  llvm::append_range(found, one == all.end() ? all : ArrayRef(*one));
}

struct Branch : StandIn<Branch, BranchOpInterface::Trait> {
  using StandIn::StandIn;

  // Where no operands are declared, the op makes the block's arguments itself.
  SuccessorOperands getSuccessorOperands(unsigned index) {
    ZiriumSpan span = part(*this, ZiriumPartSuccessorOperands, index);
    unsigned wanted = (*this)->getSuccessor(index)->getNumArguments();
    return {span.known ? 0 : wanted, operands(*this, span)};
  }

  Block *getSuccessorForOperands(ArrayRef<Attribute> constants) {
    auto chosen = listing(*this, ZiriumListingChosenSuccessor, 0, constants);
    return chosen.empty() ? nullptr : (*this)->getSuccessor(chosen[0]);
  }
};

struct RegionBranch : StandIn<RegionBranch, RegionBranchOpInterface::Trait> {
  using StandIn::StandIn;
  using RegionBranchOpInterface::Trait<RegionBranch>::getSuccessorRegions;

  OperandRange getEntrySuccessorOperands(RegionSuccessor to) {
    ZiriumSpan span = part(*this, ZiriumPartEntryOperands, targetOf(*this, to));
    return (*this)->getOperands().slice(span.start, span.count);
  }

  void getSuccessorRegions(RegionBranchPoint point, Successors &found) {
    Operation *op = *this, *terminator = point.getTerminatorPredecessorOrNull();
    size_t from = terminator ? terminator->getParentRegion()->getRegionNumber()
                             : op->getNumRegions();
    for (size_t to : listing(op, ZiriumListingTargets, from)) {
      ZiriumSpan span = part(op, ZiriumPartTargetInputs, to);
      if (to == op->getNumRegions())
        found.emplace_back(op, op->getResults().slice(span.start, span.count));
      else
        found.emplace_back(&op->getRegion(to),
                           arguments(op->getRegion(to), span));
    }
  }

  void getEntrySuccessorRegions(ArrayRef<Attribute> constants,
                                Successors &found) {
    SmallVector<RegionSuccessor> all;
    getSuccessorRegions(RegionBranchPoint::parent(), all);
    narrow(*this, all, listing(*this, ZiriumListingChosenEntry, 0, constants),
           found);
  }

  void getRegionInvocationBounds(ArrayRef<Attribute> constants,
                                 SmallVectorImpl<InvocationBounds> &bounds) {
    auto runs = listing(*this, ZiriumListingRuns, 0, constants);
    runs.resize((*this)->getNumRegions(), 2);
    for (uint64_t most : runs)
      bounds.push_back(most < 2 ? InvocationBounds(0, most)
                                : InvocationBounds::getUnknown());
  }
};

struct Exit : StandIn<Exit, RegionBranchTerminatorOpInterface::Trait> {
  using StandIn::StandIn;

  MutableOperandRange getMutableSuccessorOperands(RegionSuccessor) {
    return operands(*this, part(*this, ZiriumPartTerminatorOperands));
  }

  void getSuccessorRegions(ArrayRef<Attribute> constants, Successors &found) {
    Operation *op = *this;
    auto parent = dyn_cast_or_null<RegionBranchOpInterface>(op->getParentOp());
    if (!parent)
      return;
    SmallVector<RegionSuccessor> all;
    parent.getSuccessorRegions(cast<RegionBranchTerminatorOpInterface>(op),
                               all);
    narrow(parent, all, listing(op, ZiriumListingChosenExit, 0, constants),
           found);
  }
};

struct Loop : StandIn<Loop, LoopLikeOpInterface::Trait> {
  using StandIn::StandIn;
  using Bounds = std::optional<SmallVector<OpFoldResult>>;

  SmallVector<Region *> getLoopRegions() {
    SmallVector<Region *> regions;
    for (size_t index : listing(*this, ZiriumListingLoopRegions))
      regions.push_back(&(*this)->getRegion(index));
    return regions;
  }

  std::optional<SmallVector<Value>> getLoopInductionVars() {
    ZiriumSpan span = part(*this, ZiriumPartLoopInduction);
    if (!span.known)
      return std::nullopt;
    return SmallVector<Value>(
        ValueRange(arguments(*getLoopRegions()[0], span)));
  }

  Bounds getLoopLowerBounds() { return bounds(ZiriumFactLoopLower); }
  Bounds getLoopUpperBounds() { return bounds(ZiriumFactLoopUpper); }
  Bounds getLoopSteps() { return bounds(ZiriumFactLoopStep); }

  MutableArrayRef<OpOperand> getInitsMutable() {
    ZiriumSpan span = part(*this, ZiriumPartLoopInits);
    return (*this)->getOpOperands().slice(span.start, span.count);
  }

  Block::BlockArgListType getRegionIterArgs() {
    ZiriumSpan span = part(*this, ZiriumPartLoopCarried);
    return span.known ? arguments(*getLoopRegions()[0], span)
                      : Block::BlockArgListType();
  }

  std::optional<MutableArrayRef<OpOperand>> getYieldedValuesMutable() {
    if (!part(*this, ZiriumPartLoopCarried).known)
      return std::nullopt;
    return getLoopRegions().back()->back().back().getOpOperands();
  }

  std::optional<ResultRange> getLoopResults() {
    if (!getYieldedValuesMutable() || getLoopRegions().size() > 1)
      return std::nullopt;
    return (*this)->getResults();
  }

  Bounds bounds(ZiriumFact which) {
    auto found = facts(*this, which);
    return found.empty() ? Bounds() : found;
  }
};

struct Ranged : StandIn<Ranged, InferIntRangeInterface::Trait> {
  using StandIn::StandIn;

  static ZiriumRange pack(const ConstantIntRanges &range) {
    ZiriumRange packed{range.umin().getBitWidth(), {}, {}, {}, {}};
    if (packed.width > 128)
      return {};
    auto copy = [](const APInt &bits, uint64_t *words) {
      std::copy_n(bits.getRawData(), bits.getNumWords(), words);
    };
    copy(range.umin(), packed.umin), copy(range.umax(), packed.umax);
    copy(range.smin(), packed.smin), copy(range.smax(), packed.smax);
    return packed;
  }

  void inferResultRanges(ArrayRef<ConstantIntRanges> given, SetIntRangeFn set) {
    SmallVector<ZiriumRange> found;
    ASK(ranges, wrap(*this),
        lend<ZiriumRanges>(llvm::map_to_vector(given, pack)),
        into<ZiriumRangeSink>(found));
    found.resize((*this)->getNumResults());
    for (auto [result, range] : llvm::zip((*this)->getResults(), found)) {
      auto bits = [width = range.width](ArrayRef<uint64_t> words) {
        return APInt(width, words);
      };
      if (range.width)
        set(result, {bits(range.umin), bits(range.umax), bits(range.smin),
                     bits(range.smax)});
      else if (auto any = IntegerValueRange::getMaxRange(result);
               !any.isUninitialized())
        set(result, any.getValue());
    }
  }
};

} // namespace

Entry zirium::branch() {
  return entry<BranchOpInterface, Branch>([](Operation *op) {
    for (unsigned index = 0; index < op->getNumSuccessors(); ++index)
      if (failed(mlir::detail::verifyBranchSuccessorOperands(
              op, index, Branch(op).getSuccessorOperands(index))))
        return failure();
    return success();
  });
}

Entry zirium::regionBranch() {
  return entry<RegionBranchOpInterface, RegionBranch>(
      mlir::detail::verifyRegionBranchOpInterface);
}

Entry zirium::regionTerminator() {
  return entry<RegionBranchTerminatorOpInterface, Exit>();
}

Entry zirium::loop() {
  return entry<LoopLikeOpInterface, Loop>(
      mlir::detail::verifyLoopLikeOpInterface);
}

Entry zirium::intRange() { return entry<InferIntRangeInterface, Ranged>(); }
