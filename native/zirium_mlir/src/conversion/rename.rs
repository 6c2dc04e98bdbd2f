//! A lowering that only changes an op's name, and so needs no callback.

use super::progress::{Progress, Refusal};
use super::{Converter, Retyping, Step};
use crate::builtin::TypeForm;
use crate::edit::{Editor, Point};
use crate::ir::OpState;
use crate::{Attribute, Diagnostic, Identifier, NamedAttribute, Op, OpName, Result, Type, Value};
use smallvec::SmallVec;

pub struct Rename {
    pub to: OpName,
    /// Attributes to give another name, or to drop.
    pub renamed: Vec<(Identifier, Option<Identifier>)>,
    /// Attributes to add, in place of any of the same name.
    pub added: Vec<NamedAttribute>,
}

/// Fails with the type that no conversion accepts.
type Converted<T> = std::result::Result<T, Type>;

struct Prepared {
    /// The types for each result.
    results: Vec<Vec<Type>>,
    regions: Vec<Retyping>,
    attributes: Vec<NamedAttribute>,
}

impl Rename {
    pub(super) fn apply(&self, step: Step<'_>, run_root: Op, progress: &Progress) -> bool {
        let (op, location) = (step.op, step.op.location());
        let types = Types(step.converter);
        let prepared = match self.prepare(op, types) {
            _ if op == run_root => Err(Refusal::Root),
            prepared => prepared.map_err(Refusal::Unconverted),
        };
        let Prepared {
            results,
            regions,
            attributes,
        } = match prepared {
            Ok(prepared) => prepared,
            Err(refusal) => {
                progress.refuse(refusal);
                return false;
            }
        };
        let editor = step.editor.as_mut().expect("the editor is lent to us");
        let flat: SmallVec<[Type; 4]> = results.iter().flatten().copied().collect();
        let successors: SmallVec<[_; 2]> = op.successors().collect();
        let state = OpState {
            operands: step.operands.values,
            results: Some(&flat),
            attributes: &attributes,
            successors: &successors,
            ..OpState::new(self.to, location)
        };
        let replaced = replace(editor, op, state, &results, regions, step.converter);
        let stop = |error: &crate::Error| {
            progress.stop_with(Diagnostic::error(location, error.to_string()));
        };
        replaced.inspect_err(stop).is_ok()
    }

    fn prepare(&self, op: Op, types: Types) -> Converted<Prepared> {
        let results = op
            .results()
            .map(|result| types.of_value(result).ok_or(result.ty()));
        let results = results.collect::<Converted<_>>()?;
        let regions = op
            .regions()
            .map(|it| Retyping::of(it, |it| types.of_value(it)));
        let regions = regions.collect::<Converted<_>>()?;
        let mut attributes = self.added.clone();
        for NamedAttribute { name, value } in op.attributes() {
            let renamed = self.renamed.iter().find(|(from, _)| *from == name);
            let name = renamed.map_or(Some(name), |&(_, to)| to);
            if let Some(name) = name.filter(|&name| self.added.iter().all(|it| it.name != name)) {
                let value = types.in_attribute(value)?;
                attributes.push(NamedAttribute { name, value });
            }
        }
        Ok(Prepared {
            results,
            regions,
            attributes,
        })
    }
}

fn replace(
    editor: &mut Editor,
    op: Op,
    state: OpState<'_>,
    results: &[Vec<Type>],
    retypings: Vec<Retyping>,
    converter: Option<Converter>,
) -> Result<()> {
    let created = state.create_with_empty_regions(op.region_count())?;
    editor.insert_op(created, Point::before(op)?)?;
    editor.move_regions(op, created)?;
    if let Some(converter) = converter {
        for (to, retyping) in created.regions().zip(retypings) {
            editor.retype_region(&retyping.moved_to(to), converter, &mut |_| {})?;
        }
    }
    let mut values = created.results();
    let list = |types: &Vec<Type>| values.by_ref().take(types.len()).collect();
    let lists: Vec<_> = results.iter().map(list).collect();
    editor.replace_op_with_lists(op, &lists, |_| {})
}

#[derive(Clone, Copy)]
struct Types(Option<Converter>);

impl Types {
    fn of(self, ty: Type) -> Converted<Vec<Type>> {
        self.0.map_or(Some(vec![ty]), |it| it.convert(ty)).ok_or(ty)
    }

    fn of_value(self, value: Value) -> Option<Vec<Type>> {
        self.0
            .map_or(Some(vec![value.ty()]), |it| it.convert_value(value))
    }

    fn of_all(self, types: Vec<Type>) -> Converted<Vec<Type>> {
        let lists = types.into_iter().map(|ty| self.of(ty));
        Ok(lists.collect::<Converted<Vec<_>>>()?.concat())
    }

    /// Converts a signature, or a type that converts to exactly one.
    fn in_attribute(self, attribute: Attribute) -> Converted<Attribute> {
        let Some(ty) = attribute.as_type() else {
            return Ok(attribute);
        };
        let converted = match TypeForm::of(ty) {
            TypeForm::Function { inputs, results } => {
                let (inputs, results) = (self.of_all(inputs)?, self.of_all(results)?);
                let signature = TypeForm::Function { inputs, results };
                signature.build(ty.context()).map_err(|_| ty)?
            }
            _ => match self.of(ty).as_deref() {
                Ok(&[converted]) => converted,
                _ => ty,
            },
        };
        Ok(Attribute::of_type(converted))
    }
}
