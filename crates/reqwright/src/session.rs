//! A compiled model, and the translation of what the stages find into text and JSON.

use reqwright_engine::{Machine, Trouble};
use reqwright_harness::Codec;
use reqwright_model::{
    Call, Members, Model, OperationKind, RequirementId, RequirementKind, Spelling, Value, VarId,
};
use reqwright_oracle::{Transition, differing_results};
use reqwright_report::{self as report, Phase};

use crate::{Error, Project};

/// How a command ended. The number is its exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    Holds = 0,
    Fault = 1,
    Unusable = 2,
    Incomplete = 3,
}

impl Conclusion {
    pub(crate) fn of(has_fault: bool, is_complete: bool) -> Self {
        match (has_fault, is_complete) {
            (true, _) => Conclusion::Fault,
            (false, true) => Conclusion::Holds,
            (false, false) => Conclusion::Incomplete,
        }
    }

    pub(crate) fn verdict(self) -> report::Verdict {
        match self {
            Conclusion::Holds => report::Verdict::Passed,
            Conclusion::Fault => report::Verdict::Failed,
            Conclusion::Unusable | Conclusion::Incomplete => report::Verdict::Incomplete,
        }
    }

    pub fn of_verdict(verdict: report::Verdict) -> Self {
        Self::of(verdict == report::Verdict::Failed, verdict == report::Verdict::Passed)
    }
}

/// Is told, often, what is going on. It need not ask for the text each time.
pub type Progress<'p> = &'p mut dyn FnMut(&dyn Fn() -> String);

pub struct Session<'p> {
    pub project: &'p Project,
    pub(crate) model: &'p Model,
    pub(crate) machine: Machine<'p>,
    pub(crate) codec: Codec<'p>,
}

impl<'p> Session<'p> {
    pub fn new(project: &'p Project) -> Result<Self, Error> {
        let model = project.model()?;
        let machine = Machine::new(model, &project.settings()?);
        Ok(Session { project, model, codec: Codec::new(model, machine.sizes()), machine })
    }

    /// What every answer holds for.
    pub fn assumptions(&self) -> Vec<String> {
        let carriers = self.model.carriers.iter().zip(self.machine.sizes());
        let deferred =
            carriers.filter(|(carrier, _)| matches!(carrier.members, Members::Deferred { .. }));
        let assume = |(carrier, &size): (&reqwright_model::Carrier, &u32)| match self.model.spelling
        {
            Spelling::Symbols => format!(
                "the deferred set `{}` has {}",
                carrier.name,
                crate::counted(size, "element")
            ),
            Spelling::Words => {
                format!("the type `{}` has {}", carrier.name, crate::counted(size, "value"))
            }
        };
        deferred.map(assume).collect()
    }

    pub(crate) fn fields<'v>(
        &self,
        values: impl IntoIterator<Item = (&'v VarId, &'v Value)>,
    ) -> serde_json::Map<String, serde_json::Value> {
        let field = |(&id, value): (&VarId, _)| {
            (self.model[id].name.clone(), self.codec.encode(value, &self.model[id].ty))
        };
        values.into_iter().map(field).collect()
    }

    pub(crate) fn step(
        &self,
        call: &Call,
        results: &[Option<Value>],
        phase: Option<Phase>,
    ) -> report::Step {
        let operation = &self.model[call.operation];
        let seen = operation
            .results
            .iter()
            .zip(results)
            .filter_map(|(id, value)| Some((id, value.as_ref()?)));
        report::Step {
            operation: operation.name.clone(),
            arguments: self.fields(operation.parameters.iter().zip(&call.arguments)),
            results: self.fields(seen),
            call: self.model.show_call(call),
            answer: self.model.show_results(call.operation, results),
            outgoing: match operation.kind {
                OperationKind::Request(_) => Some(report::Outgoing::Request),
                OperationKind::Signal(_) => Some(report::Outgoing::Signal),
                _ => None,
            },
            phase,
        }
    }

    pub(crate) fn model_step(
        &self,
        step: &reqwright_engine::Step,
        phase: Option<Phase>,
    ) -> report::Step {
        let results: Vec<_> = self.machine.results(step).into_iter().map(Some).collect();
        self.step(&self.machine.call(step), &results, phase)
    }

    pub(crate) fn model_steps(&self, steps: &[reqwright_engine::Step]) -> Vec<report::Step> {
        let calls: Vec<_> = steps.iter().map(|step| self.machine.call(step)).collect();
        let results = |step| self.machine.results(step).into_iter().map(Some).collect();
        self.steps(calls.iter().zip(steps).map(|(call, step)| (call, results(step), None)))
    }

    /// The distinct answers of the allowed steps, or the first few of them.
    pub(crate) fn answers(&self, allowed: &[Transition]) -> Vec<String> {
        const MOST: usize = 8;
        let mut seen = std::collections::HashSet::new();
        let distinct = allowed.iter().filter(|way| seen.insert(way.step.results()));
        let mut answers: Vec<_> =
            distinct.take(MOST + 1).map(|way| self.model_step(&way.step, None).answer).collect();
        if answers.len() > MOST {
            answers[MOST] = "…".to_owned();
        }
        answers
    }

    /// What a call gave and what it should have, with only the results that differ if they are
    /// many.
    pub(crate) fn describe_mismatch(
        &self,
        call: &Call,
        seen: &[Option<Value>],
        allowed: &[Transition],
    ) -> String {
        let differing = differing_results(&self.machine, allowed, seen);
        let show = |results: Vec<Option<Value>>| {
            let named = self.model[call.operation].results.iter().zip(results);
            // A refusal is shown alone, and a success with all that it gave.
            let is_kept = |id| self.model[call.operation].can_fail || differing.contains(id);
            let kept: Vec<_> = named.map(|(id, value)| value.filter(|_| is_kept(id))).collect();
            format!("`{}`", self.model.show_results(call.operation, &kept))
        };
        let mut expected = Vec::new();
        for way in allowed.iter().take(64) {
            let answer = show(self.machine.results(&way.step).into_iter().map(Some).collect());
            expected.extend((!expected.contains(&answer)).then_some(answer));
        }
        let actual = show(seen.to_vec());
        expected.retain(|answer| *answer != actual);
        match &expected[..] {
            [only] => format!("gave {actual}, but the model expects {only}"),
            [some @ .., last] if some.len() < 4 => {
                format!("gave {actual}, but the model expects {} or {last}", some.join(", "))
            }
            _ => format!("gave {actual}, which the model does not allow"),
        }
    }

    /// Their ids, once each, in the model's order.
    pub(crate) fn requirement_names(&self, requirements: &[RequirementId]) -> Vec<String> {
        let distinct = std::collections::BTreeSet::from_iter(requirements);
        let stated = distinct.into_iter().map(|&id| &self.model[id]);
        stated
            .filter(|it| !matches!(it.kind, RequirementKind::Scenario(_)))
            .map(|it| it.id.clone())
            .collect()
    }

    pub(crate) fn describe(&self, trouble: &Trouble) -> String {
        const LONGEST_QUOTE: usize = 60;
        let (location, quote) =
            (self.project.location(trouble.span), self.project.sources.quote(trouble.span));
        let quote =
            if quote.len() <= LONGEST_QUOTE { format!("`{quote}` on ") } else { String::new() };
        format!("{quote}line {}: {}", location.line, trouble.describe(self.model))
    }
}
