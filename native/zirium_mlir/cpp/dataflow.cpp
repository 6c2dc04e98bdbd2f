// MLIR's dataflow solver, with upstream's analyses or a lattice that Rust
// keeps.
#include "shim.h"

#include "mlir/Analysis/DataFlow/IntegerRangeAnalysis.h"
#include "mlir/Analysis/DataFlow/LivenessAnalysis.h"
#include "mlir/Analysis/DataFlow/Utils.h"

using namespace mlir;
using namespace mlir::dataflow;
using namespace zirium;

namespace {

struct Solver : DataFlowSolver {
  using DataFlowSolver::DataFlowSolver;
  SymbolTableCollection symbols;
  LivenessAnalysis *liveness = nullptr;
};

struct Fact final : AbstractSparseLattice {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Fact)
  using AbstractSparseLattice::AbstractSparseLattice;

  ChangeResult take(uint64_t incoming, bool atConfluence) {
    uint64_t merged = (*merge)(wrap(getAnchor()), id, incoming, atConfluence);
    return std::exchange(id, merged) == merged ? ChangeResult::NoChange
                                               : ChangeResult::Change;
  }
  ChangeResult join(const AbstractSparseLattice &other) override {
    return take(static_cast<const Fact &>(other).id, true);
  }
  ChangeResult meet(const AbstractSparseLattice &other) override {
    return join(other);
  }
  void print(raw_ostream &stream) const override { stream << id; }

  uint64_t id = 0;
  const Owned<ZiriumMergeFacts> *merge = nullptr;
};

// What the two directions share.
template <typename Base> struct Analysis : Base {
  template <typename... More>
  Analysis(DataFlowSolver &solver, ZiriumLattice lattice, More &...more)
      : Base(solver, more...), unknown(lattice.unknown), merge(lattice.merge),
        transfer(lattice.transfer) {}

  Fact *getLatticeElement(Value value) override {
    Fact *fact = Base::getLatticeElement(value);
    fact->merge = &merge;
    return fact;
  }

  void giveUp(Fact *fact) {
    uint64_t id = unknown(wrap(fact->getAnchor()));
    this->propagateIfChanged(fact, fact->take(id, false));
  }

  LogicalResult derive(Operation *op, ArrayRef<const Fact *> given,
                       ArrayRef<Fact *> targets) {
    auto ids = llvm::map_to_vector(given, [](auto *fact) { return fact->id; });
    SmallVector<uint64_t> derived;
    bool answered = transfer(wrap(op), lend<ZiriumWords>(ids),
                             into<ZiriumWordSink>(derived));
    for (auto [fact, id] : llvm::zip(targets, derived))
      this->propagateIfChanged(fact, fact->take(id, false));
    return success(answered);
  }

  SmallVector<Fact *> factsOf(ValueRange values) {
    return llvm::map_to_vector(
        values, [&](Value value) { return getLatticeElement(value); });
  }

  Owned<ZiriumUnknownFact> unknown;
  Owned<ZiriumMergeFacts> merge;
  Owned<ZiriumTransferFacts> transfer;
};

struct Forward final : Analysis<SparseForwardDataFlowAnalysis<Fact>> {
  using Analysis::Analysis;

  LogicalResult visitOperation(Operation *op, ArrayRef<const Fact *> operands,
                               ArrayRef<Fact *> results) override {
    return derive(op, operands, results);
  }
  void visitExternalCall(CallOpInterface call, ArrayRef<const Fact *> operands,
                         ArrayRef<Fact *> results) override {
    (void)derive(call, operands, results);
  }
  void setToEntryState(Fact *fact) override { giveUp(fact); }
};

struct Backward final : Analysis<SparseBackwardDataFlowAnalysis<Fact>> {
  using Analysis::Analysis;

