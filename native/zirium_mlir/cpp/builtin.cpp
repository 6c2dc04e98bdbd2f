// What the C API lacks for builtin attributes, such as integers of any width.
#include "shim.h"

#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace zirium;

extern "C" {

MlirAttribute zirium_integer_attr(MlirType type, uint32_t width,
                                  ZiriumWords words) {
  return wrap(IntegerAttr::get(unwrap(type), APInt(width, unwrap(words))));
}

void zirium_integer_attr_words(MlirAttribute attribute, ZiriumWordSink words) {
  APInt value = cast<IntegerAttr>(unwrap(attribute)).getValue();
  append(words, {value.getRawData(), value.getNumWords()});
}

MlirAttribute zirium_dense_array(MlirType element, int64_t count,
                                 ZiriumBytes bytes) {
  return wrap(DenseArrayAttr::get(unwrap(element).getContext(), unwrap(element),
                                  count, unwrap(bytes)));
}

MlirType zirium_dense_array_parts(MlirAttribute attribute, ZiriumBytes *bytes) {
  auto array = dyn_cast<DenseArrayAttr>(unwrap(attribute));
  if (!array)
    return {};
  *bytes = lend<ZiriumBytes>(array.getRawData());
  return wrap(array.getElementType());
}

bool zirium_dense_elements_bytes(MlirAttribute attribute,
                                 ZiriumByteSink bytes) {
  auto elements = dyn_cast<DenseIntOrFPElementsAttr>(unwrap(attribute));
  if (elements)
    append(bytes, elements.getRawData());
  return bool(elements);
}

bool zirium_dense_resource_bytes(MlirAttribute attribute,
                                 ZiriumByteSink bytes) {
  auto resource = dyn_cast<DenseResourceElementsAttr>(unwrap(attribute));
  const AsmResourceBlob *blob =
      resource ? resource.getRawHandle().getBlob() : nullptr;
  if (blob)
    append(bytes, blob->getData());
  return blob;
}

void zirium_dense_elements_values(MlirAttribute elements, size_t count,
                                  ZiriumAttributeSink values) {
  auto next =
      cast<DenseElementsAttr>(unwrap(elements)).value_begin<Attribute>();
  for (size_t index = 0; index < count; ++index)
    append(values, *next++);
}

MlirType zirium_attribute_type(MlirAttribute attribute) {
  auto typed = dyn_cast<TypedAttr>(unwrap(attribute));
  return wrap(typed ? typed.getType() : Type());
}
}
