//! Moving along the path, and the faults met on the way.

use reqwright_engine::{Cause, FindingKind, Step, Trouble};
use reqwright_model::{MarkKind, RequirementId, Span};
use reqwright_report::Finding;
use reqwright_simulator::{is_violation, pick_step};

use super::{Animation, Reply};
use crate::{Error, counted};

const MOST_RANDOM_STEPS: usize = 100_000;

impl Animation<'_> {
    pub(super) fn restart(&mut self, at: usize) -> Reply {
        self.start = self.starts.states[at].clone();
        self.path.clear();
        Reply { findings: self.arrive(), ..self.describe_state() }
    }

    pub(super) fn take(&mut self, step: Step) -> Reply {
        self.path.push(step);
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
            let (mut steps, state) = (self.offered.steps.clone(), self.state());
            let rank = |step: &Step| {
                let is_idle = step.next == *state && !model[step.operation].is_by_test();
                (is_idle || model[step.operation].is_query(), is_violation(model, step))
            };
            let best = steps.iter().map(rank).min();
            steps.retain(|step| Some(rank(step)) == best);
            let Some(step) = pick_step(&steps, &mut self.random) else { break };
            self.path.push(step.clone());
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
        let mut offer = self.session.typed_steps(text, self.state())?;
        match (offer.steps.len(), &offer.trouble) {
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
            (1, _) => Ok(self.take(offer.steps.remove(0))),
            (count, _) => {
                self.offered = offer;
                let note = format!("it has {}; choose one by its number", counted(count, "way"));
                let mut reply = self.list_offered(false, |_| true);
                reply.notes.push(note);
                Ok(reply)
            }
        }
    }

    fn report_since(&self, length: usize, findings: Vec<Finding>) -> Reply {
        let is_stuck = self.offered.steps.is_empty() && self.offered.trouble.is_none();
        let notes = Vec::from_iter(is_stuck.then(|| "no step can follow".to_owned()));
        Reply { taken: self.taken_since(length), findings, notes, ..Reply::default() }
    }

    /// Finds the next steps, and returns the faults of the last step and of the state.
    fn arrive(&mut self) -> Vec<Finding> {
        let (model, mut broken) = (self.session.model, Vec::new());
        self.moves += 1;
        self.offer_all();
        let marks = self.path.last().into_iter().flat_map(|step| step.marks.iter().copied());
        let violations =
            marks.filter(|&mark| model[mark].kind == MarkKind::Violation).map(|mark| {
                let tags = model.enclosing(mark).flat_map(|it| model[it].kind.requirements());
                let quote = self.session.project.sources.quote(model[mark].span);
                let message = format!("`{quote}` is violated");
                self.finding("violation", message, model[mark].span, &Vec::from_iter(tags.copied()))
            });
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
            steps: self.path.iter().map(|step| session.model_step(step, None)).collect(),
            state: session.variables(self.state(), |_| true),
        }
    }
}
