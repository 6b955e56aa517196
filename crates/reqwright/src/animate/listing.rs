//! Lists of steps, states and variables.

use std::collections::HashSet;

use reqwright_engine::{Place, State, Step, Stepper, Trouble};
use reqwright_model::{VarId, nearest_name};
use reqwright_simulator::is_violation;

use super::{Animation, Choice, Reply};
use crate::{Error, Session, counted};

/// How many values of a choice are offered. A typed call may use any other.
pub const BREADTH: u64 = 32;
/// A list of more steps is cut to a few for each operation.
const MOST_UNCUT: usize = 24;
const MOST_OF_EACH: usize = 6;

#[derive(Default)]
pub struct Offer {
    /// Distinct, and in order of operation, arguments and results.
    pub steps: Vec<Step>,
    pub trouble: Option<Trouble>,
}

impl Session<'_> {
    pub(super) fn offer(
        &self,
        find: impl FnOnce(&mut Stepper, &mut Vec<Step>) -> Option<Trouble>,
    ) -> Offer {
        let (mut steps, mut seen) = (Vec::new(), HashSet::new());
        let trouble = find(&mut self.machine.stepper().sampling(BREADTH), &mut steps);
        steps.retain(|step| {
            let label = (step.operation, step.arguments().to_vec(), step.results().to_vec());
            seen.insert((label, step.next.clone(), is_violation(self.model, step)))
        });
        steps.sort_by_cached_key(|step| (self.machine.call(step), self.machine.results(step)));
        Offer { steps, trouble }
    }

    /// A line for each of the model's own variables that is wanted.
    pub(super) fn variables(
        &self,
        state: &State,
        is_wanted: impl Fn(VarId) -> bool,
    ) -> Vec<String> {
        let all = self.machine.variables().iter().copied();
        let wanted = all.filter(|&id| !self.model.is_internal(id) && is_wanted(id));
        let line = |id| Some(self.model.show_binding(id, &self.machine.value(state, id)?));
        wanted.filter_map(line).collect()
    }

    pub(super) fn choice(&self, number: usize, from: &State, step: &Step) -> Choice {
        let tags = step.marks.iter().flat_map(|&mark| self.model[mark].kind.requirements());
        Choice {
            number,
            step: Some(self.model_step(step, None)),
            requirements: self.requirement_names(&tags.copied().collect::<Vec<_>>()),
            changes: self.variables(&step.next, |id| !self.machine.agree(from, &step.next, id)),
            violates: is_violation(self.model, step),
            left_out: 0,
        }
    }
}

impl Animation<'_> {
    pub(super) fn offer_all(&mut self) {
        self.offered = self.session.offer(|stepper, out| stepper.steps(self.state(), out));
    }

    /// With a name, only those of that operation or actor, and all of them.
    pub(super) fn list_steps(&mut self, name: &str) -> Result<Reply, Error> {
        let model = self.session.model;
        let is_named =
            |full: &str| name.is_empty() || full == name || full.split('.').next() == Some(name);
        let names = model.operation_ids().map(|id| self.label(id));
        if !name.is_empty() && !names.clone().any(is_named) {
            let near = nearest_name(name, names).map(|near| format!("; did you mean `{near}`?"));
            let near = near.unwrap_or_default();
            return Err(Error::new(format!("the model has no operation `{name}`{near}")));
        }
        self.offer_all();
        let is_cut = name.is_empty() && self.offered.steps.len() > MOST_UNCUT;
        Ok(self.list_offered(is_cut, |step| is_named(self.label(step.operation))))
    }

    fn label(&self, operation: reqwright_model::OperationId) -> &str {
        let operation = &self.session.model[operation];
        if operation.is_return() { "return" } else { &operation.name }
    }

    pub(super) fn list_offered(&self, is_cut: bool, is_wanted: impl Fn(&Step) -> bool) -> Reply {
        let numbered = (1..).zip(&self.offered.steps).filter(|(_, step)| is_wanted(step));
        let mut reply = Reply::default();
        for group in Vec::from_iter(numbered).chunk_by(|a, b| a.1.operation == b.1.operation) {
            let is_long = is_cut && group.len() > MOST_OF_EACH + 1;
            let shown = if is_long { &group[..MOST_OF_EACH] } else { group };
            let choice = |&(number, step)| self.session.choice(number, self.state(), step);
            reply.choices.extend(shown.iter().map(choice));
            if let Some(last) = reply.choices.last_mut() {
                last.left_out = group.len() - shown.len();
            }
        }
        if reply.choices.is_empty() {
            reply.text = Some("there is no such step here".to_owned());
        }
        if let Some(trouble) = &self.offered.trouble {
            reply.notes.push(match trouble.is_fault() {
                true => format!("some are missing, since {}", self.session.describe(trouble)),
                false => "these are a sample; type a call to use other values".to_owned(),
            });
        }
        reply
    }

    pub(super) fn list_starts(&self) -> Reply {
        let (session, states) = (self.session, &self.starts.states);
        let varies = |id| states.iter().any(|state| !session.machine.agree(state, &states[0], id));
        let choice = |(number, state)| Choice {
            number,
            step: None,
            requirements: Vec::new(),
            changes: session.variables(state, |id| states.len() == 1 || varies(id)),
            violates: false,
            left_out: 0,
        };
        let choices = (1..).zip(states).take(MOST_UNCUT).map(choice).collect();
        let extent = if self.starts.is_sampled { "a sample of " } else { "" };
        let is_partial = states.len() > MOST_UNCUT || self.starts.is_sampled;
        let note = format!(
            "the numbers stand for {extent}{}; `given NAME = EXPRESSION` chooses any value",
            counted(states.len(), "initial state")
        );
        Reply { choices, notes: Vec::from_iter(is_partial.then_some(note)), ..Reply::default() }
    }

    pub(super) fn describe_state(&self) -> Reply {
        let (session, state) = (self.session, self.state());
        let waits = |Place { scenario, span, is_owed, .. }| {
            let name = scenario.map_or("the open call", |id| &session.model[id].name);
            let (line, quote) =
                (session.project.location(span).line, session.project.sources.quote(span));
            let head = quote.split(" {").next().unwrap_or_default();
            format!("{name} {} on line {line}: {head}", if is_owed { "owes" } else { "waits" })
        };
        let waiting = session.machine.position(state).into_iter().map(waits).collect();
        Reply { state: session.variables(state, |_| true), waiting, ..Reply::default() }
    }

    pub(super) fn describe_path(&self) -> Reply {
        let text = self.path.is_empty().then(|| "no step has been taken".to_owned());
        Reply { taken: self.taken_since(0), text, ..Reply::default() }
    }

    pub(super) fn taken_since(&self, length: usize) -> Vec<Choice> {
        let before = [&self.start].into_iter().chain(self.path.iter().map(|step| &step.next));
        let steps = (1..).zip(before.zip(&self.path)).skip(length);
        steps.map(|(number, (from, step))| self.session.choice(number, from, step)).collect()
    }
}
