//! Declarations.

use reqwright_model::Op;
use reqwright_model::syntax::{
    Actor, Carrier, Claim, Definition, DefinitionKind, Expr, ExprKind, Goal, Module, Name,
    OperationKind, Refinement, Variant,
};

use super::Lowerer;
use crate::ast::{self, Declaration, DeclarationKind as Written, Parts, RoutineKind};

impl<'a> Lowerer<'a> {
    pub(super) fn declarations(&mut self, declarations: &'a [Declaration], module: &mut Module) {
        let (mut timers, mut scenarios) = (Vec::new(), Vec::new());
        for declaration in declarations {
            self.check_tags(declaration);
            self.afresh(|lowerer| match &declaration.kind {
                Written::Timer(timer) => {
                    timers.push(lowerer.timer(timer, &declaration.tags, &timers))
                }
                Written::Routine(routine) if routine.kind == RoutineKind::Scenario => {
                    scenarios.push((
                        declaration,
                        routine,
                        lowerer.episode_declaration(declaration, routine),
                    ));
                }
                _ => lowerer.declaration(declaration, module),
            });
        }
        // Only now is it known which scenarios nothing calls.
        for (declaration, routine, episode) in scenarios {
            module.scenarios.push(match self.episodes.contains(&routine.name.text) {
                true => episode,
                false => {
                    self.afresh(|lowerer| lowerer.main_scenario(declaration, routine, episode))
                }
            });
        }
        self.add_tick(timers, module);
    }

    fn afresh<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.size.links = 0;
        self.scoped(lower)
    }

    fn check_tags(&mut self, declaration: &Declaration) {
        let is_traceable = match &declaration.kind {
            Written::Routine(routine) => routine.kind != RoutineKind::Function,
            kind => {
                matches!(kind, Written::Var { .. } | Written::Invariant { .. } | Written::Timer(_))
            }
        };
        if let Some(tag) = declaration.tags.first().filter(|_| !is_traceable) {
            let hint = "trace an invariant, a variable, or what behaves, such as an operation or a statement";
            self.refuse("misplaced", tag.span, "this declaration cannot be traced", hint);
        }
    }

    fn declaration(&mut self, declaration: &Declaration, module: &mut Module) {
        let tags = &declaration.tags;
        let (name, kind) = match &declaration.kind {
            Written::Enum { name, members } => (name, self.enumeration(members)),
            Written::Record { name, fields } => (name, DefinitionKind::Record(self.fields(fields))),
            Written::Alias { name, ty } => (name, DefinitionKind::Type(self.ty(ty, None))),
            Written::Const { name, ty, value } => {
                let set = ty.as_ref().map(|ty| self.ty(ty, Some(name)));
                (name, DefinitionKind::Const { set, value: self.value(value) })
            }
            Written::Given { name, ty } => {
                (name, DefinitionKind::Given { set: self.ty(ty, Some(name)) })
            }
            Written::Var { name, ty, value } => {
                let set = ty.as_ref().map(|ty| self.ty(ty, Some(name)));
                let value = value.as_ref().map(|value| self.value(value));
                (name, DefinitionKind::Var { set, value, tags: tags.clone() })
            }
            Written::Model { parameters, .. } => {
                return module.carriers.extend(parameters.iter().map(|name| carrier(name, false)));
            }
            Written::Opaque(name) => return module.carriers.push(carrier(name, true)),
            Written::Goal { id, text, parts } => {
                let parts = parts.as_ref().map(refinement);
                return module.goals.push(Goal { id: id.clone(), text: text.clone(), parts });
            }
            Written::Invariant { predicate } => {
                let claim = |predicate| Claim { predicate, tags: tags.clone() };
                return module
                    .invariants
                    .extend(conjuncts(self.value(predicate)).into_iter().map(claim));
            }
            Written::Routine(routine) => return self.routine(declaration, routine, module),
            Written::Actor { name, parameters, members } => {
                let description = declaration.description.clone();
                let actor = Actor {
                    name: name.clone(),
                    description,
                    parameters: self.parameters(parameters),
                };
                return self.actor(actor, members, module);
            }
            Written::Import(_)
            | Written::Requirement { .. }
            | Written::RequirementsFrom(_)
            | Written::Timer(_) => return,
        };
        module.definitions.push(Definition { name: name.clone(), kind });
    }

    fn enumeration(&mut self, members: &[(Name, Vec<ast::Field>)]) -> DefinitionKind {
        let variant = |(name, fields): &(Name, Vec<_>)| Variant {
            name: name.clone(),
            fields: self.fields(fields),
        };
        DefinitionKind::Enum(members.iter().map(variant).collect())
    }

    fn actor(&mut self, actor: Actor, members: &[Declaration], module: &mut Module) {
        for member in members {
            let Some(routine) = member.as_routine() else { continue };
            let kind = match routine.kind {
                RoutineKind::Signal => OperationKind::Signal(module.actors.len()),
                _ => OperationKind::Request(module.actors.len()),
            };
            let mut operation = self.afresh(|lowerer| lowerer.operation(member, routine, kind));
            operation.name.text = format!("{}.{}", actor.name.text, routine.name.text);
            operation.parameters.splice(0..0, actor.parameters.iter().cloned());
            module.operations.push(operation);
        }
        module.actors.push(actor);
    }
}

fn carrier(name: &Name, is_opaque: bool) -> Carrier {
    Carrier { name: name.clone(), members: None, size: None, is_opaque }
}

fn refinement(parts: &Parts) -> Refinement {
    match parts {
        Parts::One(name) => Refinement::Part(name.clone()),
        Parts::All(parts) => Refinement::All(parts.iter().map(refinement).collect()),
        Parts::Any(parts) => Refinement::Any(parts.iter().map(refinement).collect()),
    }
}

fn conjuncts(predicate: Expr) -> Vec<Expr> {
    match predicate.kind {
        ExprKind::Op(Op::And, conjuncts) => conjuncts,
        _ => vec![predicate],
    }
}
