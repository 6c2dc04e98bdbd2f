use crate::{Attribute, Block, NamedAttribute, Op, Region, Result, ensure};

impl Op {
    /// The ops directly inside this one.
    pub fn children(self) -> impl Iterator<Item = Op> {
        self.regions().flat_map(Region::blocks).flat_map(Block::ops)
    }

    pub fn attribute(self, name: &str) -> Option<Attribute> {
        self.attribute_named(self.context().identifier(name.as_bytes()))
    }

    /// Leaves the op as it was on failure.
    pub fn set_attribute(self, attribute: NamedAttribute) -> Result<()> {
        ensure!(
            !attribute.name.bytes().is_empty(),
            "an attribute's name cannot be empty"
        );
        let previous = self.attribute_named(attribute.name);
        self.store_attribute(attribute.name, attribute.value);
        self.check_stored(attribute).inspect_err(|_| {
            if let Some(previous) = previous {
                self.store_attribute(attribute.name, previous);
            }
        })
    }

    /// An op's properties drop an attribute of the wrong kind without a word.
    pub(crate) fn check_stored(self, attribute: NamedAttribute) -> Result<()> {
        ensure!(
            self.attribute_named(attribute.name) == Some(attribute.value),
            "'{}' cannot hold {} as its attribute \"{}\": it is of the wrong kind or size",
            self.name(),
            attribute.value,
            attribute.name.text()
        );
        crate::dialect::irdl::guard::check_attribute(self, attribute)
    }

    /// Whether replacing the op takes a moment.
    #[inline]
    pub fn is_slight(self) -> bool {
        const MOST: usize = 32;
        self.region_count() == 0
            && self.operand_count() + self.result_count() <= MOST
            && self
                .results()
                .map(|it| it.uses().take(MOST + 1).count())
                .sum::<usize>()
                <= MOST
    }

    pub fn symbol_name(self) -> Option<Attribute> {
        self.attribute("sym_name")
    }

    pub fn is_module(self) -> bool {
        self.name().identifier().bytes() == b"builtin.module"
    }

    /// The first block of the first region.
    pub fn body(self) -> Option<Block> {
        self.region(0)?.first_block()
    }

    /// Visits this op and those beneath it, parents first. `visit` must not unlink them.
    pub fn walk(self, mut visit: impl FnMut(Op)) {
        crate::Node::Op(self).walk_ops(&mut visit);
    }
}
