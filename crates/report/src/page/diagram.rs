//! A failure as a sequence diagram that ends in what was expected and what came.

use super::steps::{Stretch, fold_around};
use crate::{Difference, Failure, Outgoing, Step};

/// With more actors than this, they share one lifeline.
const MAX_ACTORS: usize = 4;

pub struct Diagram<'a> {
    pub failure: &'a Failure,
    pub stretches: Vec<Stretch<'a>>,
    /// The names of the lifelines beyond the implementation's.
    pub actors: Vec<&'a str>,
    pub expected: Vec<Vec<Piece<'a>>>,
    pub actual: Vec<Piece<'a>>,
}

/// A part of an answer.
pub struct Piece<'a> {
    pub text: &'a str,
    pub differs: bool,
}

impl<'a> Diagram<'a> {
    pub fn new(failure: &'a Failure) -> Self {
        let differences = &failure.differences;
        Diagram {
            failure,
            actors: actors(&failure.steps),
            stretches: fold_around(&failure.steps, failure.blamed_step),
            expected: (failure.expected.iter())
                .map(|answer| pick_out(answer, differences, |it| &it.expected))
                .collect(),
            actual: pick_out(&failure.actual, differences, |it| &it.actual),
        }
    }

    pub fn is_blamed(&self, index: usize) -> bool {
        self.failure.blamed_step == Some(index)
    }

    pub fn is_last(&self, index: usize) -> bool {
        index + 1 == self.failure.steps.len()
    }

    /// The place of the step's actor among the lifelines.
    pub fn lifeline(&self, step: &Step) -> usize {
        self.actors.iter().position(|&name| name == actor(step)).unwrap_or(0)
    }

    /// Whether the step is a request or signal that the model does not allow.
    pub fn is_unexpected(&self, index: usize) -> bool {
        self.is_last(index) && self.failure.kind == "unexpected"
    }

    pub fn is_answered_request(&self, index: usize) -> bool {
        self.failure.steps[index].outgoing == Some(Outgoing::Request) && !self.is_unexpected(index)
    }

    /// Whether the fault is in a step, or in what the model checks, and not in what a call gave.
    fn is_in_a_step(&self) -> bool {
        matches!(self.failure.kind.as_str(), "unexpected" | "violation")
    }

    /// Whether what comes back after this step is the fault.
    pub fn ends_wrongly(&self, index: usize) -> bool {
        self.is_last(index) && !self.is_in_a_step()
    }

    /// The test's call that returns after this step, as the model allows.
    pub fn returning(&self, index: usize) -> Option<&'a Step> {
        let (so_far, later) = self.failure.steps.split_at(index + 1);
        let is_over = later.first().unwrap_or(&so_far[index]).outgoing.is_none();
        is_over.then(|| so_far.iter().rfind(|step| step.outgoing.is_none()))?
    }

    /// Whether there is anything to set side by side.
    pub fn compares(&self) -> bool {
        !(self.is_in_a_step() && self.expected.is_empty() && self.failure.actual.is_empty())
    }

    /// Whether anything came back from the last call.
    pub fn was_answered(&self) -> bool {
        !matches!(self.failure.kind.as_str(), "timeout" | "exit")
    }
}

fn actor(step: &Step) -> &str {
    step.operation.split_once('.').map_or(&step.operation, |(actor, _)| actor)
}

fn actors(steps: &[Step]) -> Vec<&str> {
    let mut names = Vec::new();
    for name in steps.iter().filter(|step| step.outgoing.is_some()).map(actor) {
        names.extend((!names.contains(&name)).then_some(name));
        if names.len() > MAX_ACTORS {
            return vec!["Actors"];
        }
    }
    names
}

/// Splits an answer such as `a = 1, b = 2` around the results that differ. An answer in another
/// form stays whole; the table of differences still names them.
fn pick_out<'a>(
    answer: &'a str,
    differences: &[Difference],
    value: impl Fn(&Difference) -> &str,
) -> Vec<Piece<'a>> {
    let mut ranges: Vec<_> = (differences.iter())
        .filter_map(|it| find_whole(answer, &format!("{} = {}", it.result, value(it))))
        .collect();
    ranges.sort_unstable();
    let mut pieces = Vec::new();
    let mut done = 0;
    for (start, end) in ranges {
        if start >= done {
            pieces.push(Piece { text: &answer[done..start], differs: false });
            pieces.push(Piece { text: &answer[start..end], differs: true });
            done = end;
        }
    }
    pieces.push(Piece { text: &answer[done..], differs: false });
    pieces
}

/// The bounds of the first `phrase` that is not part of a longer name or number.
fn find_whole(text: &str, phrase: &str) -> Option<(usize, usize)> {
    let in_word = |character: char| character.is_alphanumeric() || character == '_';
    text.match_indices(phrase).map(|(start, _)| (start, start + phrase.len())).find(
        |&(start, end)| !text[..start].ends_with(in_word) && !text[end..].starts_with(in_word),
    )
}
