//! Result types that are computed from an op's operand types and attributes.

use super::calls::types;
use super::table::{CompatibleResults, InferResults};
use super::{Data, Method, Methods, Part, PartKind};
use crate::dialect::builtin;
use crate::dialect::op::{properties, tuple};
use crate::{Context, Error, NamedAttribute, Op, OpName, Result, Type, ensure};

/// Where the types of some results come from.
pub enum TypeRule {
    Fixed(Type),
    /// The types of operands, or the type that an attribute has or is.
    TypeOf(Part),
    ElementOf(Part),
}

pub struct TypeRules(pub OpName, pub Vec<TypeRule>);

type Inputs = <InferResults as Method>::Arguments;

impl Data<InferResults> for TypeRules {
    fn answer(&self, inputs: &Inputs) -> Result<Vec<Type>> {
        let mut found = Vec::new();
        for rule in &self.1 {
            match *rule {
                TypeRule::Fixed(ty) => found.push(ty),
                TypeRule::TypeOf(part) => found.extend(self.types_of(part, inputs)?),
                TypeRule::ElementOf(part) => {
                    let types = self.types_of(part, inputs)?;
                    found.extend(types.into_iter().map(|it| it.element().unwrap_or(it)));
                }
            }
        }
        Ok(found)
    }
}

impl TypeRules {
    fn types_of(&self, part: Part, (_, operands, attributes): &Inputs) -> Result<Vec<Type>> {
        let find = |name| {
            attributes
                .iter()
                .find(|it| it.name == name)
                .map(|it| it.value)
        };
        if part.kind == PartKind::Attribute {
            let value = part.attribute_name().and_then(find);
            let ty = value.and_then(|it| it.as_type().or_else(|| builtin::type_of(it)));
            return ty
                .map(|it| vec![it])
                .ok_or_else(|| Error::invalid(format!("{part} has no type")));
        }
        let (range, _) = part.locate(self.0, operands.len(), || {
            let signature = &self.0.model().expect("it has names").signature;
            signature
                .operands
                .sizes(find, &signature.shape.operands, operands.len())
        })?;
        Ok(operands[range].to_vec())
    }
}

impl Methods {
    pub fn computes_results(&self) -> bool {
        self.get::<InferResults>().is_some()
    }

    /// The op must compute them.
    pub(crate) fn compute_results(
        &self,
        context: Context,
        operands: Vec<Type>,
        attributes: Vec<NamedAttribute>,
    ) -> Result<Vec<Type>> {
        let ask = || self.consult::<InferResults>((context, operands, attributes));
        Ok(properties::suspended(ask)?.expect("it computes its results"))
    }
}

pub(super) fn verify(op: Op) -> Result<()> {
    let methods = op.name().methods().expect("it has the interface");
    let computed = methods.compute_results(op.context(), types(op.operands()), op.attributes())?;
    let given = types(op.results());
    let arguments = || (op.context(), computed.clone(), given.clone());
    ensure!(
        computed == given || op.consult::<CompatibleResults>(arguments())? == Some(true),
        "has the result types {}, but its operands and attributes give {}",
        tuple(&given),
        tuple(&computed)
    );
    Ok(())
}
