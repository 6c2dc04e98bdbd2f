//! Upstream's translation to C++, with what it leaves unsaid.

use crate::dialect::schema::{Constraint, Count, Definition, DialectSchema, Kind, OpShape, Shape};
use crate::dialect::{check, fault};
use crate::ffi::text::irdl_to_cpp;
use crate::{Diagnostic, Error, Location, Node, Result, Severity};
use rustc_hash::FxHashSet;

/// Those that the rule for dialect names lets through.
const KEYWORDS: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch \
    char char8_t char16_t char32_t class co_await co_return co_yield compl concept const \
    const_cast consteval constexpr constinit continue decltype default delete do double \
    dynamic_cast else enum explicit export extern false float for friend goto if inline int long \
    mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public \
    register reinterpret_cast requires return short signed sizeof static static_assert \
    static_cast struct switch template this thread_local throw true try typedef typeid typename \
    union unsigned using virtual void volatile wchar_t while xor xor_eq";

/// The code, and a warning for each definition that it does not capture whole. With `skeleton`,
/// what upstream cannot translate is left out instead of being an error.
pub fn to_cpp(
    location: Location,
    mut schemas: Vec<DialectSchema>,
    skeleton: bool,
) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
    let mut warnings = Vec::new();
    for schema in &mut schemas {
        check::dialect(schema)?;
        if KEYWORDS.split(' ').any(|keyword| keyword == schema.name) {
            let message = format!(
                "'{}' is a C++ keyword, so it cannot name a namespace",
                schema.name
            );
            return Err(fault(schema.place.0, message));
        }
        schema.definitions.retain_mut(|definition| {
            let (kept, loss) = reduce(definition, skeleton);
            warnings.extend(loss.map(|loss| {
                let message = format!("the C++ for '{}.{}' {loss}", schema.name, definition.name());
                Diagnostic::new(Severity::Warning, definition.place.0, message)
            }));
            kept
        });
    }

    let module = super::write(location, &schemas)?;
    let code = module.verify().and_then(|_| {
        let (dialects, mut code) = (module.children().collect::<Vec<_>>(), Vec::new());
        match location
            .context()
            .capture_failure(|| irdl_to_cpp(&dialects, &mut code).then_some(()))
        {
            Ok(()) => Ok(code),
            Err(diagnostics) => Err(Error::refused("cannot translate to C++", diagnostics)),
        }
    });
    Node::free_all(&[module.into()]);
    Ok((code?, warnings))
}

/// Whether the definition stays, and what its C++ loses.
fn reduce(definition: &mut Definition, skeleton: bool) -> (bool, Option<&'static str>) {
    definition.symbol = definition.name().to_owned();
    let is_counted = definition
        .slots()
        .iter()
        .any(|it| it.count != Count::Single);
    if skeleton && (is_counted || definition.kind() == Some(Kind::Attribute)) {
        return (
            false,
            Some("is left out: attributes and variadic ops cannot be translated"),
        );
    }
    let loss = (!is_plain(definition)).then_some("does not check its constraints or traits");
    if skeleton {
        definition
            .constraints
            .iter_mut()
            .for_each(|it| it.0 = Constraint::Any);
        match &mut definition.shape {
            Shape::Element(shape) => {
                shape.parameters.clear();
                shape.format = None;
            }
            Shape::Op(shape) => {
                shape.attributes.clear();
                shape.symbol_uses.clear();
                shape.reads_properties = false;
            }
        }
    }
    (true, loss)
}

/// True when names and counts are all that the definition declares.
fn is_plain(definition: &Definition) -> bool {
    let mut used = FxHashSet::default();
    let is_bare = |shape: &OpShape| {
        let OpShape {
            operands,
            results,
            regions,
            ..
        } = shape.clone();
        *shape
            == OpShape {
                operands,
                results,
                regions,
                ..OpShape::default()
            }
    };
    definition
        .constraints
        .iter()
        .all(|it| it.0 == Constraint::Any)
        && definition
            .slots()
            .iter()
            .all(|it| used.insert(it.constraint))
        && match &definition.shape {
            Shape::Element(it) => {
                it.parameters.is_empty()
                    && it.format.is_none()
                    && !it.is_memref_element
                    && !it.is_vector_element
            }
            Shape::Op(shape) => is_bare(shape),
        }
}
