// Puts the questions of upstream's interfaces to Rust, which checks each answer
// against the op.
#pragma once

#include "interfaces.h"

#define ASK(question, ...)                                                     \
  zirium::answers.question.call(zirium::answers.question.data, __VA_ARGS__)

namespace zirium {

extern ZiriumAnswers answers;

inline ZiriumSpan part(mlir::Operation *op, ZiriumPart which,
                       size_t index = 0) {
  return ASK(part, wrap(op), which, index);
}

inline bool test(mlir::Operation *op, ZiriumTest which, size_t index = 0,
                 mlir::Operation *other = nullptr) {
  return ASK(test, wrap(op), which, index, wrap(other));
}

mlir::MutableOperandRange operands(mlir::Operation *op, const ZiriumSpan &span);
llvm::SmallVector<mlir::OpFoldResult> facts(mlir::Operation *op,
                                            ZiriumFact which);
llvm::SmallVector<uint64_t>
listing(mlir::Operation *op, ZiriumListing which, size_t index = 0,
        llvm::ArrayRef<mlir::Attribute> constants = {});

template <typename Kind> Kind fact(mlir::Operation *op, ZiriumFact which) {
  auto found = facts(op, which);
  return found.empty()
             ? Kind()
             : llvm::cast<Kind>(llvm::cast<mlir::Attribute>(found[0]));
}

template <typename Concept>
auto linkBases(Concept &model, mlir::detail::InterfaceMap &all, int)
    -> decltype(model.initializeInterfaceConcept(all)) {
  model.initializeInterfaceConcept(all);
}
template <typename Concept>
void linkBases(Concept &, mlir::detail::InterfaceMap &, long) {}

// Gives the op the stand-in's methods. It must have the interface's bases.
template <typename Interface, typename Self> void adopt(ZiriumOpName name) {
  auto &model = implement<Interface>(name);
  model = typename Interface::template Model<Self>();
  auto *impl = static_cast<mlir::OperationName::Impl *>(name.ptr);
  linkBases(model, impl->getInterfaceMap(), 0);
}

// One of MLIR's interfaces, as `ZiriumInterface` names it.
struct Entry {
  mlir::TypeID id;
  void (*attach)(ZiriumOpName) = nullptr;
  mlir::LogicalResult (*verify)(mlir::Operation *) = nullptr;
};

template <typename Interface, typename Self>
Entry entry(mlir::LogicalResult (*verify)(mlir::Operation *) = nullptr) {
  return {Interface::getInterfaceID(), adopt<Interface, Self>, verify};
}

Entry symbolUser(), call(), callable(), function();
Entry branch(), regionBranch(), regionTerminator(), loop(), intRange();
Entry allocation(), memoryAccess(), destinationStyle(), bufferizable();

} // namespace zirium