  LogicalResult visitOperation(Operation *op, ArrayRef<Fact *> operands,
                               ArrayRef<const Fact *> results) override {
    return derive(op, results, operands);
  }
  void visitExternalCall(CallOpInterface call, ArrayRef<Fact *>,
                         ArrayRef<const Fact *> results) override {
    (void)derive(call, results, factsOf(call->getOperands()));
  }
  void visitBranchOperand(OpOperand &operand) override {
    giveUp(getLatticeElement(operand.get()));
  }
  void visitCallOperand(OpOperand &operand) override {
    giveUp(getLatticeElement(operand.get()));
  }
  void visitNonControlFlowArguments(RegionSuccessor &,
                                    ArrayRef<BlockArgument>) override {}
  void setToExitState(Fact *fact) override { giveUp(fact); }
};

} // namespace

DEFINE_C_API_PTR_METHODS(ZiriumSolver, Solver)

extern "C" {

ZiriumSolver zirium_solver_create(bool interprocedural) {
  auto *solver =
      new Solver(DataFlowConfig().setInterprocedural(interprocedural));
  loadBaselineAnalyses(*solver);
  return wrap(solver);
}

void zirium_solver_destroy(ZiriumSolver solver) { delete unwrap(solver); }

void zirium_solver_load_lattice(ZiriumSolver solver, bool backward,
                                ZiriumLattice lattice) {
  if (backward)
    unwrap(solver)->load<Backward>(lattice, unwrap(solver)->symbols);
  else
    unwrap(solver)->load<Forward>(lattice);
}

void zirium_solver_load_ranges(ZiriumSolver solver) {
  unwrap(solver)->load<IntegerRangeAnalysis>();
}

void zirium_solver_load_liveness(ZiriumSolver solver) {
  unwrap(solver)->liveness =
      unwrap(solver)->load<LivenessAnalysis>(unwrap(solver)->symbols);
}

bool zirium_solver_run(ZiriumSolver raw, MlirOperation top) {
  Solver *solver = unwrap(raw);
  // If the top is a function, its callers are out of sight.
  (void)solver
      ->getOrCreateState<PredecessorState>(
          solver->getProgramPointAfter(unwrap(top)))
      ->setHasUnknownPredecessors();
  return succeeded(solver->initializeAndRun(unwrap(top)));
}

uint64_t zirium_solver_fact(ZiriumSolver solver, MlirValue value) {
  auto *fact = unwrap(solver)->lookupState<Fact>(unwrap(value));
  return fact ? fact->id : 0;
}

MlirAttribute zirium_solver_constant(ZiriumSolver solver, MlirValue value) {
  auto *state =
      unwrap(solver)->lookupState<Lattice<ConstantValue>>(unwrap(value));
  bool isSet = state && !state->getValue().isUninitialized();
  return wrap(isSet ? state->getValue().getConstantValue() : Attribute());
}

bool zirium_solver_is_live(ZiriumSolver solver, MlirValue value) {
  // `Liveness` has one TypeID in MLIR's library and another here, so the
  // analysis must look it up.
  struct Access : AbstractSparseBackwardDataFlowAnalysis {
    using AbstractSparseBackwardDataFlowAnalysis::getLatticeElement;
  };
  auto lookUp = &Access::getLatticeElement;
  auto *state = (unwrap(solver)->liveness->*lookUp)(unwrap(value));
  return static_cast<Liveness *>(state)->isLive;
}

void zirium_solver_range(ZiriumSolver solver, MlirValue value,
                         ZiriumWordSink bounds) {
  auto *state =
      unwrap(solver)->lookupState<IntegerValueRangeLattice>(unwrap(value));
  if (!state || state->getValue().isUninitialized())
    return;
  const ConstantIntRanges &range = state->getValue().getValue();
  unsigned width = llvm::alignTo(range.smin().getBitWidth(), 64);
  if (width == 0)
    return;
  for (const APInt &bound :
       {range.smin().sext(width), range.smax().sext(width),
        range.umin().zext(width), range.umax().zext(width)})
    append(bounds, {bound.getRawData(), bound.getNumWords()});
}
}
