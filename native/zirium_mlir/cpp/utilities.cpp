// Upstream's structural analyses, loop unrolling and inlining.
#include "shim.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/Analysis/Liveness.h"
#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/Affine/Analysis/LoopAnalysis.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/LoopUtils.h"
#include "mlir/Dialect/SCF/Utils/Utils.h"
#include "mlir/Transforms/Inliner.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;
using namespace zirium;

extern "C" {

void zirium_live_values(MlirOperation root, ZiriumOnLiveValues rawVisit) {
  Owned visit(rawVisit);
  Liveness liveness(unwrap(root));
  unwrap(root)->walk<WalkOrder::PreOrder>([&](Block *block) {
    visit(wrap(block),
          lend<ZiriumValues>(llvm::to_vector(liveness.getLiveIn(block))),
          lend<ZiriumValues>(llvm::to_vector(liveness.getLiveOut(block))));
  });
}

void zirium_call_graph(MlirOperation root, ZiriumOnCall rawOnCall,
                       ZiriumOnComponent rawOnComponent) {
  Owned onCall(rawOnCall);
  Owned onComponent(rawOnComponent);
  SymbolTableCollection symbols;
  unwrap(root)->walk<WalkOrder::PreOrder>([&](CallOpInterface call) {
    auto caller = call->getParentOfType<CallableOpInterface>();
    auto callee = dyn_cast_if_present<CallableOpInterface>(
        call.resolveCallableInTable(&symbols));
    onCall(wrap(call.getOperation()), wrap(caller.getOperation()),
           wrap(callee.getOperation()));
  });

  const CallGraph graph(unwrap(root));
  for (auto it = llvm::scc_begin(&graph); !it.isAtEnd(); ++it) {
    SmallVector<Operation *> callables;
    for (const CallGraphNode *node : *it)
      if (!node->isExternal())
        callables.push_back(node->getCallableRegion()->getParentOp());
    onComponent(lend<ZiriumOps>(callables), it.hasCycle());
  }
}

bool zirium_slice(MlirOperation op, MlirValue value, ZiriumSliceOptions wanted,
                  ZiriumOpTest filter, ZiriumOpSink found) {
  BackwardSliceOptions options;
  options.filter = [admits = Owned(filter)](Operation *op) {
    return admits(wrap(op));
  };
  options.inclusive = wanted.inclusive;
  options.omitBlockArguments = !wanted.block_arguments;
  options.omitUsesFromAbove = !wanted.uses_from_above;
  SetVector<Operation *> slice;
  auto from = [&](auto start) {
    if (wanted.backward)
      return succeeded(getBackwardSlice(start, &slice, options));
    getForwardSlice(start, &slice, options);
    return true;
  };
  bool isComplete = op.ptr ? from(unwrap(op)) : from(unwrap(value));
  append(found, slice.getArrayRef());
  return isComplete;
}

bool zirium_sort_topologically(ZiriumOps ops, ZiriumOpSink sorted) {
  auto order = llvm::to_vector(unwrap(ops));
  bool isAcyclic = computeTopologicalSorting(order);
  append(sorted, order);
  return isAcyclic;
}

bool zirium_loop_trip_count(MlirOperation loop, uint64_t *count) {
  std::optional<uint64_t> trips;
  if (auto affine = dyn_cast<affine::AffineForOp>(unwrap(loop)))
    trips = affine::getConstantTripCount(affine);
  else if (auto wide = cast<scf::ForOp>(unwrap(loop)).getStaticTripCount())
    trips = wide->getLimitedValue();
  *count = trips.value_or(0);
  return trips.has_value();
}

bool zirium_loop_unroll(MlirOperation raw, uint64_t factor) {
  if (auto loop = dyn_cast<affine::AffineForOp>(unwrap(raw)))
    return succeeded(factor ? affine::loopUnrollByFactor(loop, factor)
                            : affine::loopUnrollFull(loop));
  auto loop = cast<scf::ForOp>(unwrap(raw));
  return factor ? succeeded(loopUnrollByFactor(loop, factor))
                : succeeded(loopUnrollFull(loop));
}

bool zirium_op_is_call(MlirOperation op) {
  return isa<CallOpInterface>(unwrap(op));
}

MlirRegion zirium_call_body(MlirOperation call) {
  auto callee = dyn_cast_if_present<CallableOpInterface>(
      cast<CallOpInterface>(unwrap(call)).resolveCallable());
  return wrap(callee ? callee.getCallableRegion() : nullptr);
}

bool zirium_op_may_have_many_blocks(MlirOperation op) {
  return !unwrap(op)->mightHaveTrait<OpTrait::SingleBlock>();
}

bool zirium_call_inline(MlirOperation call, MlirRegion body) {
  InlinerInterface inliner(unwrap(call)->getContext());
  return succeeded(inlineCall(
      inliner, InlinerConfig().getCloneCallback(),
      cast<CallOpInterface>(unwrap(call)),
      cast<CallableOpInterface>(unwrap(body)->getParentOp()), unwrap(body)));
}
}
