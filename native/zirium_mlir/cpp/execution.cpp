// LLVM's code generator and JIT. The C API drops their errors, or aborts.
#include "shim.h"

#include "mlir/CAPI/ExecutionEngine.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace zirium;

namespace {

bool report(llvm::Error failure, ZiriumByteSink error) {
  if (!failure)
    return true;
  write(error, llvm::toString(std::move(failure)));
  return false;
}

// The JIT uses every feature of this CPU. Exported code runs on any CPU of the
// same architecture.
std::unique_ptr<llvm::TargetMachine> target(bool thisCpu, uint32_t optLevel,
                                            ZiriumByteSink error) {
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

bool zirium_load_library(MlirStringRef path, ZiriumByteSink error) {
  std::string message;
  auto library = llvm::sys::DynamicLibrary::getPermanentLibrary(
      unwrap(path).str().c_str(), &message);
  write(error, message);
  return library.isValid();
}

MlirExecutionEngine zirium_jit_create(MlirOperation module, uint32_t optLevel,
                                      ZiriumStrings libraries,
                                      ZiriumByteSink error) {
  auto machine = target(true, optLevel, error);
  if (!machine)
    return {};
  registerTranslations(unwrap(module));
  auto optimize = makeOptimizingTransformer(optLevel, 0, machine.get());
  ExecutionEngineOptions options;
  options.transformer = optimize;
  options.sharedLibPaths = unwrap(libraries);
  options.enablePerfNotificationListener = false;
  auto engine =
      ExecutionEngine::create(unwrap(module), options, std::move(machine));
  return wrap(report(engine.takeError(), error) ? engine->release() : nullptr);
}

void *zirium_jit_lookup(MlirExecutionEngine engine, MlirStringRef symbol,
                        ZiriumByteSink error) {
  auto address = unwrap(engine)->lookup(unwrap(symbol));
  return report(address.takeError(), error) ? *address : nullptr;
}

bool zirium_export(MlirOperation module, uint32_t optLevel, bool object,
                   ZiriumByteSink output, ZiriumByteSink error) {
  auto machine = target(false, optLevel, error);
  if (!machine)
    return false;
  registerTranslations(unwrap(module));
  llvm::LLVMContext context;
  auto translated = translateModuleToLLVMIR(unwrap(module), context);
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
  append(output, bytes);
  return true;
}
}
