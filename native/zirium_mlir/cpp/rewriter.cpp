// RewriterBase calls that the C API lacks.
#include "shim.h"

#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace zirium;

namespace {

// A null op or block stands for the end.
Block::iterator place(Block *block, Operation *before) {
  return before ? before->getIterator() : block->end();
}

Region::iterator place(Region *region, Block *before) {
  return before ? before->getIterator() : region->end();
}

} // namespace

extern "C" {

void zirium_rewriter_insert_op(RewriterBase *rewriter, Operation *op,
                               Block *block, Operation *before) {
  rewriter->setInsertionPoint(block, place(block, before));
  rewriter->insert(op);
}

void zirium_rewriter_move_op(RewriterBase *rewriter, Operation *op,
                             Block *block, Operation *before) {
  rewriter->moveOpBefore(op, block, place(block, before));
}

void zirium_rewriter_announce_op(RewriterBase *rewriter, Operation *op) {
  if (auto *listener = rewriter->getListener())
    listener->notifyOperationInserted(op, {});
}

void zirium_rewriter_announce_block(RewriterBase *rewriter, Block *block) {
  if (auto *listener = rewriter->getListener())
    listener->notifyBlockInserted(block, nullptr, {});
}

void zirium_region_link_block(Region *region, Block *block, Block *before) {
  region->getBlocks().insert(place(region, before), block);
}

void zirium_rewriter_move_block(RewriterBase *rewriter, Block *block,
                                Region *region, Block *before) {
  rewriter->moveBlockBefore(block, region, place(region, before));
}

void zirium_rewriter_inline_block(RewriterBase *rewriter, Block *source,
                                  Block *block, Operation *before,
                                  ArrayRef<Value> arguments) {
  rewriter->clearInsertionPoint();
  rewriter->inlineBlockBefore(source, block, place(block, before), arguments);
}
}
