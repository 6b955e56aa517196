//! What inference learns about the nodes of one syntax tree.

use std::collections::HashMap;
use std::marker::PhantomData;

use super::unify::{Ty, Types};
use crate::check::requirements::Requirements;
use crate::syntax::{Builtin, Expr, Name};
use crate::{Carrier, CarrierId, Op, Role};

pub struct Facts<'a> {
    pub types: Types,
    pub declarations: Vec<Declaration<'a>>,
    pub type_of: NodeMap<'a, Expr, Ty>,
    /// For names. One that is missing here is an error.
    pub meaning_of: NodeMap<'a, Expr, Meaning>,
    /// For operators. One that is missing here is an error.
    pub op_of: NodeMap<'a, Expr, Op>,
    /// The variable that a name introduces; for the target of a `Become`, its new value.
    pub declared_by: NodeMap<'a, Name, DeclarationId>,
    /// The variable that the target of a `Become` changes.
    pub changed_by: NodeMap<'a, Name, DeclarationId>,
    /// For a number that stands where a wider one is needed.
    pub widened_to: NodeMap<'a, Expr, Ty>,
    /// Those of the module, and then the enums that have no payloads.
    pub carriers: Vec<Carrier>,
    pub records: Vec<(&'a str, Ty)>,
    pub requirements: Requirements<'a>,
}

impl<'a> Facts<'a> {
    pub fn new(requirements: Requirements<'a>) -> Self {
        Self {
            widened_to: NodeMap::new(),
            carriers: Vec::new(),
            records: Vec::new(),
            requirements,
            types: Types::new(),
            declarations: Vec::new(),
            type_of: NodeMap::new(),
            meaning_of: NodeMap::new(),
            op_of: NodeMap::new(),
            declared_by: NodeMap::new(),
            changed_by: NodeMap::new(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DeclarationId(pub usize);

#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub name: &'a Name,
    pub role: Role,
    pub ty: Ty,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Carrier,
    Member(CarrierId, u32),
    Variable(DeclarationId),
    /// Of an enum with payloads.
    Variant(u32),
    /// A constant, a function or a type, by its index among the module's definitions.
    Definition(usize),
    Builtin(Builtin),
}

/// A table keyed by the identity of nodes. Spans would not do, since expanded macros share them.
/// The tree is borrowed for `'a`, so its nodes keep their addresses.
pub struct NodeMap<'a, Node, Fact> {
    by_address: HashMap<usize, Fact>,
    tree: PhantomData<&'a Node>,
}

impl<'a, Node, Fact: Copy> NodeMap<'a, Node, Fact> {
    fn new() -> Self {
        Self { by_address: HashMap::new(), tree: PhantomData }
    }

    pub fn insert(&mut self, node: &'a Node, fact: Fact) {
        self.by_address.insert(std::ptr::from_ref(node).addr(), fact);
    }

    pub fn get(&self, node: &'a Node) -> Option<Fact> {
        self.by_address.get(&std::ptr::from_ref(node).addr()).copied()
    }
}
