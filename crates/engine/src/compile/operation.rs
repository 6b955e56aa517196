//! Whole operations, and the initialisation.

use std::sync::Arc;

use reqwright_model::{Expr, Model, Operation, Stmt, StmtKind, VarId};

use super::frame::STEP_WORK;
use super::outcome::Path;
use super::stmt::Setting;
use super::{Compiler, Frame, Halt, Next, state_scope};
use crate::plan;
use crate::state::Packing;
use crate::term::Terms;
use crate::value::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// For search: every outcome, without marks.
    Fast,
    /// Every outcome, with its marks.
    Marked,
    /// The outcomes for given arguments, with marks. `seen` has a bit for each of the first 64
    /// results whose value is given too; outcomes with other values may be left out.
    Called { seen: u64 },
    /// The outcomes, with marks, for given values of so many of the first parameters.
    Partly { given: usize },
}

pub struct Program {
    run: Next,
    slots: usize,
    /// The slots of what is given: the arguments, then the results that were seen.
    given: Vec<usize>,
    /// How many words an outcome's label has.
    pub width: usize,
    /// Whether one outcome may come more than once. Then even [`Mode::Fast`] gives labels.
    pub may_repeat: bool,
    /// Whether it takes more than a few instructions for each outcome.
    pub is_costly: bool,
}

impl Program {
    /// Runs on the state that is loaded in the frame, and leaves the outcomes in `frame.out`.
    #[inline]
    pub fn run(&self, frame: &mut Frame, given: &[Word]) -> Result<(), Halt> {
        frame.begin(self.slots, STEP_WORK);
        frame.out.clear();
        for (&slot, &word) in self.given.iter().zip(given) {
            frame.slots[slot] = word;
        }
        frame.finish(self.run.as_ref())
    }

    /// `unset` are the state variables that have no value before it runs.
    pub fn compile(
        terms: &Terms,
        model: &Model,
        packing: &Arc<Packing>,
        operation: &Operation,
        unset: &[VarId],
        mode: Mode,
    ) -> Program {
        let mut compiler = Compiler::new(terms, packing.variables.len());
        let mut scope = state_scope(&packing.variables);
        let mut variables = terms.declare(model, &operation.parameters);
        let (mut given, mut seen) = (Vec::new(), Vec::new());
        let known = match mode {
            Mode::Fast | Mode::Marked => 0,
            Mode::Partly { given } => given,
            Mode::Called { seen: bits } => {
                let results = terms.declare(model, &operation.results).into_iter().zip(0..64);
                let results = results.filter(|(_, bit)| bits >> bit & 1 == 1);
                seen.extend(
                    results
                        .map(|(result, _)| (result.id(), terms.fresh(&result.layout, result.span))),
                );
                variables.len()
            }
        };
        for variable in variables.drain(..known).chain(seen.iter().map(|(_, seen)| seen.clone())) {
            let slot;
            (slot, scope) = compiler.declare(&scope, variable.id());
            given.push(slot);
        }
        let setting = Setting { model, marked: mode != Mode::Fast, seen: &seen };

        // Choices at the start are planned with the guard, since they may be what bounds a
        // parameter.
        let mut conjuncts = terms.lower(model, &operation.guard).conjuncts();
        let (mut body, mut has_chosen) = (operation.body.clone(), false);
        while let Some((chosen, condition)) = take_leading_choice(&mut body) {
            has_chosen |= !chosen.is_empty();
            variables.extend(terms.declare(model, &chosen));
            conjuncts.extend(compiler.choice_conjuncts(setting, &condition, &body));
        }

        let outputs = [&operation.results[..], unset].concat();
        let (scope, declare) = compiler.unset(&outputs, &body, &scope);
        let moves = plan::moves(terms, &variables, conjuncts);
        let compile = |compiler: &mut Compiler, labelled| {
            let (written, marks) = Default::default();
            let path = Path { operation, packing, labelled, has_chosen, written, marks };
            compiler.moves(&moves, &scope, &mut |compiler, scope| {
                compiler.finish(setting, &body, scope, path.clone())
            })
        };
        // Only the plans of its choices tell whether it needs labels.
        let mut run = compile(&mut compiler, setting.marked);
        let may_repeat = compiler.may_repeat;
        if may_repeat && !setting.marked {
            run = compile(&mut compiler, true);
        }
        let is_costly = terms.lower(model, &operation.guard).is_costly()
            || is_costly(terms, model, &operation.body);
        let width = operation.parameters.len() + operation.results.len();
        Program { run: declare(run), slots: compiler.slots, given, width, may_repeat, is_costly }
    }
}

fn is_costly(terms: &Terms, model: &Model, statement: &Stmt) -> bool {
    matches!(statement.kind, StmtKind::While { .. })
        || statement
            .expressions()
            .into_iter()
            .any(|expression| terms.lower(model, expression).is_costly())
        || statement.children().into_iter().any(|child| is_costly(terms, model, child))
}

/// Takes out a choice that encloses all the rest, and leaves its body in its place.
fn take_leading_choice(statement: &mut Stmt) -> Option<(Vec<VarId>, Expr)> {
    if let StmtKind::Marked(_, inner) = &mut statement.kind {
        return take_leading_choice(inner);
    }
    match std::mem::replace(&mut statement.kind, StmtKind::Skip) {
        StmtKind::Any { variables, condition, body } => {
            *statement = *body;
            Some((variables, condition))
        }
        other => {
            statement.kind = other;
            None
        }
    }
}
