//! The parser and the printer that MLIR lends to custom syntax. A parser step that fails
//! has reported why.

use super::*;
use std::ops::Deref;

entity!(
    /// `AsmParser`.
    Parser = ZiriumParser
);
entity!(Printer = ZiriumPrinter);
entity!(
    /// `OperationState`: the op that a parser is filling in.
    ParsedOp = ZiriumParsedOp
);

/// The parser of an op, just after its name.
#[derive(Clone, Copy)]
pub struct OpParser(pub(super) Parser);

#[derive(Clone, Copy)]
pub struct OpPrinter(pub(super) Printer);

impl Deref for OpParser {
    type Target = Parser;

    fn deref(&self) -> &Parser {
        &self.0
    }
}

impl Deref for OpPrinter {
    type Target = Printer;

    fn deref(&self) -> &Printer {
        &self.0
    }
}

pub use crate::sys::ZiriumOperand as Operand;

#[derive(Clone, Copy)]
pub struct Argument {
    pub name: Operand,
    pub ty: Type,
    pub location: Option<Location>,
}

own_twin!(Operand, ZiriumArgument);
list!(Operand, ZiriumOperands);
list!(ZiriumArgument, ZiriumArguments);

impl Parser {
    /// Up to `limit` bytes from the name of the op, type or attribute on. They last as long as the parse.
    pub(crate) fn window(self, limit: usize) -> &'static [u8] {
        // SAFETY: the parser is at work.
        unsafe { zirium_parser_window(self.c(), limit).rust() }
    }

    /// Where the next token is in the window.
    pub(crate) fn offset(self) -> usize {
        // SAFETY: the parser is at work.
        unsafe { zirium_parser_offset(self.c()) }
    }

    pub(crate) fn error_at(self, offset: usize, message: &str) {
        // SAFETY: the place is within the text.
        unsafe { zirium_parser_error_at(self.c(), self.window(offset).len(), message.c()) }
    }

    pub(crate) fn token(self, token: &str) -> bool {
        assert!(!token.is_empty());
        // SAFETY: the shim may look at the token's first byte.
        unsafe { zirium_parser_token(self.c(), token.c()) }
    }

    pub(crate) fn ty(self) -> Option<Type> {
        // SAFETY: the parser is at work.
        unsafe { zirium_parser_type(self.c()).rust() }
    }

    /// Parses text other than the next, and so without the file's aliases.
    pub(crate) fn type_apart(self, text: &str) -> Option<Type> {
        // SAFETY: the parser is at work.
        unsafe { zirium_parser_type_apart(self.c(), text.c()).rust() }
    }

    /// Given a type, it reads none.
    pub(crate) fn attribute(self, ty: Option<Type>) -> Option<Attribute> {
        // SAFETY: the parser is at work.
        unsafe { zirium_parser_attribute(self.c(), ty.c()).rust() }
    }

    pub(crate) fn symbol_name(self) -> Option<Attribute> {
        // SAFETY: the parser is at work.
        unsafe { zirium_parser_symbol_name(self.c()).rust() }
    }

    pub(crate) fn dictionary(self, out: &mut Vec<NamedAttribute>) -> bool {
        // SAFETY: the parser is at work.
        unsafe { zirium_parser_dictionary(self.c(), out.c()) }
    }

    /// Like [`Self::type_apart`].
    pub(crate) fn attribute_apart(self, text: &str) -> Option<Attribute> {
        // SAFETY: the parser is at work.
        unsafe { zirium_parser_attribute_apart(self.c(), text.c()).rust() }
    }

    /// The `x` of `4xf32`, which is part of the next token.
    pub(crate) fn cross(self) -> bool {
        // SAFETY: the parser is at work.
        unsafe { zirium_parser_cross(self.c()) }
    }

    /// Steps over a number without a sign, or a string.
    pub(crate) fn skip_literal(self) -> bool {
        // SAFETY: the parser is at work.
        unsafe { zirium_parser_skip_literal(self.c()) }
    }
}

impl OpParser {
    pub(crate) fn named_results(self) -> usize {
        // SAFETY: the parser is at work on this op.
        unsafe { zirium_parser_result_count(self.c()) }
    }

    /// Reports an error at the op's name.
    pub fn refuse_op(self, message: &str) {
        // SAFETY: the parser is at work on this op.
        unsafe { zirium_parser_emit_error(self.c(), message.c()) }
    }

    pub(crate) fn operand(self, is_use: bool) -> Option<Operand> {
        let mut operand = std::mem::MaybeUninit::uninit();
        // SAFETY: the shim has written the operand if it says that there is one.
        unsafe {
            zirium_parser_operand(self.c(), is_use, operand.as_mut_ptr())
                .then(|| operand.assume_init())
        }
    }

