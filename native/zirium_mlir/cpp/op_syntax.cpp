// The parser and the printer that MLIR lends to an op's custom syntax.
#include "shim.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/OpImplementation.h"

#include <cstring>

using namespace mlir;
using namespace zirium;

namespace {

using Operand = OpAsmParser::UnresolvedOperand;
static_assert(std::is_trivially_copyable_v<Operand> &&
              sizeof(Operand) == 4 * sizeof(void *));

struct Argument {
  Operand name;
  Type type;
  LocationAttr location;
};

const char *name_of(OpAsmParser *parser) {
  return parser->getNameLoc().getPointer();
}

ParseResult parse_token(OpAsmParser *parser, StringRef token) {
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
StringRef zirium_parser_window(OpAsmParser *parser, size_t limit) {
  return {name_of(parser), strnlen(name_of(parser), limit)};
}

size_t zirium_parser_offset(OpAsmParser *parser) {
  return parser->getCurrentLocation().getPointer() - name_of(parser);
}

size_t zirium_parser_result_count(OpAsmParser *parser) {
  return parser->getNumResults();
}

void zirium_parser_error_at(OpAsmParser *parser, size_t offset,
                            StringRef message) {
  parser->emitError(SMLoc::getFromPointer(name_of(parser) + offset), message);
}

bool zirium_parser_token(OpAsmParser *parser, StringRef token) {
  return succeeded(parse_token(parser, token));
}

bool zirium_parser_operand(OpAsmParser *parser, bool isUse, Sink<Operand> out) {
  Operand operand;
  if (parser->parseOperand(operand, isUse))
    return false;
  out.push(operand);
  return true;
}

Type zirium_parser_type(OpAsmParser *parser) {
  Type type;
  return parser->parseType(type) ? Type() : type;
}

Type zirium_parser_type_apart(OpAsmParser *parser, StringRef text) {
  return parseType(text, parser->getContext());
}

Attribute zirium_parser_attribute(OpAsmParser *parser, Type type) {
  Attribute attribute;
  return parser->parseAttribute(attribute, type) ? Attribute() : attribute;
}

Attribute zirium_parser_symbol_name(OpAsmParser *parser) {
  StringAttr name;
  return parser->parseSymbolName(name) ? Attribute() : name;
}

bool zirium_parser_dictionary(OpAsmParser *parser, Sink<NamedAttribute> out) {
  NamedAttrList entries;
  if (parser->parseOptionalAttrDict(entries))
    return false;
  out.append(entries.getAttrs());
  return true;
}

LocationAttr zirium_parser_location(OpAsmParser *parser) {
  std::optional<Location> location;
  if (parser->parseOptionalLocationSpecifier(location) || !location)
    return {};
  return *location;
}

Block *zirium_parser_successor(OpAsmParser *parser) {
  Block *block = nullptr;
  return parser->parseSuccessor(block) ? nullptr : block;
}

bool zirium_parser_region(OpAsmParser *parser, Region *region,
                          ArrayRef<Argument> arguments, bool isIsolated) {
  SmallVector<OpAsmParser::Argument> all;
  for (auto [name, type, location] : arguments) {
    all.push_back({name, type, {}, std::nullopt});
    if (location)
      all.back().sourceLoc = location;
  }
  return succeeded(parser->parseRegion(*region, all, isIsolated));
}

Region *zirium_parsed_op_add_region(OperationState *state) {
  return state->addRegion();
}

bool zirium_parser_finish(OpAsmParser *parser, OperationState *state,
                          ArrayRef<Operand> operands,
                          ArrayRef<Type> operandTypes, ArrayRef<Type> results,
                          ArrayRef<NamedAttribute> attributes,
                          ArrayRef<Block *> successors) {
  state->addTypes(results);
  state->addAttributes(attributes);
  state->addSuccessors(successors);
  return succeeded(parser->resolveOperands(
      operands, operandTypes, parser->getNameLoc(), state->operands));
}

void zirium_printer_text(OpAsmPrinter *printer, StringRef text) {
  printer->getStream() << text;
}

void zirium_printer_operand(OpAsmPrinter *printer, Value value) {
  printer->printOperand(value);
}

void zirium_printer_type(OpAsmPrinter *printer, Type type) {
  printer->printType(type);
}

void zirium_printer_attribute(OpAsmPrinter *printer, Attribute attribute,
                              bool withType) {
  if (withType)
    printer->printAttribute(attribute);
  else
    printer->printAttributeWithoutType(attribute);
}

void zirium_printer_symbol_name(OpAsmPrinter *printer, StringRef name) {
  printer->printSymbolName(name);
}

void zirium_printer_dictionary(OpAsmPrinter *printer,
                               ArrayRef<NamedAttribute> entries) {
  printer->printOptionalAttrDict(entries);
}

void zirium_printer_successor(OpAsmPrinter *printer, Block *block) {
  printer->printSuccessor(block);
}

void zirium_printer_argument(OpAsmPrinter *printer, Value argument) {
  printer->printRegionArgument(cast<BlockArgument>(argument));
}

void zirium_printer_region(OpAsmPrinter *printer, Region *region,
                           bool withArguments) {
  printer->printRegion(*region, withArguments, /*printBlockTerminators=*/true,
                       /*printEmptyBlock=*/withArguments);
}
}
