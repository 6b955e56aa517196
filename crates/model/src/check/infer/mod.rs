//! Resolves names and infers types, in one walk in source order.
//!
//! Whatever is in error gets a new unknown type, which fits anywhere, so one fault gives one error.

mod deferred;
mod expr;
mod facts;
mod mismatch;
mod scope;
mod signature;
mod stmt;
mod unify;

use std::collections::HashMap;

pub use facts::{DeclarationId, Facts, Meaning};
pub use unify::Resolver;

use self::facts::Declaration;
use self::unify::MOST_PARTS;
use super::Report;
use crate::syntax::{Module, Name, Operation};
use crate::{CarrierId, Diagnostic, Role};

pub fn infer<'a>(module: &'a Module, report: &mut Report) -> Facts<'a> {
    let mut inference = Inference {
        module,
        report,
        facts: Facts::new(),
        scopes: scope::Scopes::default(),
        agenda: deferred::Agenda::default(),
        old_values: HashMap::new(),
    };
    inference.module();
    inference.facts
}

struct Inference<'a, 'r> {
    module: &'a Module,
    report: &'r mut Report,
    facts: Facts<'a>,
    scopes: scope::Scopes<'a>,
    agenda: deferred::Agenda<'a>,
    /// The targets of the enclosing `Become`; `None` for one that is in error.
    old_values: HashMap<&'a str, Option<scope::Symbol>>,
}

impl<'a> Inference<'a, '_> {
    fn module(&mut self) {
        let module = self.module;
        self.carriers();
        self.declare_all(&module.constants, Role::Constant);
        self.declare_all(&module.variables, Role::State);
        for claim in module.properties.iter().chain(&module.invariants).chain(&module.assertions) {
            self.predicate(&claim.predicate);
        }
        if let Some(initialisation) = &module.initialisation {
            self.stmt(initialisation);
        }
        let mut first_spans = HashMap::new();
        for operation in &module.operations {
            match first_spans.get(&operation.name.text) {
                Some(&first) => self.report.duplicate(&operation.name, first),
                None => _ = first_spans.insert(&operation.name.text, operation.name.span),
            }
            self.scoped(|this| this.operation(operation));
        }
        self.settle_by_default();
        self.report_oversized_type();
        if !self.report.failed {
            self.report_untyped_variables();
        }
    }

    fn carriers(&mut self) {
        for (id, carrier) in (0..).map(CarrierId).zip(&self.module.carriers) {
            let member_type = self.facts.types.carrier(id);
            let set_type = self.facts.types.set(member_type);
            self.define(&carrier.name, Meaning::Carrier, set_type);
            for (index, member) in (0..).zip(carrier.members.iter().flatten()) {
                self.define(member, Meaning::Member(id, index), member_type);
            }
        }
    }

    fn operation(&mut self, operation: &'a Operation) {
        self.scopes.reported.clear();
        self.declare_all(operation.results.iter().map(|it| &it.name), Role::Result);
        self.declare_all(operation.parameters.iter().map(|it| &it.name), Role::Parameter);
        if let Some(guard) = &operation.guard {
            self.predicate(guard);
        }
        self.stmt(&operation.body);
    }

    /// Reports only the first, from which the others mostly take their size.
    fn report_oversized_type(&mut self) {
        let Facts { declarations, types, .. } = &self.facts;
        if let Some(large) = declarations.iter().find(|found| types.is_too_large(found.ty)) {
            let Name { text, span } = large.name;
            let message = format!("the type of `{text}` has more than {MOST_PARTS} parts");
            self.report.add(Diagnostic::error("type-too-large", *span, message));
        }
    }

    fn report_untyped_variables(&mut self) {
        for (id, declaration) in (0..).map(DeclarationId).zip(&self.facts.declarations) {
            let Declaration { name: Name { text: name, span }, role, ty } = *declaration;
            if self.facts.types.unknowns([ty]).is_empty() {
                continue;
            }
            let wholly_unknown = self.facts.types.is_unknown(ty);
            let say_in = |place| format!("say in {place} which set `{name}` belongs to");
            let hint = match role {
                Role::Constant => say_in("the properties"),
                Role::State => say_in("the invariant"),
                Role::Parameter => say_in("the precondition"),
                Role::Bound => say_in("its condition"),
                // These are never assigned, which is harmless or a fault of its own.
                Role::Result | Role::Local if wholly_unknown => continue,
                Role::Result | Role::Local => format!("assign `{name}` a value of a known type"),
            };
            let kind = self.kind_of(Meaning::Variable(id));
            let mut message = format!("cannot tell the type of the {kind} `{name}`");
            if !wholly_unknown {
                message += &format!(", only that it is {}", self.describe(ty));
            }
            self.report.add(Diagnostic::error("unknown-type", *span, message).with_hint(hint));
        }
    }
}
