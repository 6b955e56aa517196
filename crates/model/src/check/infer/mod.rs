//! Resolves names and infers types, in one walk in source order.
//!
//! Whatever is in error gets a new unknown type, which fits anywhere, so one fault gives one error.

mod arithmetic;
mod builtin;
mod call;
mod deferred;
mod definition;
mod expr;
mod facts;
mod interaction;
mod library;
mod member;
mod mismatch;
mod scope;
mod signature;
mod stmt;
mod unify;
mod widening;

use std::collections::HashMap;

pub use facts::{DeclarationId, Facts, Meaning};
pub use unify::Resolver;

use self::facts::Declaration;
use self::unify::{MOST_PARTS, Ty};
use super::Report;
use super::requirements::Requirements;
use crate::syntax::{Declared, Module, Name, Operation};
use crate::{Carrier, CarrierId, Diagnostic, Members, Role, Spelling};

pub fn infer<'a>(module: &'a Module, report: &mut Report) -> Facts<'a> {
    let mut inference = Inference {
        module,
        facts: Facts::new(Requirements::new(module, report)),
        report,
        scopes: scope::Scopes::default(),
        definitions: definition::Definitions::default(),
        agenda: deferred::Agenda::default(),
        old_values: HashMap::new(),
        context: Context::default(),
        depth: 0,
    };
    inference.module();
    inference.facts
}

struct Inference<'a, 'r> {
    module: &'a Module,
    report: &'r mut Report,
    facts: Facts<'a>,
    scopes: scope::Scopes<'a>,
    definitions: definition::Definitions<'a>,
    agenda: deferred::Agenda<'a>,
    /// The targets of the enclosing `Become`; `None` for one that is in error.
    old_values: HashMap<&'a str, Option<scope::Symbol>>,
    context: Context<'a>,
    /// How many expressions enclose the one in hand, through the definitions that they use.
    depth: usize,
}

/// What the body in hand may use.
#[derive(Clone, Copy, Default)]
struct Context<'a> {
    results: &'a [Declared],
    has_old_values: bool,
    moves_clock: bool,
}

impl<'a> Inference<'a, '_> {
    fn module(&mut self) {
        let module = self.module;
        self.carriers();
        self.declare_all(&module.constants, Role::Constant);
        self.declare_all(&module.variables, Role::State);
        self.all_definitions();
        for claim in module.properties.iter().chain(&module.invariants).chain(&module.assertions) {
            self.tags(&claim.tags);
            self.predicate(&claim.predicate);
        }
        if let Some(initialisation) = &module.initialisation {
            self.stmt(initialisation);
        }
        self.headings();
        module.operations.iter().for_each(|operation| self.operation(operation));
        for event in &module.internal_events {
            let context = Context { has_old_values: true, ..Context::default() };
            self.in_body(&event.parameters, context, |this| this.stmt(&event.body));
        }
        for scenario in &module.scenarios {
            let context = Context { results: scenario.result.as_slice(), ..Context::default() };
            self.in_body(&scenario.parameters, context, |this| this.stmt(&scenario.body));
        }
        self.settle_by_default();
        self.report_oversized_type();
        if !self.report.failed {
            self.report_untyped_variables();
        }
    }

    fn in_words(&self) -> bool {
        self.module.spelling == Spelling::Words
    }

    fn tags(&mut self, tags: &[Name]) {
        self.facts.requirements.resolve(tags, self.report);
    }

    fn carriers(&mut self) {
        for carrier in &self.module.carriers {
            let members = match &carrier.members {
                Some(names) => Members::Named(names.iter().map(|name| name.text.clone()).collect()),
                None => Members::Deferred { size: carrier.size },
            };
            let (id, member_type) = self.add_carrier(&carrier.name, members, carrier.is_opaque);
            let set_type = self.facts.types.set(member_type);
            self.define(&carrier.name, Meaning::Carrier, set_type);
            for (index, member) in (0..).zip(carrier.members.iter().flatten()) {
                self.define(member, Meaning::Member(id, index), member_type);
            }
        }
    }

    fn add_carrier(&mut self, name: &Name, members: Members, is_opaque: bool) -> (CarrierId, Ty) {
        let id = CarrierId(self.facts.carriers.len() as u32);
        let Name { text: name, span } = name.clone();
        self.facts.carriers.push(Carrier { name, span, members, is_opaque });
        (id, self.facts.types.carrier(id))
    }

    /// Declares all parameters and results, since a step may come before what it names.
    fn headings(&mut self) {
        let module = self.module;
        let operations =
            module.operations.iter().map(|it| (&it.name, &it.parameters, &it.results[..]));
        let internal = module.internal_events.iter().map(|it| (&it.name, &it.parameters, &[][..]));
        let scenarios =
            module.scenarios.iter().map(|it| (&it.name, &it.parameters, it.result.as_slice()));
        let actors = module.actors.iter().map(|it| (&it.name, &it.parameters, &[][..]));
        let callable = operations.chain(internal).chain(scenarios);
        self.report.duplicates(callable.clone().map(|heading| heading.0));
        self.report.duplicates(module.actors.iter().map(|actor| &actor.name));
        for (_, parameters, results) in callable.chain(actors) {
            self.scopes.reported.clear();
            self.scoped(|this| {
                let (typed, untyped): (Vec<_>, _) = results.iter().partition(|it| it.set.is_some());
                this.declare_typed(untyped, Role::Result);
                this.declare_typed(parameters, Role::Parameter);
                this.declare_typed(typed, Role::Result);
            });
        }
    }

    fn operation(&mut self, operation: &'a Operation) {
        let moves_clock = operation.kind == crate::syntax::OperationKind::Tick;
        let context = Context { results: &operation.results, has_old_values: true, moves_clock };
        self.in_body(&operation.parameters, context, |this| {
            operation.guard.iter().for_each(|guard| this.predicate(guard));
            this.stmt(&operation.body);
        });
    }

    fn in_body(
        &mut self,
        parameters: &'a [Declared],
        context: Context<'a>,
        body: impl FnOnce(&mut Self),
    ) {
        self.scopes.reported.clear();
        self.context = context;
        self.scoped(|this| {
            context.results.iter().chain(parameters).for_each(|it| this.reveal(&it.name));
            body(this);
        });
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
            if self.in_words() && role != Role::State {
                continue;
            }
            let wholly_unknown = self.facts.types.is_unknown(ty);
            let say_in = |place| format!("say in {place} which set `{name}` belongs to");
            let hint = match role {
                _ if self.in_words() => format!("write its type, as in `var {name}: Set<Int>`"),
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
