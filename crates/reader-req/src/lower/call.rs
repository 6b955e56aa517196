//! Calls in expressions: of functions, members, requests and episodes.

use reqwright_model::syntax::{ExprKind, Member, Name};

use super::Lowerer;
use super::Place;
use super::names::builtin_named;
use super::step::Callee;
use crate::ast::{self, ExprKind as Written, Results, Routine, RoutineKind};
use crate::words;

impl Lowerer<'_> {
    /// The member of an enum that this names, and its arguments if it has brackets.
    pub(super) fn member<'w>(
        &self,
        written: &'w ast::Expr,
    ) -> Option<(Member, Option<&'w [ast::Expr]>)> {
        let (of, name, arguments) = match &written.kind {
            Written::Name(name) if !self.is_value(name) && self.globals.is_member(name) => {
                (None, Name { text: name.clone(), span: written.span }, None)
            }
            Written::Field(of, name) => (Some(of), name.clone(), None),
            Written::Call { receiver, name, arguments } => {
                let is_function = self.globals.functions.contains_key(name.text.as_str());
                if !self.globals.is_member(&name.text) || is_function && receiver.is_none() {
                    return None;
                }
                (receiver.as_ref(), name.clone(), Some(&arguments[..]))
            }
            _ => return None,
        };
        let is_enum = |of: &&str| self.globals.enums.contains_key(of) && !self.is_local(of);
        let of = match of {
            Some(of) => {
                Some(Name { text: of.as_name().filter(is_enum)?.to_owned(), span: of.span })
            }
            None => None,
        };
        Some((Member { of, name }, arguments))
    }

    pub(super) fn call(
        &mut self,
        written: &ast::Expr,
        receiver: Option<&ast::Expr>,
        name: &Name,
        arguments: &[ast::Expr],
    ) -> ExprKind {
        if let Some((member @ Member { of: Some(_), .. }, _)) = self.member(written) {
            return ExprKind::Member(member.into(), self.values(arguments));
        }
        let text = name.text.as_str();
        let (function, builtin) = (self.globals.functions.get(text).copied(), builtin_named(text));
        let is_function = function.is_some() || builtin.is_some() || self.globals.is_member(text);
        match self.callee(written) {
            Some(Callee::Own(routine, _)) if routine.kind == RoutineKind::Scenario => {
                return self.episode_value(routine, written, arguments);
            }
            Some(Callee::Own(routine, _)) if !is_function => return self.uncallable(routine, name),
            Some(Callee::Actor(call)) => return self.answer(&call, written.span),
            Some(Callee::Invalid) => return ExprKind::Invalid,
            _ => {}
        }
        let all = || receiver.into_iter().chain(arguments);
        match (function, builtin) {
            // So that `query is_empty() -> Bool = items.is_empty()` does not call itself.
            (Some(own), Some(builtin)) if own.parameters.len() != all().count() => {
                ExprKind::Builtin(builtin, self.values(all()))
            }
            _ if is_function => ExprKind::Call(name.clone(), self.values(all())),
            _ if text == "old" && receiver.is_none() => self.old(name, arguments),
            _ if text == "Decimal" && receiver.is_none() => {
                self.decimal_type(arguments, written.span)
            }
            _ if self.globals.records.contains_key(text) => {
                let hint = format!("write `{text} {{ field: value }}`");
                self.refuse("misplaced", name.span, "a record is written with braces", &hint)
            }
            _ => match words::name_advice(text) {
                Some(hint) => {
                    let message = format!("there is no function `{text}`");
                    self.refuse("unknown-name", name.span, &message, hint)
                }
                None => ExprKind::Call(name.clone(), self.values(all())),
            },
        }
    }

    fn old(&mut self, name: &Name, arguments: &[ast::Expr]) -> ExprKind {
        let [argument] = arguments else {
            return self.refuse("arity", name.span, "`old` takes one argument", "write `old(e)`");
        };
        if let Place::Timer { .. } = self.place {
            let hint = "give the value a name with `let` before it changes";
            return self.refuse("misplaced", name.span, "a timer cannot use `old`", hint);
        }
        ExprKind::AtCall(self.without_hoisting(|lowerer| lowerer.value(argument)).into())
    }

    fn uncallable(&mut self, routine: &Routine, name: &Name) -> ExprKind {
        let text = &name.text;
        let hint = match (routine.kind, &routine.results) {
            (_, Results::None) => "it has no result, so it can only be a step".to_owned(),
            (RoutineKind::Query, _) => {
                "only a query that is given by `=` has a value here".to_owned()
            }
            _ => format!("in a scenario, write the step `{text}(…) -> let answer`"),
        };
        self.refuse("misplaced", name.span, &format!("an expression cannot call `{text}`"), &hint)
    }

    fn episode_value(
        &mut self,
        scenario: &Routine,
        written: &ast::Expr,
        arguments: &[ast::Expr],
    ) -> ExprKind {
        let result = self.invent(written.span);
        let episode = self.episode(written, arguments, Some(&result));
        match scenario.results {
            Results::None => {
                self.uncallable(scenario, &Name { span: written.span, ..scenario.name.clone() })
            }
            _ => self.hoisted_value("an episode", episode, &result),
        }
    }
}
