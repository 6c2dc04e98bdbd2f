//! The steps of MLIR's parser and printer. A parser step that fails has reported why.

use super::{OpParser, OpPrinter, ParsedOp};
use crate::ffi::Slice;
use crate::{Attribute, Block, Location, NamedAttribute, Region, Type, Value};

/// `OpAsmParser::UnresolvedOperand`, which only C++ looks into.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Operand([std::mem::MaybeUninit<usize>; 4]);

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Argument {
    pub name: Operand,
    pub ty: Type,
    pub location: Option<Location>,
}

impl OpParser {
    shim! {
        /// Up to `limit` bytes from the op's name on. They last as long as the parse.
        pub(super) fn window(self, limit: usize) -> Slice<'static, u8> = zirium_parser_window;
        /// Where the next token is in the window.
        pub(super) fn offset(self) -> usize = zirium_parser_offset;
        pub(super) fn named_results(self) -> usize = zirium_parser_result_count;
        /// `offset` must be within a window.
        pub(super) fn error_at(self, offset: usize, message: &str) = zirium_parser_error_at;
        /// `token` must not be empty.
        pub(super) fn token(self, token: &str) -> bool = zirium_parser_token;
        pub(super) fn operand(self, is_use: bool, out: &mut Vec<Operand>) -> bool
            = zirium_parser_operand;
        pub(super) fn ty(self) -> Option<Type> = zirium_parser_type;
        /// Parses text other than the next, and so without the file's aliases.
        pub(super) fn type_apart(self, text: &str) -> Option<Type> = zirium_parser_type_apart;
        /// Given a type, it reads none.
        pub(super) fn attribute(self, ty: Option<Type>) -> Option<Attribute>
            = zirium_parser_attribute;
        pub(super) fn symbol_name(self) -> Option<Attribute> = zirium_parser_symbol_name;
        pub(super) fn dictionary(self, out: &mut Vec<NamedAttribute>) -> bool
            = zirium_parser_dictionary;
        pub(super) fn location(self) -> Option<Location> = zirium_parser_location;
        pub(super) fn successor(self) -> Option<Block> = zirium_parser_successor;
        pub(super) fn region(self, region: Region, arguments: &[Argument], is_isolated: bool)
            -> bool = zirium_parser_region;
        pub(super) fn finish(
            self,
            op: ParsedOp,
            operands: &[Operand],
            operand_types: &[Type],
            results: &[Type],
            attributes: &[NamedAttribute],
            successors: &[Block],
        ) -> bool = zirium_parser_finish;
    }
}

impl ParsedOp {
    shim! {
        pub(super) fn add_region(self) -> Region = zirium_parsed_op_add_region;
    }
}

impl OpPrinter {
    shim! {
        pub(super) fn text(self, text: &str) = zirium_printer_text;
        pub(super) fn operand(self, value: Value) = zirium_printer_operand;
        pub(super) fn ty(self, ty: Type) = zirium_printer_type;
        pub(super) fn attribute(self, attribute: Attribute, with_type: bool)
            = zirium_printer_attribute;
        pub(super) fn symbol_name(self, name: &[u8]) = zirium_printer_symbol_name;
        pub(super) fn dictionary(self, entries: &[NamedAttribute]) = zirium_printer_dictionary;
        pub(super) fn successor(self, block: Block) = zirium_printer_successor;
        /// `argument` must belong to a block.
        pub(super) fn argument(self, argument: Value) = zirium_printer_argument;
        pub(super) fn region(self, region: Region, with_arguments: bool) = zirium_printer_region;
    }
}
