// The parser and the printer that MLIR lends to custom syntax.
#include "shim.h"

#include <cstring>

using namespace mlir;
using namespace zirium;

namespace {

OpAsmParser::UnresolvedOperand unresolved(const ZiriumOperand &operand) {
  return {SMLoc::getFromPointer(operand.place), unwrap(operand.name),
          operand.number};
}

OpAsmParser *of_op(ZiriumParser parser) {
  return static_cast<OpAsmParser *>(unwrap(parser));
}

OpAsmPrinter *of_op(ZiriumPrinter printer) {
  return static_cast<OpAsmPrinter *>(unwrap(printer));
}

const char *name_of(AsmParser *parser) {
  return parser->getNameLoc().getPointer();
}

ParseResult parse_token(AsmParser *parser, StringRef token) {
  switch (token.front()) {
  case '(':
    return parser->parseLParen();
  case ')':
    return parser->parseRParen();
  case '[':
    return parser->parseLSquare();
  case ']':
    return parser->parseRSquare();
  case '{':
    return parser->parseLBrace();
  case '}':
    return parser->parseRBrace();
  case '<':
    return parser->parseLess();
  case '>':
    return parser->parseGreater();
  case ':':
    return parser->parseColon();
  case ',':
    return parser->parseComma();
  case '=':
    return parser->parseEqual();
  case '+':
    return parser->parsePlus();
  case '-':
    return token == "->" ? parser->parseArrow() : parser->parseMinus();
  case '*':
    return parser->parseStar();
  case '/':
    return parser->parseSlash();
  case '?':
    return parser->parseQuestion();
  case '|':
    return parser->parseVerticalBar();
  case '.':
    return parser->parseEllipsis();
  default:
    return parser->parseKeyword(token);
  }
}

} // namespace

