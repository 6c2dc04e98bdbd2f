// The C++ twins of the types in src/ffi. MLIR's value types and LLVM's array
// views are plain pointers and lengths, so they cross the boundary as they are.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <memory>
#include <type_traits>

#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"

namespace zirium {

using llvm::ArrayRef;
using llvm::SmallVector;
using llvm::StringRef;

static_assert(std::is_trivially_copyable_v<ArrayRef<char>> &&
              sizeof(ArrayRef<char>) == 2 * sizeof(void *));
static_assert(std::is_trivially_copyable_v<StringRef> &&
              sizeof(StringRef) == 2 * sizeof(void *));

// A list that one side owns and the other appends to.
template <typename T> struct Sink {
  void *list;
  void (*extend)(void *list, ArrayRef<T> items);

  static Sink into(llvm::SmallVectorImpl<T> &list) {
    return {&list, [](void *list, ArrayRef<T> items) {
              static_cast<llvm::SmallVectorImpl<T> *>(list)->append(
                  items.begin(), items.end());
            }};
  }

  void append(ArrayRef<T> items) const { extend(list, items); }
  void push(const T &item) const { append(ArrayRef<T>(item)); }
};

inline void write(Sink<char> sink, StringRef text) {
  sink.append({text.data(), text.size()});
}

// A Rust closure. Taken by reference it is lent for the call; taken by value
// it is ours, and belongs in an Owned.
template <typename Args, typename Result = void> struct Closure {
  void *data;
  Result (*call)(void *data, const Args *args);
  void (*drop)(void *data);

  Result operator()(const Args &args) const { return call(data, &args); }
};

template <typename Args, typename Result = void> class Owned {
public:
  Owned(Closure<Args, Result> closure)
      : data(closure.data, closure.drop), call(closure.call) {}

  Result operator()(const Args &args) const { return call(data.get(), &args); }

private:
  std::shared_ptr<void> data;
  Result (*call)(void *data, const Args *args);
};

} // namespace zirium
