//! Scenarios as a part of the transition system.
//!
//! Their [`code`] is run by a tree of [`thread`]s, which one variable of the state names. A thread
//! runs on by itself until it needs a step or has a choice. It makes the choice only when a step
//! arrives, so a free order costs one state, however many orders there are.

mod any_order;
mod assemble;
mod candidates;
mod code;
mod dispatch;
mod execute;
mod impossible;
mod matching;
mod openings;
mod parts;
mod pieces;
mod thread;
mod walk;

use reqwright_model::{MarkId, ScenarioId, Span, Value};

use code::Instruction;
pub(crate) use code::Script;
pub(crate) use dispatch::Interpreter;
use thread::{Control, Thread};

use crate::{Machine, State};

/// Where a running scenario, or an operation that calls actors, has got to.
#[derive(Clone, Debug)]
pub struct Place {
    /// `None` in an operation.
    pub scenario: Option<ScenarioId>,
    pub arguments: Vec<Value>,
    pub span: Span,
    /// The innermost mark around it.
    pub mark: Option<MarkId>,
    /// Whether it lies in something that is owed by a deadline.
    pub is_owed: bool,
}

impl Machine<'_> {
    fn control(&self, state: &State) -> Option<(&Script, Control)> {
        let script = self.script.as_ref()?;
        Some((script, Control::read(script, &self.terms.store, self.word(state, script.variable))))
    }

    /// Each place comes before those in the episode or the parts that it waits for.
    pub fn position(&self, state: &State) -> Vec<Place> {
        let mut places = Vec::new();
        if let Some((script, control)) = self.control(state) {
            for (_, thread) in &control.roots {
                self.add_places(script, thread, (&[], false), &mut places);
            }
        }
        places
    }

    fn add_places(
        &self,
        script: &Script,
        thread: &Thread,
        (outer, is_owed): (&[i64], bool),
        places: &mut Vec<Place>,
    ) {
        let line = &script.lines[thread.at];
        let locals = [outer, &thread.locals].concat();
        let parameters = line.scenario.map_or(&[][..], |id| &self.model[id].parameters);
        let (scenario, span, mark) = (line.scenario, line.span, line.mark);
        let is_owed = is_owed || matches!(line.instruction, Instruction::Owe(_));
        let arguments = self.unpack(parameters, &locals);
        places.push(Place { scenario, arguments, span, mark, is_owed });
        let shared =
            if matches!(line.instruction, Instruction::Resume(_)) { &[][..] } else { &locals };
        for child in thread.children.iter().filter(|child| !child.has_ended()) {
            self.add_places(script, child, (shared, is_owed), places);
        }
    }

    /// The state without where its scenarios are.
    pub fn data(&self, state: &State) -> State {
        self.model.control.map_or(state.clone(), |control| self.with_word(state, control, 0))
    }

    /// Whether a call is open, so that it is the system's turn.
    pub fn is_open(&self, state: &State) -> bool {
        self.control(state).is_some_and(|(_, control)| control.is_open)
    }

    /// Whether no call is open, no scenario is running and nothing is owed.
    pub fn is_idle(&self, state: &State) -> bool {
        self.control(state).is_none_or(|(_, control)| !control.is_open && control.roots.is_empty())
    }
}
