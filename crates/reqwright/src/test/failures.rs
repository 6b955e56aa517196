//! The faults that a run found, in the implementation and in the model.

use reqwright_engine::FindingKind;
use reqwright_model::{BreakdownKind, MarkKind};
use reqwright_oracle::{differing_results, nearest};
use reqwright_report::{self as report, Difference};
use reqwright_runner::{Ending, Failure, Trial};

use super::{Findings, failure_id};

impl Findings<'_> {
    pub(super) fn failure_message(&self, failure: &Failure) -> String {
        let (session, trial) = (self.session, &failure.trial);
        let (last, breakdown) = (trial.exchanges.last(), trial.deviation().flatten());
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

    pub(super) fn failures(&self) -> Vec<report::Failure> {
        self.run
            .failures
            .iter()
            .enumerate()
            .map(|(at, failure)| self.failure(at, failure))
            .collect()
    }

    fn failure(&self, index: usize, failure: &Failure) -> report::Failure {
        let (session, trial, model) = (self.session, &failure.trial, self.session.model);
        let breakdown = trial.deviation().flatten();
        let steps = self.every_step(trial);
        let is_place =
            |mark: &&reqwright_model::MarkId| !matches!(model[**mark].kind, MarkKind::Write(_));
        report::Failure {
            id: failure_id(index),
            kind: match breakdown.map(|breakdown| breakdown.kind) {
                None => "mismatch",
                Some(BreakdownKind::Exception) => "exception",
                Some(BreakdownKind::WrongType) => "wrong-type",
                Some(BreakdownKind::Timeout) => "timeout",
                Some(BreakdownKind::Exit) => "exit",
                Some(BreakdownKind::Protocol) => "protocol",
                _ => unimplemented!(),
            }
            .to_owned(),
            message: self.failure_message(failure),
            given: session.given(trial),
            blamed_step: failure.blamed_exchange(),
            expected: trial
                .history
                .layers
                .last()
                .map(|allowed| session.answers(allowed))
                .unwrap_or_default(),
            actual: breakdown
                .map(|breakdown| breakdown.message.clone())
                .or(steps.last().map(|step| step.answer.clone()))
                .unwrap_or_default(),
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
            position: Vec::new(),
            repeats: failure.repeats,
        }
    }

    fn every_step(&self, trial: &Trial) -> Vec<report::Step> {
        trial
            .exchanges
            .iter()
            .map(|exchange| self.session.step(&exchange.call, &exchange.results, None))
            .collect()
    }

    fn differences(&self, trial: &Trial) -> Option<Vec<Difference>> {
        let (machine, model) = (&self.session.machine, self.session.model);
        let (last, allowed) = (
            trial.exchanges.last().filter(|last| last.results.len() > 1)?,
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
