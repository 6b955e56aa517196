//! Lists of steps, states and variables.

use std::collections::HashSet;

use reqwright_engine::{State, Step};
use reqwright_model::{RequirementKind, VarId, nearest_name};
use reqwright_simulator::is_violation;

use super::{Animation, Choice, Reply};
use crate::{Error, Session, counted};

/// A list of more steps is cut to a few for each operation.
const MOST_UNCUT: usize = 24;
const MOST_OF_EACH: usize = 6;

impl Session<'_> {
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

    /// The results of a call whose body interacts come with its return.
    pub(super) fn animated_step(&self, step: &Step) -> reqwright_report::Step {
        match self.model[step.operation].body.interacts() {
            true => self.step(&self.machine.call(step), &[], None),
            false => self.model_step(step, None),
        }
    }

    pub(super) fn choice(&self, number: usize, from: &State, step: &Step) -> Choice {
        let model = self.model;
        // A scenario enters a tag when it begins to wait, which is a step too early.
        let marks = step.marks.iter().filter(|&&it| {
            model[it].scenario.is_none() || model[it].kind.requirements().is_empty()
        });
        let around = marks.flat_map(|&mark| model.enclosing(mark));
        let tags = around.flat_map(|mark| model[mark].kind.requirements());
        let tags = tags.filter(|&&id| !matches!(model[id].kind, RequirementKind::Scenario(_)));
        Choice {
            number,
            step: Some(self.animated_step(step)),
            requirements: self.requirement_names(&tags.copied().collect::<Vec<_>>()),
            changes: self.variables(&step.next, |id| !self.machine.agree(from, &step.next, id)),
            violates: is_violation(self.model, step),
            left_out: 0,
        }
    }
}

impl Animation<'_> {
    pub(super) fn offer_all(&mut self) {
        self.is_choosing = false;
        self.offered =
            self.session.offer(self.states(), |stepper, state, out| stepper.steps(state, out));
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
        let is_cut = name.is_empty() && self.offered.moves.len() > MOST_UNCUT;
        Ok(self.list_offered(is_cut, |step| is_named(self.label(step.operation))))
    }

    fn label(&self, operation: reqwright_model::OperationId) -> &str {
        let operation = &self.session.model[operation];
        if operation.is_return() { "return" } else { &operation.name }
    }

    pub(super) fn list_offered(&self, is_cut: bool, is_wanted: impl Fn(&Step) -> bool) -> Reply {
        let numbered = (1..)
            .zip(self.offered.moves.iter().map(|it| &it.step))
            .filter(|(_, step)| is_wanted(step));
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
        let session = self.session;
        let places = self.states().iter().flat_map(|state| session.position(state));
        let mut seen = HashSet::new();
        let waiting = places.filter(|line| seen.insert(line.clone())).collect();
        Reply { state: session.variables(self.state(), |_| true), waiting, ..Reply::default() }
    }

    pub(super) fn describe_path(&self) -> Reply {
        let text = self.path.is_empty().then(|| "no step has been taken".to_owned());
        Reply { taken: self.taken_since(0), text, ..Reply::default() }
    }

    pub(super) fn taken_since(&self, length: usize) -> Vec<Choice> {
        let before = [&self.start].into_iter().chain(self.steps().map(|step| &step.next));
        let steps = (1..).zip(before.zip(self.steps())).skip(length);
        steps.map(|(number, (from, step))| self.session.choice(number, from, step)).collect()
    }
}
