// Turns the C types of zirium.h into MLIR's and back. build.rs includes
// upstream.h before it.
#pragma once

#include "zirium.h"

// With this, a definition compiles only if zirium.h declares it just so.
#ifdef __clang__
#pragma clang diagnostic error "-Wmissing-prototypes"
#else
#pragma GCC diagnostic error "-Wmissing-declarations"
#endif

DEFINE_C_API_PTR_METHODS(ZiriumConverter, mlir::TypeConverter)
DEFINE_C_API_PTR_METHODS(ZiriumParser, mlir::AsmParser)
DEFINE_C_API_PTR_METHODS(ZiriumParsedOp, mlir::OperationState)
DEFINE_C_API_PTR_METHODS(ZiriumPrinter, mlir::AsmPrinter)

inline ZiriumOpName wrap(mlir::OperationName name) {
  return {name.getAsOpaquePointer()};
}

inline mlir::OperationName unwrap(ZiriumOpName name) {
  return mlir::OperationName::getFromOpaquePointer(name.ptr);
}

inline mlir::NamedAttribute unwrap(MlirNamedAttribute named) {
  return {unwrap(named.name), unwrap(named.attribute)};
}

namespace zirium {

template <typename Item> auto native(Item item, int) -> decltype(unwrap(item));
template <typename Item> Item native(Item, long);
template <typename List> List listOf(void (*extend)(void *, List));

// What a list's items are to C++: their unwrapped type, if they have one.
// Unwrapping keeps the bits, so a list is never copied.
template <typename List> using ItemOf = decltype(native(*List().items, 0));
template <typename Sink> using ListOf = decltype(listOf(Sink().extend));

} // namespace zirium

template <typename List, typename = decltype(List::items)>
auto unwrap(List list) {
  using Item = zirium::ItemOf<List>;
  static_assert(sizeof(Item) == sizeof(*list.items));
  return llvm::ArrayRef(reinterpret_cast<const Item *>(list.items), list.count);
}

namespace zirium {

template <typename List> List lend(llvm::ArrayRef<ItemOf<List>> items) {
  static_assert(sizeof(ItemOf<List>) == sizeof(*List().items));
  return {reinterpret_cast<decltype(List::items)>(items.data()), items.size()};
}

template <typename Sink>
void append(Sink sink, llvm::ArrayRef<ItemOf<ListOf<Sink>>> items) {
  sink.extend(sink.list, lend<ListOf<Sink>>(items));
}

inline void write(ZiriumByteSink sink, llvm::StringRef text) {
  append(sink, {text.data(), text.size()});
}

// A sink that appends to `list`.
template <typename Sink>
Sink into(llvm::SmallVectorImpl<ItemOf<ListOf<Sink>>> &list) {
  return {
      &list, [](void *raw, ListOf<Sink> more) {
        llvm::append_range(
            *static_cast<llvm::SmallVectorImpl<ItemOf<ListOf<Sink>>> *>(raw),
            unwrap(more));
      }};
}

// Every callback that Rust passes belongs in one of these, which drops it.
template <typename Callback> class Owned {
public:
  Owned(Callback callback)
      : data(callback.data, callback.drop), call(callback.call) {}

  template <typename... Args> auto operator()(Args... args) const {
    return call(data.get(), args...);
  }

private:
  std::shared_ptr<void> data;
  decltype(Callback::call) call;
};

// An interface model whose methods are filled in afterwards.
template <typename Base> struct Blank : Base::Concept {
  using Interface = Base;
  Blank() : Base::Concept{} {}
};

} // namespace zirium
