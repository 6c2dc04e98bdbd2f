// RewriterBase calls that the C API lacks.
#include "shim.h"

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

void zirium_rewriter_insert_op(MlirRewriterBase rewriter, MlirOperation op,
                               MlirBlock block, MlirOperation before) {
  unwrap(rewriter)->setInsertionPoint(unwrap(block),
                                      place(unwrap(block), unwrap(before)));
  unwrap(rewriter)->insert(unwrap(op));
}

void zirium_rewriter_move_op(MlirRewriterBase rewriter, MlirOperation op,
                             MlirBlock block, MlirOperation before) {
  unwrap(rewriter)->moveOpBefore(unwrap(op), unwrap(block),
                                 place(unwrap(block), unwrap(before)));
}

void zirium_rewriter_announce_op(MlirRewriterBase rewriter, MlirOperation op) {
  if (auto *listener = unwrap(rewriter)->getListener())
    listener->notifyOperationInserted(unwrap(op), {});
}

void zirium_rewriter_announce_block(MlirRewriterBase rewriter,
                                    MlirBlock block) {
  if (auto *listener = unwrap(rewriter)->getListener())
    listener->notifyBlockInserted(unwrap(block), nullptr, {});
}

void zirium_region_link_block(MlirRegion region, MlirBlock block,
                              MlirBlock before) {
  unwrap(region)->getBlocks().insert(place(unwrap(region), unwrap(before)),
                                     unwrap(block));
}

void zirium_rewriter_move_block(MlirRewriterBase rewriter, MlirBlock block,
                                MlirRegion region, MlirBlock before) {
  unwrap(rewriter)->moveBlockBefore(unwrap(block), unwrap(region),
                                    place(unwrap(region), unwrap(before)));
}

void zirium_rewriter_inline_block(MlirRewriterBase rewriter, MlirBlock source,
                                  MlirBlock block, MlirOperation before,
                                  ZiriumValues arguments) {
  unwrap(rewriter)->clearInsertionPoint();
  unwrap(rewriter)->inlineBlockBefore(unwrap(source), unwrap(block),
                                      place(unwrap(block), unwrap(before)),
                                      unwrap(arguments));
}
}
