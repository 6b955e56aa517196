//! Who settles each choice in a scenario: the test, by its calls and answers, or the system.

use std::collections::BTreeSet;

use crate::{Expr, ExprKind, Interaction, MarkId, Model, Pattern, Stmt, StmtKind, Value};

impl Model {
    /// The marks that a correct system may keep clear of, whatever the test does: the outcomes of its
    /// own choices, and of the decisions that share a loop with one or read what one writes.
    pub fn avoidable_marks(&self) -> BTreeSet<MarkId> {
        let mut marks = BTreeSet::new();
        for script in self.scripts() {
            let choices: Vec<_> =
                script.descendants().filter(|part| self.is_systems_choice(part)).collect();
            for choice in &choices {
                marks.extend(
                    choice
                        .children()
                        .into_iter()
                        .filter_map(Stmt::mark)
                        .filter(|_| choice.as_interaction().is_none()),
                );
                if let Some(Interaction::Repeat { rounds, .. }) = choice.as_interaction() {
                    marks.extend(rounds);
                }
            }
            let written: BTreeSet<_> = choices.iter().flat_map(|choice| choice.writes()).collect();
            let holds_choice =
                |it: &Stmt| it.descendants().skip(1).any(|part| self.is_systems_choice(part));
            for part in script.descendants() {
                let is_loop = matches!(part.kind, StmtKind::While { .. })
                    || matches!(part.as_interaction(), Some(Interaction::Repeat { .. }));
                let is_swayed = matches!(&part.kind, StmtKind::If { condition, .. } if !condition.free_variables().is_disjoint(&written));
                let outcomes = match is_loop && holds_choice(part) {
                    true => part.descendants().collect(),
                    false => {
                        if is_swayed {
                            part.children()
                        } else {
                            Vec::new()
                        }
                    }
                };
                let decisions: Vec<_> =
                    outcomes.into_iter().filter_map(|it| self.decision_of(it)).collect();
                marks.extend(self.mark_ids().filter(|&mark| {
                    self.first_outcome(mark).is_some_and(|first| decisions.contains(&first))
                }));
            }
        }
        marks
    }

    /// The mark that names the decision of a scenario of which this is an outcome.
    pub fn first_outcome(&self, mark: MarkId) -> Option<MarkId> {
        let crate::MarkKind::Branch { condition, .. } = self[mark].kind else { return None };
        let is_first = |id: &MarkId| matches!(self[*id].kind, crate::MarkKind::Branch { condition: it, outcome: true, .. } if it == condition);
        (0..=mark.0).rev().map(MarkId).find(is_first).filter(|_| self.is_in_script(mark))
    }

    fn is_systems_choice(&self, statement: &Stmt) -> bool {
        let first = |body| self.steps_of(body).next();
        let is_by_test = |pattern: &Pattern| self[pattern.operation].is_by_test();
        match (&statement.kind, statement.as_interaction()) {
            (_, Some(Interaction::Repeat { body, rounds, .. })) => {
                !rounds.is_empty()
                    && first(body).is_some_and(|it| {
                        !self.picks_answers(it) && (!is_by_test(it) || rounds.len() > 1)
                    })
            }
            (StmtKind::Choice(alternatives), _) => {
                alternatives.iter().map(first).collect::<Option<Vec<_>>>().is_none_or(|firsts| {
                    let is_one_request =
                        firsts.iter().all(|it| it.operation == firsts[0].operation);
                    !(firsts.iter().all(|it| is_by_test(it))
                        || (is_one_request && firsts.iter().any(|it| self.picks_answers(it))))
                })
            }
            _ => false,
        }
    }

    /// Whether a pattern asks more of the test's answer than that it is no error.
    fn picks_answers(&self, pattern: &Pattern) -> bool {
        let operation = &self[pattern.operation];
        let picks = |part: &&Expr| {
            let is_ok = |it: &&Expr| matches!(it.kind, ExprKind::Literal(Value::Member(_, 0)));
            let (read, skipped) =
                (part.free_variables(), operation.can_fail && part.children().iter().any(is_ok));
            operation.results.iter().skip(skipped.into()).any(|id| read.contains(id))
        };
        operation.answers.is_some() && pattern.condition.conjuncts().iter().any(picks)
    }
}
