// Plugins, and the registries that they fill.
#include "shim.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;
using namespace zirium;

extern "C" {

void zirium_registry_names(MlirDialectRegistry registry,
                           ZiriumStringSink names) {
  for (StringRef name : unwrap(registry)->getDialectNames())
    append(names, name);
}

MlirTypeID zirium_dialect_identity(MlirContext context, MlirStringRef name) {
  Dialect *dialect = unwrap(context)->getOrLoadDialect(unwrap(name));
  return dialect ? wrap(dialect->getTypeID()) : MlirTypeID{};
}

bool zirium_pass_is_registered(MlirStringRef flag) {
  return PassInfo::lookup(unwrap(flag)) ||
         PassPipelineInfo::lookup(unwrap(flag));
}

ZiriumPluginInfo zirium_plugin_info(void *entry, bool forDialects) {
  auto flatten = [](auto info) -> ZiriumPluginInfo {
    auto [api, name, version, enlist] = info;
    return {api, MLIR_PLUGIN_API_VERSION, name, version,
            reinterpret_cast<void *>(enlist)};
  };
  return forDialects
             ? flatten(reinterpret_cast<decltype(&mlirGetDialectPluginInfo)>(
                   entry)())
             : flatten(
                   reinterpret_cast<decltype(&mlirGetPassPluginInfo)>(entry)());
}

void zirium_plugin_enlist(void *enlist, MlirDialectRegistry registry) {
  using ForDialects =
      decltype(DialectPluginLibraryInfo::registerDialectRegistryCallbacks);
  using ForPasses =
      decltype(PassPluginLibraryInfo::registerPassRegistryCallbacks);
  if (registry.ptr)
    reinterpret_cast<ForDialects>(enlist)(unwrap(registry));
  else
    reinterpret_cast<ForPasses>(enlist)();
}
}
