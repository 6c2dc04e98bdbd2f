//! An op's syntax, given by formats. The grammar engine decides what the text is, and MLIR's own
//! parser and printer then handle each operand, type, attribute and region.

mod declared;
mod infer;
mod parse;
mod print;
mod regions;

use super::{OpModel, OpParser, OpPrinter, OpSyntax, ParsedOp};

use crate::{Op, Result, ensure};
use zirium_syntax::format::{Fields, Format, Grammar};

struct Formats(Grammar);

impl OpModel {
    /// `formats` were compiled against `fields`, which must describe this op.
    pub fn set_formats(&self, fields: &Fields, formats: Vec<Format>) -> Result<()> {
        let shape = self.shape();
        let ours = shape.operands.iter().chain(&shape.results);
        let ours = ours.map(|slot| declared::arity(slot.count));
        ensure!(
            ours.eq(fields
                .operands
                .iter()
                .chain(&fields.results)
                .map(|it| it.arity))
                && shape.operands.len() == fields.operands.len()
                && shape.regions.len() == fields.regions.len()
                && shape.successors.len() == fields.successors.len(),
            "the format of '{}' was compiled for another declaration of it",
            self.name
        );
        self.set_syntax(Formats(Grammar::new(formats)));
        Ok(())
    }
}

impl OpSyntax for Formats {
    fn parse(&self, model: &OpModel, parser: OpParser, op: ParsedOp) -> bool {
        parse::parse(&self.0, model, parser, op)
    }

    fn print(&self, model: &OpModel, op: Op, printer: OpPrinter, default_dialect: &[u8]) -> bool {
        print::print(&self.0, model, op, printer, default_dialect).is_some()
    }
}
