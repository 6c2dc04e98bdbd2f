entity!(pub Context = MlirContext);
entity!(pub Op = MlirOperation);
entity!(pub Block = MlirBlock);
entity!(pub Region = MlirRegion);
entity!(pub Value = MlirValue);
entity!(
    /// One use of a value.
    pub OpOperand = MlirOpOperand
);
entity!(pub Type = MlirType);
entity!(pub Attribute = MlirAttribute);
entity!(pub Location = MlirLocation);
entity!(
    /// An interned string: `StringAttr` in C++.
    pub Identifier = MlirIdentifier
);
entity!(pub TypeId = MlirTypeID);
entity!(
    /// A kind of op: `OperationName` in C++.
    pub OpName
);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(C)]
pub struct NamedAttribute {
    pub name: Identifier,
    pub value: Attribute,
}

impl From<Identifier> for Attribute {
    fn from(identifier: Identifier) -> Self {
        Self(identifier.0)
    }
}
