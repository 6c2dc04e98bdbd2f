// What an op tells the printer: names for its values, and the dialect whose
// prefix its regions leave out.
#include "interfaces.h"

#include <mutex>

using namespace mlir;
using namespace zirium;

namespace {

// MLIR asks for a default dialect without saying of which op, so each dialect
// needs a function of its own.
constexpr size_t mostDefaults = 256;
std::string defaults[mostDefaults];

template <size_t Index> StringRef defaultAt() {
  return printsGenerically ? StringRef() : defaults[Index];
}

template <size_t... All> auto defaultsAt(std::index_sequence<All...>) {
  return std::array{&defaultAt<All>...};
}

OpAsmOpInterface::Concept &model(ZiriumOpName name) {
  auto &model = implement<OpAsmOpInterface>(name);
  if (!model.getDefaultDialect)
    model = {[](auto *, Operation *, auto) {},
             [](auto *, Operation *, Region &, auto) {},
             [](auto *, Operation *, auto) {}, [] { return StringRef(); }};
  return model;
}

} // namespace

extern "C" {

void zirium_attach_names(ZiriumOpName name, ZiriumNameValues query) {
  METHOD(ask, query);
  static constexpr auto give = [](Operation *op, Region *region,
                                  ValueRange values, OpAsmSetValueNameFn set) {
    SmallVector<Attribute> names;
    ask(wrap(op), wrap(region), into<ZiriumAttributeSink>(names));
    for (auto [value, text] : llvm::zip(values, names))
      set(value, cast<StringAttr>(text));
  };
  model(name).getAsmResultNames = [](auto *, Operation *op, auto set) {
    give(op, nullptr, op->getResults(), set);
  };
  model(name).getAsmBlockArgumentNames = [](auto *, Operation *op,
                                            Region &region, auto set) {
    give(op, &region, region.getArguments(), set);
  };
}

bool zirium_attach_default_dialect(ZiriumOpName name, MlirStringRef dialect) {
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  auto *slot = llvm::find_if(defaults, [&](StringRef taken) {
    return taken.empty() || taken == unwrap(dialect);
  });
  if (slot == std::end(defaults))
    return false;
  if (slot->empty())
    *slot = unwrap(dialect);
  model(name).getDefaultDialect =
      defaultsAt(std::make_index_sequence<mostDefaults>())[slot - defaults];
  return true;
}
}
