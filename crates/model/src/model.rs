//! The typed model. Everything in it is named by its index in one of the model's tables.

use crate::{Actor, Expr, Operation, Probe, Scenario, Span, Stmt, Type};

#[derive(Clone, Debug)]
pub struct Model {
    pub name: String,
    pub span: Span,
    pub description: Option<String>,
    pub spelling: Spelling,
    /// All that a tag can name, in natural order of id: `REQ2` comes before `REQ10`.
    pub requirements: Vec<Requirement>,
    pub carriers: Vec<Carrier>,
    /// Every variable of every role. Each binder has variables of its own.
    pub variables: Vec<Variable>,
    pub properties: Vec<Claim>,
    pub invariants: Vec<Claim>,
    pub assertions: Vec<Claim>,
    pub initialisation: Stmt,
    pub operations: Vec<Operation>,
    pub actors: Vec<Actor>,
    pub scenarios: Vec<Scenario>,
    /// The state variable `now`, if the model has one. Then it has an [`crate::OperationKind::Tick`].
    pub clock: Option<VarId>,
    /// The state variable in which the engine keeps where the scenarios are, if the model is scripted.
    pub control: Option<VarId>,
    /// The constants that each test chooses.
    pub givens: Vec<VarId>,
    /// The records that have a name.
    pub named_types: Vec<(String, Type)>,
    /// The marks that a mark encloses come directly after it.
    pub marks: Vec<Mark>,
    pub probes: Vec<Probe>,
}

/// How values are written for the model's readers. It has no bearing on what the model means, but
/// it does select some defaults of sampling, walks and blame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spelling {
    /// `TRUE`, `{(a |-> 1)}`
    #[default]
    Symbols,
    /// `true`, `{a: 1}`
    Words,
}

macro_rules! table {
    ($id:ident, $item:ty, $field:ident, $ids:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$id> for Model {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl Model {
            pub fn $ids(&self) -> impl Iterator<Item = $id> + Clone + use<> {
                (0..self.$field.len() as u32).map($id)
            }
        }
    };
}

table!(RequirementId, Requirement, requirements, requirement_ids);
table!(CarrierId, Carrier, carriers, carrier_ids);
table!(VarId, Variable, variables, variable_ids);
table!(OperationId, Operation, operations, operation_ids);
table!(ActorId, Actor, actors, actor_ids);
table!(ScenarioId, Scenario, scenarios, scenario_ids);
table!(MarkId, Mark, marks, mark_ids);

impl Model {
    pub fn with_role(&self, role: Role) -> impl Iterator<Item = VarId> {
        self.variable_ids().filter(move |&variable| self[variable].role == role)
    }

    pub fn name_of(&self, ty: &Type) -> Option<&str> {
        self.named_types.iter().find(|(_, named)| named == ty).map(|(name, _)| name.as_str())
    }

    /// The mark and those that enclose it, from the inside out.
    pub fn enclosing(&self, mark: MarkId) -> impl Iterator<Item = MarkId> {
        std::iter::successors(Some(mark), |&inner| self[inner].parent)
    }
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub id: String,
    pub text: String,
    pub span: Span,
    pub kind: RequirementKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RequirementKind {
    Stated,
    /// With its parts, if it has any. They never lead back to it.
    Goal(Option<Refinement>),
    /// That a scenario is followed. It has the scenario's name, and a tag around its whole body.
    Scenario(ScenarioId),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Refinement {
    Part(RequirementId),
    All(Vec<Refinement>),
    Any(Vec<Refinement>),
}

/// A finite set that is also a type.
#[derive(Clone, Debug)]
pub struct Carrier {
    pub name: String,
    pub span: Span,
    pub members: Members,
    /// The implementation invents its members, which are deferred.
    pub is_opaque: bool,
}

#[derive(Clone, Debug)]
pub enum Members {
    Named(Vec<String>),
    /// The engine settles the size, starting from the one that the model asks for.
    Deferred {
        size: Option<u32>,
    },
}

impl Carrier {
    /// A deferred set's members are called `PID1`, `PID2` and so on.
    pub fn member_name(&self, index: u32) -> String {
        match &self.members {
            Members::Named(names) => names[index as usize].clone(),
            Members::Deferred { .. } => format!("{}{}", self.name, index + 1),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    pub ty: Type,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Constant,
    State,
    Parameter,
    Result,
    /// Declared by [`crate::StmtKind::Local`].
    Local,
    /// Bound by a [`crate::Binder`] or by [`crate::StmtKind::Any`].
    Bound,
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub predicate: Expr,
    pub requirements: Vec<RequirementId>,
}

/// A place in an operation or a scenario that a step may pass. Coverage and evidence are counted in marks.
#[derive(Clone, Debug)]
pub struct Mark {
    pub kind: MarkKind,
    /// The statement that it covers; for an unwritten branch, the condition.
    pub span: Span,
    /// `None` in the initialisation, and in a scenario.
    pub operation: Option<OperationId>,
    pub scenario: Option<ScenarioId>,
    pub parent: Option<MarkId>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MarkKind {
    /// A whole operation or scenario, or the whole initialisation.
    Body,
    /// One outcome of an `If`, or the body of a `While`. `written` is false for a missing `else`.
    Branch {
        condition: Span,
        outcome: bool,
        written: bool,
    },
    /// One of the alternatives of a `Choice`, counted from 0.
    Alternative(usize),
    Tag(Vec<RequirementId>),
    /// An assignment to a state variable or a result.
    Write(VarId),
    /// A `check` that holds.
    Check,
    /// A `check` that is false, a deadline that is missed, or a step that is forbidden.
    Violation,
    /// A step of a scenario that has happened.
    Step(OperationId),
    /// An internal event, by name.
    Internal(String),
    /// A `repeat` that ends after so many rounds.
    Rounds(u32),
    /// One outcome of an `if` expression.
    Arm {
        condition: Span,
        outcome: bool,
    },
    /// One part of a compound condition has this outcome.
    Condition(bool),
    /// The left side of a comparison exceeds the right by this much.
    Boundary(i8),
}

impl Mark {
    pub fn is_initial(&self) -> bool {
        self.operation.is_none() && self.scenario.is_none()
    }
}

impl MarkKind {
    /// The requirements that a tag names.
    pub fn requirements(&self) -> &[RequirementId] {
        match self {
            MarkKind::Tag(requirements) => requirements,
            _ => &[],
        }
    }
}
