//! Scripted runs in words: their steps, where they were, and how they departed from the scenarios.

use std::collections::HashSet;

use reqwright_engine::State;
use reqwright_model::{Call, MarkId, OperationKind, Results, Role, Stmt, StmtKind};
use reqwright_oracle::{Lapse, Transition, owed_by};
use reqwright_report::{self as report, Phase};

use crate::Session;

/// How many of the steps that were expected are named in a message.
const MOST_NAMED: usize = 3;
const LONGEST_VALUE: usize = 120;

impl Session<'_> {
    /// The steps as people read them: a return is no step of its own, and gives its results to its call.
    pub(crate) fn steps<'s>(
        &self,
        steps: impl IntoIterator<Item = (&'s Call, Results, Option<Phase>)>,
    ) -> Vec<report::Step> {
        let (mut shown, mut open): (Vec<report::Step>, _) = (Vec::new(), None);
        for (call, results, phase) in steps {
            let operation = &self.model[call.operation];
            if operation.is_by_test() {
                open = Some((shown.len(), call, phase));
                let is_early = self.model.is_scripted() && operation.body.interacts();
                shown.push(self.step(call, if is_early { &[] } else { &results }, phase));
            } else if !operation.is_return() {
                shown.push(self.step(call, &results, phase));
            } else if let Some((at, call, phase)) = open.filter(|_| !results.is_empty()) {
                shown[at] = self.step(call, &results, phase);
            }
        }
        shown
    }

    /// Each place such as `Water(North), line 40`, outermost first.
    pub(crate) fn position(&self, state: &State) -> Vec<String> {
        let (model, mut shown) = (self.model, Vec::<(String, usize)>::new());
        for place in self.machine.position(state) {
            let name = match place.scenario.map(|id| &model[id]) {
                Some(scenario) if !place.arguments.is_empty() => {
                    let arguments = place.arguments.iter().zip(&scenario.parameters);
                    let arguments: Vec<_> =
                        arguments.map(|(it, &id)| model.show(it, &model[id].ty)).collect();
                    format!("{}({})", scenario.name, arguments.join(", "))
                }
                Some(scenario) => scenario.name.clone(),
                None => (place.mark.and_then(|mark| model[mark].operation))
                    .map_or(String::new(), |id| model[id].name.clone()),
            };
            let place = (name, self.project.location(place.span).line);
            shown.extend((!shown.contains(&place) && !place.0.is_empty()).then_some(place));
        }
        shown.into_iter().map(|(name, line)| format!("{name}, line {line}")).collect()
    }

    /// What the system could have done in the states from which these ways start, in every order.
    pub(crate) fn expected_steps(&self, ways: &[Transition]) -> Vec<String> {
        const BREADTH: u64 = 8;
        let (mut stepper, mut steps, mut seen) =
            (self.machine.stepper().sampling(BREADTH), Vec::new(), HashSet::new());
        for way in ways.iter().filter(|way| seen.insert(&way.from)).take(BREADTH as usize) {
            let first = steps.len();
            stepper.steps(&way.from, &mut steps);
            let own = steps.split_off(first).into_iter();
            steps.extend(own.filter(|step| step.next != way.from));
        }
        steps.sort_by_key(|step| self.model[step.operation].is_return());
        let shown = steps.iter().map(|step| match self.model[step.operation].is_by_test() {
            true => "return".to_owned(),
            false => self.model.show_call(&self.machine.call(step)),
        });
        let mut seen = HashSet::new();
        shown.filter(|it| seen.insert(it.clone())).collect()
    }

    /// `open` is the test's call, or the reset, in words.
    pub(crate) fn describe_lapse(
        &self,
        lapse: Lapse,
        call: &Call,
        open: &str,
        ways: &[Transition],
    ) -> String {
        let step = format!("`{}`", self.model.show_call(call));
        let expected = || {
            let mut steps = self.expected_steps(ways);
            let may_return = steps.pop_if(|last| last == "return").is_some();
            let others = steps.split_off(steps.len().min(MOST_NAMED)).len();
            let mut named: Vec<_> = steps.iter().map(|it| format!("`{it}`")).collect();
            named.extend((others > 0).then(|| crate::counted(others, "other step")));
            named.extend((may_return && !named.is_empty()).then(|| "nothing more".to_owned()));
            match named.split_last() {
                None => "nothing more".to_owned(),
                Some((only, [])) => only.clone(),
                Some((last, some)) => format!("{} or {last}", some.join(", ")),
            }
        };
        match lapse {
            Lapse::Violation(mark) => self.describe_violation(mark, call, open, ways),
            Lapse::Missing => format!("{open} ended too soon: the model expects {}", expected()),
            _ => format!("during {open}, {step} came, but the model expects {}", expected()),
        }
    }

    pub(crate) fn describe_violation(
        &self,
        mark: MarkId,
        call: &Call,
        open: &str,
        ways: &[Transition],
    ) -> String {
        let (model, sources) = (self.model, &self.project.sources);
        let (line, step) = (self.project.location(model[mark].span).line, model.show_call(call));
        let is_check = |it: &&Stmt| matches!(it.kind, StmtKind::Marked(own, _) if own == mark);
        let bodies = model
            .scenarios
            .iter()
            .map(|it| &it.body)
            .chain(model.operations.iter().map(|it| &it.body));
        let check = bodies.flat_map(Stmt::descendants).find_map(|part| match &part.kind {
            StmtKind::If { condition, otherwise, .. } if is_check(&&**otherwise) => Some(condition),
            _ => None,
        });
        match (check, owed_by(model, mark)) {
            (Some(condition), _) => {
                let read = condition
                    .free_variables()
                    .into_iter()
                    .filter(|&id| model[id].role == Role::State);
                let values = read.filter_map(|id| {
                    Some(model.show_binding(id, &self.machine.value(&ways.first()?.step.next, id)?))
                });
                let values: String = values
                    .filter(|it| it.len() <= LONGEST_VALUE)
                    .map(|it| format!("; {it}"))
                    .collect();
                format!(
                    "during {open}, the check `{}` on line {line} is false{values}",
                    sources.quote(condition.span)
                )
            }
            (_, Some(owed)) => {
                let deadline = match model[call.operation].kind {
                    OperationKind::Return(_) | OperationKind::Tick => "in time".to_owned(),
                    _ => format!("before `{step}`"),
                };
                format!(
                    "`{}` on line {} did not come {deadline}",
                    sources.quote(model[owed].span),
                    self.project.location(model[owed].span).line
                )
            }
            _ => format!("`{step}` came, which line {line} forbids"),
        }
    }
}
