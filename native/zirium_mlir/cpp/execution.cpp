// LLVM's code generator and JIT. The C API drops their errors, or aborts.
#include "shim.h"

#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/IR/Operation.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace zirium;

namespace {

bool report(llvm::Error failure, Sink<char> error) {
  if (!failure)
    return true;
  write(error, llvm::toString(std::move(failure)));
  return false;
}

// The JIT uses every feature of this CPU. Exported code runs on any CPU of the
// same architecture.
std::unique_ptr<llvm::TargetMachine> target(bool thisCpu, uint32_t optLevel,
                                            Sink<char> error) {
  static bool initialized = !llvm::InitializeNativeTarget() &&
                            !llvm::InitializeNativeTargetAsmPrinter() &&
                            !llvm::InitializeNativeTargetAsmParser();
  (void)initialized;

  using Builder = llvm::orc::JITTargetMachineBuilder;
  auto builder = thisCpu ? Builder::detectHost()
                         : Builder(llvm::Triple(llvm::sys::getProcessTriple()));
  if (!report(builder.takeError(), error))
    return nullptr;
  builder->setCodeGenOptLevel(static_cast<llvm::CodeGenOptLevel>(optLevel));
  if (!thisCpu) {
    builder->setRelocationModel(llvm::Reloc::PIC_);
    builder->setCodeModel(llvm::CodeModel::Small);
    builder->getOptions().EmulatedTLS = false;
  }
  auto machine = builder->createTargetMachine();
  return report(machine.takeError(), error) ? std::move(*machine) : nullptr;
}

void registerTranslations(Operation *module) {
  DialectRegistry registry;
  registerAllToLLVMIRTranslations(registry);
  module->getContext()->appendDialectRegistry(registry);
}

} // namespace

extern "C" {

bool zirium_load_library(StringRef path, Sink<char> error) {
  std::string message;
  auto library = llvm::sys::DynamicLibrary::getPermanentLibrary(
      path.str().c_str(), &message);
  write(error, message);
  return library.isValid();
}

ExecutionEngine *zirium_jit_create(Operation *module, uint32_t optLevel,
                                   ArrayRef<StringRef> libraries,
                                   Sink<char> error) {
  auto machine = target(true, optLevel, error);
  if (!machine)
    return nullptr;
  registerTranslations(module);
  auto optimize = makeOptimizingTransformer(optLevel, 0, machine.get());
  ExecutionEngineOptions options;
  options.transformer = optimize;
  options.sharedLibPaths = libraries;
  options.enablePerfNotificationListener = false;
  auto engine = ExecutionEngine::create(module, options, std::move(machine));
  return report(engine.takeError(), error) ? engine->release() : nullptr;
}

void *zirium_jit_lookup(ExecutionEngine *engine, StringRef symbol,
                        Sink<char> error) {
  auto address = engine->lookup(symbol);
  return report(address.takeError(), error) ? *address : nullptr;
}

void zirium_jit_initialize(ExecutionEngine *engine) { engine->initialize(); }

void zirium_jit_destroy(ExecutionEngine *engine) { delete engine; }

// Level 0 gives the translation as it is.
bool zirium_export(Operation *module, uint32_t optLevel, bool object,
                   Sink<char> output, Sink<char> error) {
  auto machine = target(false, optLevel, error);
  if (!machine)
    return false;
  registerTranslations(module);
  llvm::LLVMContext context;
  auto translated = translateModuleToLLVMIR(module, context);
  if (!translated)
    return false;
  if (object || optLevel > 0) {
    ExecutionEngine::setupTargetTripleAndDataLayout(translated.get(),
                                                    machine.get());
    auto optimize = makeOptimizingTransformer(optLevel, 0, machine.get());
    if (!report(optimize(translated.get()), error))
      return false;
  }

  SmallVector<char> bytes;
  llvm::raw_svector_ostream stream(bytes);
  if (object) {
    llvm::legacy::PassManager generator;
    if (machine->addPassesToEmitFile(generator, stream, nullptr,
                                     llvm::CodeGenFileType::ObjectFile))
      return false;
    generator.run(*translated);
  } else {
    translated->print(stream, nullptr);
  }
  output.append(bytes);
  return true;
}
}
