//! `animate`: steps through a model by hand. [`Animation::run`] takes one line and gives a [`Reply`].

mod listing;
mod offer;
mod phrase;
mod reading;
mod reply;
mod save;
mod typed;
mod walk;

use fastrand::Rng;
use reqwright_engine::{State, Step};
use reqwright_model::{Value, VarId};
use reqwright_report::Finding;
use reqwright_simulator::initial_states;

pub use reply::{Choice, Reply, Transcript};

use crate::{Conclusion, Error, Session, counted};

/// Each command's form and what it does.
pub const ANIMATE_COMMANDS: [(&str, &str); 13] = [
    ("steps [NAME]", "List the steps that can be taken, or all those of one operation"),
    ("NUMBER", "Take the step with this number"),
    ("CALL(ARGUMENTS)", "Take a step, written as in the model"),
    ("back [N]", "Undo a step, or so many"),
    ("random [N]", "Take a step at random, or so many"),
    ("state", "Show the variables"),
    ("path", "Show the steps taken"),
    ("eval EXPRESSION", "Evaluate it in the present state"),
    ("start [NUMBER]", "List the initial states, or start again from one"),
    ("given NAME = EXPRESSION", "Start again with this value"),
    ("save FILE", "Add the path to a suite, which `test --suite FILE` runs"),
    ("help", "Show this"),
    ("quit", "End"),
];

pub struct Animation<'s> {
    session: &'s Session<'s>,
    /// The values that `given` has fixed, and the initial states that have them.
    given: Vec<(VarId, Value)>,
    starts: Starts,
    start: State,
    path: Vec<offer::Move>,
    /// What the numbers stand for: the steps of the present state, or the ways of a typed call.
    offered: offer::Offer,
    is_choosing: bool,
    moves: u64,
    random: Rng,
    findings: Vec<Finding>,
}

struct Starts {
    states: Vec<State>,
    is_sampled: bool,
}

impl Session<'_> {
    /// Starts in the first initial state. The reply describes it.
    pub fn animate(&self, seed: u64) -> Result<(Animation<'_>, Reply), Error> {
        let starts = self.starts(&[])?;
        let mut animation = Animation {
            session: self,
            given: Vec::new(),
            start: starts.states[0].clone(),
            starts,
            path: Vec::new(),
            offered: offer::Offer::default(),
            is_choosing: false,
            moves: 0,
            random: Rng::with_seed(seed),
            findings: Vec::new(),
        };
        let mut reply = animation.restart(0);
        if animation.starts.states.len() > 1 {
            let count = counted(animation.starts.states.len(), "initial state");
            reply.notes.push(format!("this is the first of {count}; `start` and `given` choose"));
        }
        Ok((animation, reply))
    }

    fn starts(&self, given: &[(VarId, Value)]) -> Result<Starts, Error> {
        let (states, trouble) = initial_states(&self.machine, given);
        if states.is_empty() {
            let values = given.iter().map(|(id, value)| self.model.show_binding(*id, value));
            let values = Vec::from_iter(values.map(|it| format!(" with `{it}`"))).join(" and");
            let why = trouble.map(|it| format!(": {}", self.describe(&it))).unwrap_or_default();
            return Err(Error::new(format!("the model has no initial state{values}{why}")));
        }
        Ok(Starts { states, is_sampled: trouble.is_some() })
    }
}

impl Animation<'_> {
    /// Runs one of [`ANIMATE_COMMANDS`], other than `help` and `quit`. An error changes nothing.
    ///
    /// A word that a `(` or a `.` follows starts a call, so an operation may share a command's name.
    pub fn run(&mut self, line: &str) -> Result<Reply, Error> {
        let line = line.trim();
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let count = |rest: &str| match rest {
            "" => Ok(1),
            _ => rest.parse().map_err(|_| Error::new(format!("`{word}` takes a whole number"))),
        };
        match (word, rest.trim_start()) {
            ("steps", name) => self.list_steps(name),
            ("back", rest) => self.back(count(rest)?),
            ("random", rest) => Ok(self.wander(count(rest)?)),
            ("state", "") => Ok(self.describe_state()),
            ("path", "") => Ok(self.describe_path()),
            ("state" | "path", _) => Err(Error::new(format!("nothing may follow `{word}`"))),
            ("eval" | "given" | "save", "") => Err(usage(word)),
            ("eval", text) => self.evaluate(text),
            ("start", "") => Ok(self.list_starts()),
            ("start", rest) => {
                let at = index(count(rest)?, self.starts.states.len(), "initial state", "start")?;
                Ok(self.restart(at))
            }
            ("given", text) => self.give(text),
            ("save", file) => self.save(file.as_ref()),
            _ => match line.parse() {
                Ok(number) => {
                    let at = index(number, self.offered.moves.len(), "step", "steps")?;
                    Ok(self.take(self.offered.moves[at].clone()))
                }
                Err(_) => self.take_typed(line),
            },
        }
    }

    /// Whether some step has met a fault, even one that was undone.
    pub fn conclusion(&self) -> Conclusion {
        Conclusion::of(!self.findings.is_empty(), true)
    }

    /// Whether a typed call has several ways, and waits for a number to choose one.
    pub fn is_choosing(&self) -> bool {
        self.is_choosing
    }

    /// How often the path or its start has changed.
    pub fn moves(&self) -> u64 {
        self.moves
    }

    pub fn transcript(&self, commands: Vec<Reply>) -> Transcript {
        Transcript {
            commands,
            steps: self.shown_path(),
            state: self.describe_state().state,
            findings: self.findings.clone(),
        }
    }

    fn steps(&self) -> impl Iterator<Item = &Step> {
        self.path.iter().map(|it| &it.step)
    }

    fn shown_path(&self) -> Vec<reqwright_report::Step> {
        self.session.model_steps(&Vec::from_iter(self.steps().cloned()))
    }

    /// They agree in all the model's variables.
    fn states(&self) -> &[State] {
        self.path.last().map_or(std::slice::from_ref(&self.start), |it| &it.states)
    }

    fn state(&self) -> &State {
        &self.states()[0]
    }

    fn evaluate(&self, text: &str) -> Result<Reply, Error> {
        let (shown, json) = self.session.evaluate(text, self.state())?;
        Ok(Reply { text: Some(shown), value: Some(json), ..Reply::default() })
    }

    fn give(&mut self, text: &str) -> Result<Reply, Error> {
        let (name, value) = text.split_once('=').ok_or_else(|| usage("given"))?;
        let (variable, value) =
            self.session.typed_value(name.trim(), value.trim(), self.state())?;
        let mut given = self.given.clone();
        given.retain(|(other, _)| *other != variable);
        given.push((variable, value));
        (self.starts, self.given) = (self.session.starts(&given)?, given);
        Ok(self.restart(0))
    }
}

fn usage(word: &str) -> Error {
    let form = ANIMATE_COMMANDS.iter().map(|(form, _)| *form).find(|form| form.starts_with(word));
    Error::new(format!("write `{}`", form.unwrap_or(word)))
}

fn index(number: usize, count: usize, noun: &str, command: &str) -> Result<usize, Error> {
    let message = || Error::new(format!("there is no {noun} {number}; `{command}` lists them"));
    number.checked_sub(1).filter(|&at| at < count).ok_or_else(message)
}
