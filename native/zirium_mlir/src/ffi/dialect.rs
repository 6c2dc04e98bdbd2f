//! Registering a run-time dialect, with its types and attributes.

use super::assembly::{Parser, Printer};
use super::*;
use std::any::Any;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::sync::Arc;

/// What a constraint judges. IRDL wraps each type in an attribute, which costs a lookup in the
/// context; here a wrapped type is unwrapped instead.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Subject {
    Type(Type),
    Attribute(Attribute),
}

impl ToC<ZiriumInstance> for Option<Subject> {
    fn c(self) -> ZiriumInstance {
        match self {
            Some(Subject::Type(it)) => ZiriumInstance {
                ty: it.c(),
                ..callback::Fallback::ANSWER
            },
            Some(Subject::Attribute(it)) => ZiriumInstance {
                attribute: it.c(),
                ..callback::Fallback::ANSWER
            },
            None => callback::Fallback::ANSWER,
        }
    }
}

impl IntoRust<Subject> for ZiriumInstance {
    unsafe fn rust(self) -> Subject {
        // SAFETY: one of the two is live, and the other null.
        unsafe {
            let ty: Option<Type> = self.ty.rust();
            ty.map_or_else(|| Subject::Attribute(self.attribute.rust()), Subject::Type)
        }
    }
}

impl callback::Fallback for ZiriumInstance {
    const ANSWER: Self = Self {
        ty: MlirType {
            ptr: std::ptr::null(),
        },
        attribute: MlirAttribute {
            ptr: std::ptr::null(),
        },
    };
}

/// What MLIR asks of a run-time dialect, from any of its threads.
pub trait DialectHooks: Any + Send + Sync {
    /// Reads the next `length` bytes, or reports why not. `given` followed an attribute.
    fn parse(
        &self,
        parser: Parser,
        length: usize,
        is_type: bool,
        given: Option<Type>,
    ) -> Option<Subject>;
    fn print(&self, instance: Subject, printer: Printer);
    fn alias(&self, instance: Subject) -> Option<String>;
    /// A detached op that holds the constant.
    fn materialize(&self, value: Attribute, ty: Type, at: Location) -> Option<Op>;
    fn add_patterns(&self, set: PatternSet);
}

/// A dialect whose types and attributes have identities, but which its context does not know.
pub struct Draft(ZiriumDraft);

entity!(Definition = ZiriumElement);

/// The definition of a type or an attribute.
#[derive(Clone, Copy)]
pub struct ElementDefinition {
    definition: Definition,
    is_type: bool,
}

type Model = Arc<dyn Any + Send + Sync>;

/// Lets the shim keep a model, for `kept` to find.
pub(super) fn keep(model: Model) -> ZiriumModel {
    let (data, drop) = callback::give_away(model);
    ZiriumModel { data, drop }
}

/// # Safety
/// `data` must be null, or that of a model which the shim still keeps.
pub(super) unsafe fn kept<T: Any>(data: *const c_void) -> Option<&'static T> {
    // SAFETY: the caller's promise.
    unsafe { data.cast::<Model>().as_ref()?.downcast_ref() }
}

impl Draft {
    pub fn new(context: Context, name: &str) -> Self {
        // SAFETY: the context is live, and interns the name.
        Self(unsafe { zirium_dialect_draft(context.c(), name.c()) })
    }

    /// The definition goes with the draft, unless that is registered.
    pub fn add_element(&self, name: &str, is_type: bool) -> ElementDefinition {
        // SAFETY: the draft is still ours.
        let definition = unsafe { zirium_dialect_draft_element(self.0, name.c(), is_type).rust() };
        ElementDefinition {
            definition,
            is_type,
        }
    }

    /// The context must have no dialect of this name.
    pub fn register(self, model: &Arc<impl DialectHooks>) {
        let [reader, writer, namer, materializer, canonicalizer] =
            [(); 5].map(|()| Arc::clone(model));
        // SAFETY: the context takes the draft. The closures own a model that threads may share.
        unsafe {
            let hooks = ZiriumDialectHooks {
                model: keep(model.clone()),
                parse: callback!(ZiriumParseElement, move |parser, length, is_type, given| {
                    reader
                        .parse(parser.rust(), length, is_type, given.rust())
                        .c()
                }),
                print: callback!(ZiriumPrintElement, move |instance, printer| writer
                    .print(instance.rust(), printer.rust())),
                alias: callback!(ZiriumAlias, move |instance, name| {
                    name.append(namer.alias(instance.rust()).unwrap_or_default().as_bytes())
                }),
                materialize: callback!(ZiriumMakeConstant, move |value, ty, at| materializer
                    .materialize(value.rust(), ty.rust(), at.rust())
                    .c()),
                add_patterns: callback!(ZiriumAddPatterns, move |set| canonicalizer
                    .add_patterns(set.rust())),
            };
            zirium_dialect_register(ManuallyDrop::new(self).0, hooks);
        }
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // SAFETY: a registered draft is not dropped.
        unsafe { zirium_dialect_discard(self.0) }
    }
}

impl Context {
    /// The one instance of a type that has no parameters.
    pub(crate) fn sole_type(self, id: TypeId) -> Option<Type> {
        // SAFETY: the context is live.
        unsafe { zirium_sole_type(self.c(), id.c()).rust() }
    }

    /// What the dialect was registered with.
    pub(crate) fn dialect_hooks<T: DialectHooks>(self, name: &[u8]) -> Option<&'static T> {
        // SAFETY: the model lives as long as the context.
        unsafe { kept(zirium_dialect_model(self.c(), name.c())) }
    }
}

impl ElementDefinition {
    pub fn id(self) -> TypeId {
        // SAFETY: the definition is of that kind.
        unsafe { zirium_element_id(self.definition.c(), self.is_type).rust() }
    }

    /// Its dialect must be registered.
    pub(crate) fn allow_in_memref(self) {
        assert!(self.is_type);
        // SAFETY: it is the definition of a registered type.
        unsafe { zirium_element_allow_in_memref(self.definition.c()) }
    }

    /// Its dialect must be registered.
    pub(crate) fn allow_in_vector(self) {
        assert!(self.is_type);
        // SAFETY: it is the definition of a registered type.
        unsafe { zirium_element_allow_in_vector(self.definition.c()) }
    }

    /// Its dialect must be registered, and each instance must have a type as its last parameter.
    pub(crate) fn make_typed(self) {
        assert!(!self.is_type);
        // SAFETY: it is the definition of a registered attribute, whose model checks each instance.
        unsafe { zirium_element_make_typed(self.definition.c()) }
    }

    pub fn new_type(self, parameters: &[Attribute]) -> Type {
        assert!(self.is_type);
        // SAFETY: it is a type's definition.
        unsafe { zirium_element_type(self.definition.c(), parameters.c()).rust() }
    }

    pub fn new_attribute(self, parameters: &[Attribute]) -> Attribute {
        assert!(!self.is_type);
        // SAFETY: it is an attribute's definition.
        unsafe { zirium_element_attribute(self.definition.c(), parameters.c()).rust() }
    }
}

/// The type must be an instance of some [`ElementDefinition`].
pub fn type_parameters(ty: Type) -> &'static [Attribute] {
    // SAFETY: the type is a run-time one.
    unsafe { zirium_element_type_parameters(ty.c()).rust() }
}

/// The attribute must be an instance of some [`ElementDefinition`].
pub fn attribute_parameters(attribute: Attribute) -> &'static [Attribute] {
    // SAFETY: the attribute is a run-time one.
    unsafe { zirium_element_attribute_parameters(attribute.c()).rust() }
}
