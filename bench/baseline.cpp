// The benchmarks' work in plain C++, on the same MLIR.
//
//   baseline TASK INPUT IRDL OUTPUT REPEATS
//
// Prints the seconds of each repeat, then the growth of its peak memory in
// bytes, and writes the resulting IR to OUTPUT.
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/IRDL/IR/IRDL.h"
#include "mlir/Dialect/IRDL/IRDLLoading.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/Format.h"

#include <chrono>
#include <fstream>
#include <sstream>

using namespace mlir;

namespace {

using Rewriter = ConversionPatternRewriter;
using Operands = ArrayRef<Value>;

template <typename Body> struct Lowering final : ConversionPattern {
  Lowering(const TypeConverter &types, StringRef root, MLIRContext *context,
           Body body)
      : ConversionPattern(types, root, 1, context), body(body) {}

  LogicalResult matchAndRewrite(Operation *op, Operands operands,
                                Rewriter &rewriter) const override {
    rewriter.replaceOp(op, body(op, operands, rewriter));
    return success();
  }

  Body body;
};

template <typename Op>
Operation *binary(Operation *op, Operands operands, Rewriter &rewriter) {
  return Op::create(rewriter, op->getLoc(), operands[0], operands[1]);
}

Operation *integer(Operation *op, Type type, int value, Rewriter &rewriter) {
  return arith::ConstantOp::create(rewriter, op->getLoc(),
                                   rewriter.getIntegerAttr(type, value));
}

void addPatterns(RewritePatternSet &set, const TypeConverter &types) {
  auto add = [&](StringRef root, auto body) {
    set.add<Lowering<decltype(body)>>(types, root, set.getContext(), body);
  };
  add("tally.next", [](Operation *op, Operands in, Rewriter &rewriter) {
    Value one = integer(op, in[0].getType(), 1, rewriter)->getResult(0);
    return binary<arith::AddIOp>(op, {in[0], one}, rewriter);
  });
  add("tally.sum", binary<arith::AddIOp>);
  add("mix.add", binary<arith::AddIOp>);
  add("mix.mul", binary<arith::MulIOp>);
  add("mix.const", [](Operation *op, Operands, Rewriter &rewriter) {
    auto value = op->getAttrOfType<IntegerAttr>("value");
    return arith::ConstantOp::create(rewriter, op->getLoc(), value)
        .getOperation();
  });
  add("mix.yield", [](Operation *op, Operands in, Rewriter &rewriter) {
    return scf::YieldOp::create(rewriter, op->getLoc(), in).getOperation();
  });
  add("mix.repeat", [&types](Operation *op, Operands in, Rewriter &rewriter) {
    Value zero = integer(op, in[0].getType(), 0, rewriter)->getResult(0);
    Value one = integer(op, in[0].getType(), 1, rewriter)->getResult(0);
    OperationState state(op->getLoc(), "scf.for", {zero, in[0], one, in[1]},
                         in[1].getType());
    state.addRegion();
    Operation *loop = rewriter.create(state);
    Region &body = loop->getRegion(0);
    rewriter.inlineRegionBefore(op->getRegion(0), body, body.end());
    (void)rewriter.convertRegionTypes(&body, types);
    return loop;
  });
}

LogicalResult convert(ModuleOp module, bool mixed, bool byFunction) {
  MLIRContext *context = module.getContext();
  TypeConverter types;
  types.addConversion([&](Type type) -> Type {
    bool isNum = type.getDialect().getNamespace() == "mix";
    return isNum ? IntegerType::get(context, 64) : type;
  });
  ConversionTarget target(*context);
  target.addLegalDialect("builtin", "func", "arith", "scf");
  target.addIllegalDialect("tally", "mix");
  RewritePatternSet patterns(context);
  addPatterns(patterns, types);
  if (mixed) {
    populateFunctionOpInterfaceTypeConversionPattern<func::FuncOp>(patterns,
                                                                   types);
    populateReturnOpTypeConversionPattern(patterns, types);
    target.addDynamicallyLegalOp<func::FuncOp>([&](func::FuncOp function) {
      return types.isSignatureLegal(function.getFunctionType());
    });
    target.addDynamicallyLegalOp<func::ReturnOp>(
        [&](Operation *op) { return types.isLegal(op); });
  }
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::AfterPatterns;
  FrozenRewritePatternSet frozen(std::move(patterns));
  SmallVector<Operation *> roots{module};
  if (byFunction)
    roots = llvm::to_vector(llvm::make_pointer_range(*module.getBody()));
  for (Operation *root : roots)
    if (failed(applyFullConversion(root, target, frozen, config)))
      return failure();
  return verify(module);
}

LogicalResult build(ModuleOp module) {
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  Location at =
      FileLineColLoc::get(builder.getContext(), __FILE__, __LINE__, 0);
  Type i32 = builder.getI32Type();
  auto function = func::FuncOp::create(builder, at, "chain",
                                       builder.getFunctionType(i32, i32));
  builder.setInsertionPointToEnd(function.addEntryBlock());
  Value first = function.getArgument(0), last = first;
  for (int count = 0; count < 100000; count++)
    last = arith::AddIOp::create(builder, at, last, first);
  func::ReturnOp::create(builder, at, last);
  return verify(module);
}

std::string read(const char *path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

long statusBytes(StringRef field) {
  std::string status = read("/proc/self/status");
  return 1024 * atol(status.c_str() + status.find(field) + field.size());
}

} // namespace

int main(int count, char **arguments) {
  if (count != 6)
    return 2;
  StringRef task = arguments[1];
  bool byFunction = task.consume_back("-by-function");
  std::string source = read(arguments[2]), printed;
  long idle = statusBytes("VmRSS:"), peak = 0;

  for (int repeat = 0; repeat < atoi(arguments[5]); repeat++) {
    MLIRContext context;
    context.loadDialect<arith::ArithDialect, func::FuncDialect,
                        irdl::IRDLDialect, scf::SCFDialect>();
    auto schema = parseSourceString<ModuleOp>(read(arguments[3]), &context);
    if (!schema || failed(irdl::loadDialects(*schema)))
      return 1;

    // IRDL cannot declare a terminator, so the loops would not verify.
    ParserConfig parsing(&context, /*verifyAfterParse=*/task != "mixed");
    OwningOpRef<ModuleOp> module;
    auto parse = [&] {
      module = parseSourceString<ModuleOp>(source, parsing);
      return success(bool(module));
    };
    auto print = [&] {
      printed.clear();
      llvm::raw_string_ostream(printed) << *module;
      return success();
    };
    auto optimize = [&] {
      PassManager passes(&context);
      passes.addNestedPass<func::FuncOp>(createCSEPass());
      passes.addNestedPass<func::FuncOp>(createCanonicalizerPass());
      return passes.run(*module);
    };
    if (task != "parse" && failed(parse()))
      return 1;

    auto start = std::chrono::steady_clock::now();
    LogicalResult result = task == "parse"    ? parse()
                           : task == "print"  ? print()
                           : task == "passes" ? optimize()
                           : task == "build"  ? build(*module)
                           : task == "verify"
                               ? verify(*module)
                               : convert(*module, task == "mixed", byFunction);
    std::chrono::duration<double> time =
        std::chrono::steady_clock::now() - start;
    if (failed(result))
      return 1;
    llvm::outs() << llvm::format("%.6f\n", time.count());
    if (repeat == 0) {
      peak = statusBytes("VmHWM:") - idle;
      (void)print();
      std::ofstream(arguments[4]) << printed;
    }
  }
  llvm::outs() << peak << "\n";
}
