//! A failure as a sequence diagram that ends in what was expected and what came.

use super::steps::{Stretch, fold_around};
use crate::{Difference, Failure};

pub struct Diagram<'a> {
    pub failure: &'a Failure,
    pub stretches: Vec<Stretch<'a>>,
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

    /// Whether anything came back from the last call.
    pub fn was_answered(&self) -> bool {
        !matches!(self.failure.kind.as_str(), "timeout" | "exit")
    }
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
