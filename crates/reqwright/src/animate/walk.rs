//! Moving along the path, and the faults met on the way.

use reqwright_engine::{Cause, FindingKind, Step, Trouble};
use reqwright_model::{MarkKind, RequirementId, Span};
use reqwright_oracle::Transition;
use reqwright_report::Finding;
use reqwright_simulator::{is_violation, pick_step};

use super::offer::Move;
use super::{Animation, Reply};
use crate::{Error, counted};

const MOST_RANDOM_STEPS: usize = 100_000;

impl Animation<'_> {
    pub(super) fn restart(&mut self, at: usize) -> Reply {
        self.start = self.starts.states[at].clone();
        self.path.clear();
        Reply { findings: self.arrive(), ..self.describe_state() }
    }

    pub(super) fn take(&mut self, chosen: Move) -> Reply {
        self.path.push(chosen);
        let findings = self.arrive();
        self.report_since(self.path.len() - 1, findings)
    }

    pub(super) fn back(&mut self, count: usize) -> Result<Reply, Error> {
        let length = self.path.len().checked_sub(count).ok_or_else(|| {
            Error::new(format!("the path has {}", counted(self.path.len(), "step")))
        })?;
        self.path.truncate(length);
        self.moves += 1;
        self.offer_all();
        Ok(self.describe_state())
    }

    /// It ends early at a fault. It takes a violation, or a step that changes nothing, only if
    /// there is no better.
    pub(super) fn wander(&mut self, count: usize) -> Reply {
        let (model, length, mut findings) = (self.session.model, self.path.len(), Vec::new());
        self.offer_all();
        while findings.is_empty() && self.path.len() - length < count.min(MOST_RANDOM_STEPS) {
            let (moves, state) = (&self.offered.moves, self.state());
            let mut steps: Vec<_> = moves.iter().map(|it| it.step.clone()).collect();
            let rank = |step: &Step| {
                let is_idle = step.next == *state && !model[step.operation].is_by_test();
                (is_idle || model[step.operation].is_query(), is_violation(model, step))
            };
            let best = steps.iter().map(rank).min();
            steps.retain(|step| Some(rank(step)) == best);
            let Some(step) = pick_step(&steps, &mut self.random) else { break };
            self.path.extend(moves.iter().find(|it| it.step == *step).cloned());
            findings = self.arrive();
        }
        let mut reply = self.report_since(length, findings);
        if count > MOST_RANDOM_STEPS {
            reply.notes.push(format!("it takes at most {}", counted(MOST_RANDOM_STEPS, "step")));
        }
        reply
    }

    /// Takes the call if it has one way, and otherwise offers its ways.
    pub(super) fn take_typed(&mut self, text: &str) -> Result<Reply, Error> {
        let mut offer = self.session.typed_steps(text, self.states())?;
        match (offer.moves.len(), &offer.trouble) {
            (0, Some(trouble)) if trouble.is_fault() => {
                let findings = vec![self.finding_of(trouble)];
                self.findings.extend(findings.clone());
                Ok(Reply { findings, ..Reply::default() })
            }
            (0, Some(limit)) => Err(Error::new(format!(
                "no way to take `{text}` was found: {}",
                self.session.describe(limit)
            ))),
            (0, None) => {
                Err(Error::new(format!("`{text}` cannot happen here; `steps` lists what can")))
            }
            (1, _) => Ok(self.take(offer.moves.remove(0))),
            (count, _) => {
                (self.offered, self.is_choosing) = (offer, true);
                let note = format!("it has {}; choose one by its number", counted(count, "way"));
                let mut reply = self.list_offered(false, |_| true);
                reply.notes.push(note);
                Ok(reply)
            }
        }
    }

    fn report_since(&self, length: usize, findings: Vec<Finding>) -> Reply {
        let is_stuck = self.offered.moves.is_empty() && self.offered.trouble.is_none();
        let notes = Vec::from_iter(is_stuck.then(|| "no step can follow".to_owned()));
        Reply { taken: self.taken_since(length), findings, notes, ..Reply::default() }
    }

    /// Finds the next steps, and returns the faults of the last step and of the state.
    fn arrive(&mut self) -> Vec<Finding> {
        let mut broken = Vec::new();
        self.moves += 1;
        self.offer_all();
        let violations = self.violations().into_iter();
        let trouble = self.session.machine.stepper().broken_invariants(self.state(), &mut broken);
        let broken = broken.iter().map(|claim| {
            let (kind, message) = (FindingKind::Invariant.name(), "the invariant is broken");
            self.finding(kind, message.to_owned(), claim.predicate.span, &claim.requirements)
        });
        let faults = trouble.iter().chain(&self.offered.trouble).filter(|it| it.is_fault());
        let findings: Vec<_> =
            violations.chain(broken).chain(faults.map(|it| self.finding_of(it))).collect();
        self.findings.extend(findings.clone());
        findings
    }

    /// Those of the last step.
    fn violations(&self) -> Vec<Finding> {
        let (session, model) = (self.session, self.session.model);
        let Some((last, earlier)) = self.path.split_last() else { return Vec::new() };
        let from = earlier.last().map_or(&self.start, |it| &it.step.next).clone();
        let (call, way) =
            (session.machine.call(&last.step), [Transition { from, step: last.step.clone() }]);
        let open = self.steps().filter(|step| model[step.operation].is_by_test()).last();
        let open = model.show_call(&session.machine.call(open.unwrap_or(&last.step)));
        let finding = |&mark| {
            let tags = model.enclosing(mark).flat_map(|it| model[it].kind.requirements());
            let message = session.describe_violation(mark, &call, &format!("`{open}`"), &way);
            self.finding("violation", message, model[mark].span, &Vec::from_iter(tags.copied()))
        };
        last.step
            .marks
            .iter()
            .filter(|&&it| model[it].kind == MarkKind::Violation)
            .map(finding)
            .collect()
    }

    fn finding_of(&self, fault: &Trouble) -> Finding {
        let kind = match fault.cause {
            Cause::Assertion(_) => FindingKind::Assertion,
            _ => FindingKind::Undefined,
        };
        self.finding(kind.name(), fault.describe(self.session.model), fault.span, &[])
    }

    fn finding(&self, kind: &str, message: String, span: Span, tags: &[RequirementId]) -> Finding {
        let session = self.session;
        Finding {
            kind: kind.to_owned(),
            message,
            location: session.project.location(span),
            requirements: session.requirement_names(tags),
            steps: self.shown_path(),
            state: session.variables(self.state(), |_| true),
        }
    }
}
