// What the C API lacks for builtin attributes, such as integers of any width.
#include "shim.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Location.h"

using namespace mlir;
using namespace zirium;

extern "C" {

Attribute zirium_integer_attr(Type type, uint32_t width,
                              ArrayRef<uint64_t> words) {
  return IntegerAttr::get(type, APInt(width, words));
}

void zirium_integer_attr_words(IntegerAttr attribute, Sink<uint64_t> words) {
  APInt value = attribute.getValue();
  words.append({value.getRawData(), value.getNumWords()});
}

Attribute zirium_dense_array(Type element, int64_t count,
                             ArrayRef<char> bytes) {
  return DenseArrayAttr::get(element.getContext(), element, count, bytes);
}

Type zirium_dense_array_parts(Attribute attribute, Sink<char> bytes) {
  auto array = dyn_cast<DenseArrayAttr>(attribute);
  if (!array)
    return {};
  bytes.append(array.getRawData());
  return array.getElementType();
}

bool zirium_dense_elements_bytes(Attribute attribute, Sink<char> bytes) {
  auto elements = dyn_cast<DenseIntOrFPElementsAttr>(attribute);
  if (elements)
    bytes.append(elements.getRawData());
  return bool(elements);
}

void zirium_dense_elements_values(DenseElementsAttr elements, size_t count,
                                  Sink<Attribute> values) {
  auto next = elements.value_begin<Attribute>();
  for (size_t index = 0; index < count; ++index)
    values.push(*next++);
}

void zirium_fused_location_parts(FusedLoc location, Sink<Location> parts) {
  parts.append(location.getLocations());
}

Type zirium_attribute_type(Attribute attribute) {
  auto typed = dyn_cast<TypedAttr>(attribute);
  return typed ? typed.getType() : Type();
}
}