    pub(crate) fn location(self) -> Option<Location> {
        // SAFETY: the parser is at work on this op.
        unsafe { zirium_parser_location(self.c()).rust() }
    }

    pub(crate) fn successor(self) -> Option<Block> {
        // SAFETY: the parser is at work on this op.
        unsafe { zirium_parser_successor(self.c()).rust() }
    }

    pub(crate) fn region(self, region: Region, arguments: &[Argument], is_isolated: bool) -> bool {
        let raw = |it: &Argument| ZiriumArgument {
            name: it.name,
            ty: it.ty.c(),
            location: it.location.c(),
        };
        let arguments: Vec<_> = arguments.iter().map(raw).collect();
        // SAFETY: the names are from this parser.
        unsafe { zirium_parser_region(self.c(), region.c(), arguments.c(), is_isolated) }
    }

    pub(crate) fn finish(
        self,
        op: ParsedOp,
        operands: &[Operand],
        operand_types: &[Type],
        results: &[Type],
        attributes: &[NamedAttribute],
        successors: &[Block],
    ) -> bool {
        // SAFETY: the operands are from this parser, which counts their types.
        unsafe {
            zirium_parser_finish(
                self.c(),
                op.c(),
                operands.c(),
                operand_types.c(),
                results.c(),
                attributes.c(),
                successors.c(),
            )
        }
    }
}

impl ParsedOp {
    pub(crate) fn name(self) -> OpName {
        // SAFETY: the parser is at work on this op.
        unsafe { zirium_parsed_op_name(self.c()).rust() }
    }

    pub(crate) fn location(self) -> Location {
        // SAFETY: the parser is at work on this op.
        unsafe { zirium_parsed_op_location(self.c()).rust() }
    }

    pub(crate) fn add_region(self) -> Region {
        // SAFETY: the parser is at work on this op.
        unsafe { zirium_parsed_op_add_region(self.c()).rust() }
    }
}

impl Printer {
    pub(crate) fn text(self, text: &str) {
        // SAFETY: the printer is at work.
        unsafe { zirium_printer_text(self.c(), text.c()) }
    }

    pub(crate) fn ty(self, ty: Type) {
        // SAFETY: the printer is at work.
        unsafe { zirium_printer_type(self.c(), ty.c()) }
    }

    pub(crate) fn attribute(self, attribute: Attribute, with_type: bool) {
        // SAFETY: the printer is at work.
        unsafe { zirium_printer_attribute(self.c(), attribute.c(), with_type) }
    }

    pub(crate) fn symbol_name(self, name: &[u8]) {
        // SAFETY: the printer is at work.
        unsafe { zirium_printer_symbol_name(self.c(), name.c()) }
    }

    /// False, with nothing printed, if the attribute has no alias.
    pub(crate) fn alias(self, attribute: Attribute) -> bool {
        // SAFETY: the printer is at work.
        unsafe { zirium_printer_alias(self.c(), attribute.c()) }
    }
}

impl OpPrinter {
    pub(crate) fn operand(self, value: Value) {
        // SAFETY: the printer is at work on this op.
        unsafe { zirium_printer_operand(self.c(), value.c()) }
    }

    pub(crate) fn dictionary(self, entries: &[NamedAttribute]) {
        // SAFETY: the printer is at work on this op.
        unsafe { zirium_printer_dictionary(self.c(), entries.c()) }
    }

    pub(crate) fn successor(self, block: Block) {
        // SAFETY: the printer is at work on this op.
        unsafe { zirium_printer_successor(self.c(), block.c()) }
    }

    pub(crate) fn argument(self, argument: Value) {
        assert!(!argument.is_result());
        // SAFETY: the value is a block's argument.
        unsafe { zirium_printer_argument(self.c(), argument.c()) }
    }

    /// Has the arguments of `region` printed under the names of those of `source`.
    pub(crate) fn share_names(self, region: Region, source: Block) {
        let count = region.first_block().map(Block::argument_count);
        assert_eq!(count, Some(source.argument_count()));
        // SAFETY: both blocks are of this op, and have as many arguments.
        unsafe { zirium_printer_share_names(self.c(), region.c(), source.c()) }
    }

    pub(crate) fn region(self, region: Region, with_arguments: bool, with_terminator: bool) {
        // SAFETY: the printer is at work on this op.
        unsafe { zirium_printer_region(self.c(), region.c(), with_arguments, with_terminator) }
    }
}
