//! The faults that a run found, in the implementation and in the model.

use reqwright_engine::FindingKind;
use reqwright_model::{BreakdownKind, MarkKind, RequirementKind};
use reqwright_oracle::{Lapse, differing_results, nearest, owed_by};
use reqwright_report::{self as report, Difference};
use reqwright_runner::{Ending, Failure, Trial};

use super::{Findings, failure_id};

impl Findings<'_> {
    pub(super) fn failure_message(&self, failure: &Failure) -> String {
        let (session, trial) = (self.session, &failure.trial);
        let (last, breakdown) = (trial.exchanges.last(), trial.deviation().flatten());
        if session.model.is_scripted() {
            return self.scripted_message(trial);
        }
        let call = |at: usize| session.model.show_call(&trial.exchanges[at].call);
        let subject = last
            .map_or("the reset".to_owned(), |_| format!("`{}`", call(trial.exchanges.len() - 1)));
        let lead = match failure.blamed_exchange() {
            Some(at) if at + 2 == trial.exchanges.len() => format!("after `{}`, ", call(at)),
            Some(at) if at + 2 < trial.exchanges.len() => {
                format!("because of step {}, `{}`, ", at + 1, call(at))
            }
            None if last.is_some() => "at the start, ".to_owned(),
            _ => String::new(),
        };
        match (breakdown, last.zip(trial.history.layers.last())) {
            (Some(breakdown), _) => format!("{lead}{subject} failed: {}", breakdown.message),
            (None, Some((last, allowed))) => format!(
                "{lead}{subject} {}",
                session.describe_mismatch(&last.call, &last.results, allowed)
            ),
            (None, None) => format!("{subject} failed"),
        }
    }

    fn scripted_message(&self, trial: &Trial) -> String {
        let (session, model) = (self.session, self.session.model);
        let open = trial.exchanges.iter().rfind(|exchange| exchange.is_by_test);
        let open =
            open.map_or("the reset".to_owned(), |it| format!("`{}`", model.show_call(&it.call)));
        let last = trial.exchanges.last().zip(trial.history.layers.last());
        match (trial.deviation().flatten(), trial.lapse().zip(last)) {
            (Some(breakdown), _) => format!("{open} failed: {}", breakdown.message),
            (_, Some((Lapse::Result, (last, ways)))) => {
                format!("{open} {}", session.describe_mismatch(&last.call, &last.results, ways))
            }
            (_, Some((lapse, (last, ways)))) => {
                session.describe_lapse(lapse, &last.call, &open, ways)
            }
            (None, None) => format!("{open} failed"),
        }
    }

    /// `entries` has one for each requirement, goal and scenario.
    pub(super) fn failures(&self, entries: &[report::Requirement]) -> Vec<report::Failure> {
        let goals = entries.iter().zip(&self.session.model.requirements);
        let goals: Vec<_> = goals
            .filter(|(_, it)| matches!(it.kind, RequirementKind::Goal(_)))
            .map(|it| it.0)
            .collect();
        let present = |(at, failure)| {
            let mut failure = self.failure(at, failure);
            failure.requirements.retain(|id| goals.iter().all(|goal| goal.id != *id));
            let broken = goals.iter().filter(|goal| goal.failures.contains(&failure.id));
            report::Failure { goals: broken.map(|goal| goal.id.clone()).collect(), ..failure }
        };
        self.run.failures.iter().enumerate().map(present).collect()
    }

    fn failure(&self, index: usize, failure: &Failure) -> report::Failure {
        let (session, trial, model) = (self.session, &failure.trial, self.session.model);
        let breakdown = trial.deviation().flatten();
        let (steps, ways) =
            (self.every_step(trial), trial.history.layers.last().map_or(&[][..], |it| it));
        let is_about_order = matches!(trial.lapse(), Some(Lapse::Unexpected | Lapse::Missing));
        let is_place =
            |mark: &&reqwright_model::MarkId| !matches!(model[**mark].kind, MarkKind::Write(_));
        report::Failure {
            id: failure_id(index),
            kind: match breakdown.map(|breakdown| breakdown.kind) {
                None => match trial.lapse() {
                    Some(Lapse::Unexpected) => "unexpected",
                    Some(Lapse::Missing) => "missing",
                    Some(Lapse::Violation(mark)) if owed_by(model, mark).is_some() => "missing",
                    Some(Lapse::Violation(_)) => "violation",
                    Some(Lapse::Result) | None => "mismatch",
                },
                Some(BreakdownKind::Exception) => "exception",
                Some(BreakdownKind::WrongType) => "wrong-type",
                Some(BreakdownKind::Timeout) => "timeout",
                Some(BreakdownKind::Exit) => "exit",
                Some(BreakdownKind::Protocol | BreakdownKind::Abandoned) => "protocol",
            }
            .to_owned(),
            message: self.failure_message(failure),
            given: session.given(trial),
            blamed_step: if model.is_scripted() {
                steps.len().checked_sub(1)
            } else {
                failure.blamed_exchange()
            },
            expected: match trial.lapse() {
                _ if is_about_order => session.expected_steps(ways),
                Some(Lapse::Violation(_)) => Vec::new(),
                _ => session.answers(ways),
            },
            actual: match (breakdown, trial.exchanges.last()) {
                (Some(breakdown), _) => breakdown.message.clone(),
                (_, Some(last)) if trial.lapse() == Some(Lapse::Result) => {
                    model.show_results(last.call.operation, &last.results)
                }
                (_, last) => last.map(|last| model.show_call(&last.call)).unwrap_or_default(),
            },
            steps,
            differences: self.differences(trial).unwrap_or_default(),
            detail: breakdown.and_then(|breakdown| breakdown.detail.clone()),
            requirements: session.requirement_names(&failure.blame.failed),
            location: failure
                .blame
                .marks
                .iter()
                .rfind(is_place)
                .map(|&mark| session.project.location(model[mark].span)),
            test: failure.test.and_then(|at| Some(self.labels.get(at)?.0.clone())),
            found_after_calls: failure.found_after_calls,
            goals: Vec::new(),
            position: ways.first().map(|way| session.position(&way.from)).unwrap_or_default(),
            repeats: failure.repeats,
        }
    }

    fn every_step(&self, trial: &Trial) -> Vec<report::Step> {
        self.session.steps(trial.exchanges.iter().map(|it| (&it.call, it.results.clone(), None)))
    }

    fn differences(&self, trial: &Trial) -> Option<Vec<Difference>> {
        let (machine, model) = (&self.session.machine, self.session.model);
        let (last, allowed) = (
            trial
                .exchanges
                .last()
                .filter(|last| last.results.len() > 1 && trial.lapse() == Some(Lapse::Result))?,
            trial.history.layers.last()?,
        );
        let expected = machine.results(nearest(machine, allowed, &last.results)?);
        let differing = differing_results(machine, allowed, &last.results);
        let results = model[last.call.operation].results.iter().zip(expected).zip(&last.results);
        let differences = results.filter(|((id, _), _)| differing.contains(id)).filter_map(
            |((&id, expected), actual)| {
                let show = |value| model.show(value, &model[id].ty);
                Some(Difference {
                    result: model[id].name.clone(),
                    expected: show(&expected),
                    actual: show(actual.as_ref()?),
                })
            },
        );
        Some(differences.collect())
    }

    /// The exploration, with a fault in the model that a test met beyond its limits.
    pub(super) fn exploration(&self) -> report::Exploration {
        let session = self.session;
        let mut exploration = session.present_exploration(self.explored);
        let met = self.run.model_fault.as_ref().and_then(|trial| {
            let mut tags = Vec::new();
            let (kind, message, span, requirements) = match trial.ending.as_ref()? {
                Ending::BrokenInvariant(span, requirements) => (
                    FindingKind::Invariant,
                    "the invariant is broken".to_owned(),
                    *span,
                    &requirements[..],
                ),
                Ending::Unknown(trouble) => {
                    (FindingKind::Undefined, trouble.describe(session.model), trouble.span, &[][..])
                }
                &Ending::BrokenCheck(mark) => {
                    tags.extend(
                        session
                            .model
                            .enclosing(mark)
                            .flat_map(|it| session.model[it].kind.requirements()),
                    );
                    (
                        FindingKind::Assertion,
                        "the check is false".to_owned(),
                        session.model[mark].span,
                        &tags[..],
                    )
                }
                Ending::Deviation { .. } => return None,
            };
            Some(report::Finding {
                kind: kind.name().to_owned(),
                message,
                location: session.project.location(span),
                requirements: session.requirement_names(requirements),
                steps: self.every_step(trial),
                state: Vec::new(),
            })
        });
        exploration.findings.extend(met);
        exploration
    }
}