extern "C" {

// MLIR's lexer needs its buffer to end in a NUL, so this stays inside it.
MlirStringRef zirium_parser_window(ZiriumParser parser, size_t limit) {
  const char *start = name_of(unwrap(parser));
  return {start, strnlen(start, limit)};
}

size_t zirium_parser_offset(ZiriumParser parser) {
  return unwrap(parser)->getCurrentLocation().getPointer() -
         name_of(unwrap(parser));
}

size_t zirium_parser_result_count(ZiriumParser parser) {
  return of_op(parser)->getNumResults();
}

void zirium_parser_error_at(ZiriumParser parser, size_t offset,
                            MlirStringRef message) {
  unwrap(parser)->emitError(
      SMLoc::getFromPointer(name_of(unwrap(parser)) + offset), unwrap(message));
}

bool zirium_parser_token(ZiriumParser parser, MlirStringRef token) {
  return succeeded(parse_token(unwrap(parser), unwrap(token)));
}

bool zirium_parser_cross(ZiriumParser parser) {
  return succeeded(unwrap(parser)->parseXInDimensionList());
}

bool zirium_parser_skip_literal(ZiriumParser parser) {
  std::string text;
  if (succeeded(unwrap(parser)->parseOptionalString(&text)))
    return true;
  APInt integer;
  OptionalParseResult read = unwrap(parser)->parseOptionalInteger(integer);
  double real;
  return succeeded(read.has_value() ? *read : unwrap(parser)->parseFloat(real));
}

bool zirium_parser_operand(ZiriumParser parser, bool isUse,
                           ZiriumOperand *out) {
  OpAsmParser::UnresolvedOperand operand;
  if (of_op(parser)->parseOperand(operand, isUse))
    return false;
  *out = {operand.location.getPointer(), wrap(operand.name), operand.number};
  return true;
}

MlirType zirium_parser_type(ZiriumParser parser) {
  Type type;
  return wrap(unwrap(parser)->parseType(type) ? Type() : type);
}

MlirType zirium_parser_type_apart(ZiriumParser parser, MlirStringRef text) {
  return wrap(parseType(unwrap(text), unwrap(parser)->getContext()));
}

MlirAttribute zirium_parser_attribute_apart(ZiriumParser parser,
                                            MlirStringRef text) {
  return wrap(parseAttribute(unwrap(text), unwrap(parser)->getContext()));
}

MlirAttribute zirium_parser_attribute(ZiriumParser parser, MlirType type) {
  Attribute attribute;
  return wrap(unwrap(parser)->parseAttribute(attribute, unwrap(type))
                  ? Attribute()
                  : attribute);
}

MlirAttribute zirium_parser_symbol_name(ZiriumParser parser) {
  StringAttr name;
  return wrap(unwrap(parser)->parseSymbolName(name) ? Attribute()
                                                    : Attribute(name));
}

bool zirium_parser_dictionary(ZiriumParser parser,
                              ZiriumNamedAttributeSink out) {
  NamedAttrList entries;
  if (unwrap(parser)->parseOptionalAttrDict(entries))
    return false;
  append(out, entries.getAttrs());
  return true;
}

MlirLocation zirium_parser_location(ZiriumParser parser) {
  std::optional<Location> location;
  if (of_op(parser)->parseOptionalLocationSpecifier(location) || !location)
    return {};
  return wrap(*location);
}

MlirBlock zirium_parser_successor(ZiriumParser parser) {
  Block *block = nullptr;
  return wrap(of_op(parser)->parseSuccessor(block) ? nullptr : block);
}

bool zirium_parser_region(ZiriumParser parser, MlirRegion region,
                          ZiriumArguments arguments, bool isIsolated) {
  SmallVector<OpAsmParser::Argument> all;
  for (auto [name, type, location] : unwrap(arguments)) {
    all.push_back({unresolved(name), unwrap(type), {}, std::nullopt});
    if (location.ptr)
      all.back().sourceLoc = unwrap(location);
  }
  return succeeded(
      of_op(parser)->parseRegion(*unwrap(region), all, isIsolated));
}

ZiriumOpName zirium_parsed_op_name(ZiriumParsedOp op) {
  return wrap(unwrap(op)->name);
}

MlirLocation zirium_parsed_op_location(ZiriumParsedOp op) {
  return wrap(unwrap(op)->location);
}

MlirRegion zirium_parsed_op_add_region(ZiriumParsedOp state) {
  return wrap(unwrap(state)->addRegion());
}

bool zirium_parser_finish(ZiriumParser parser, ZiriumParsedOp op,
                          ZiriumOperands operands, ZiriumTypes operandTypes,
                          ZiriumTypes results, ZiriumNamedAttributes attributes,
                          ZiriumBlocks successors) {
  OperationState *state = unwrap(op);
  state->addTypes(unwrap(results));
  state->addAttributes(unwrap(attributes));
  state->addSuccessors(unwrap(successors));
  return succeeded(of_op(parser)->resolveOperands(
      llvm::map_to_vector(unwrap(operands), unresolved), unwrap(operandTypes),
      unwrap(parser)->getNameLoc(), state->operands));
}

void zirium_printer_text(ZiriumPrinter printer, MlirStringRef text) {
  unwrap(printer)->getStream() << unwrap(text);
}

void zirium_printer_operand(ZiriumPrinter printer, MlirValue value) {
  of_op(printer)->printOperand(unwrap(value));
}

void zirium_printer_type(ZiriumPrinter printer, MlirType type) {
  unwrap(printer)->printType(unwrap(type));
}

void zirium_printer_attribute(ZiriumPrinter printer, MlirAttribute attribute,
                              bool withType) {
  if (withType)
    unwrap(printer)->printAttribute(unwrap(attribute));
  else
    unwrap(printer)->printAttributeWithoutType(unwrap(attribute));
}

bool zirium_printer_alias(ZiriumPrinter printer, MlirAttribute attribute) {
  return succeeded(unwrap(printer)->printAlias(unwrap(attribute)));
}

void zirium_printer_symbol_name(ZiriumPrinter printer, MlirStringRef name) {
  unwrap(printer)->printSymbolName(unwrap(name));
}

void zirium_printer_dictionary(ZiriumPrinter printer,
                               ZiriumNamedAttributes entries) {
  of_op(printer)->printOptionalAttrDict(unwrap(entries));
}

void zirium_printer_successor(ZiriumPrinter printer, MlirBlock block) {
  of_op(printer)->printSuccessor(unwrap(block));
}

void zirium_printer_argument(ZiriumPrinter printer, MlirValue argument) {
  of_op(printer)->printRegionArgument(cast<BlockArgument>(unwrap(argument)));
}

void zirium_printer_share_names(ZiriumPrinter printer, MlirRegion region,
                                MlirBlock source) {
  of_op(printer)->shadowRegionArgs(*unwrap(region),
                                   unwrap(source)->getArguments());
}

void zirium_printer_region(ZiriumPrinter printer, MlirRegion region,
                           bool withArguments, bool withTerminator) {
  of_op(printer)->printRegion(*unwrap(region), withArguments, withTerminator,
                              /*printEmptyBlock=*/withArguments);
}
}
