//! The answers that a test has ready. Each stand-in has its own, so the system may visit them in any
//! order.

use std::collections::{BTreeSet, VecDeque};

use hashbrown::{HashMap, HashSet};
use reqwright_coverage::Steerer;
use reqwright_engine::Machine;
use reqwright_model::{Call, MarkId, Model, OperationId, Value};

/// How many kinds of answer to each request are kept for shrinking.
const MOST_KINDS: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub request: Call,
    pub results: Vec<Value>,
}

impl Answer {
    /// The request's operation, and which stand-in is asked.
    pub fn role(&self, model: &Model) -> (OperationId, Vec<Value>) {
        role(model, &self.request)
    }
}

fn role(model: &Model, request: &Call) -> (OperationId, Vec<Value>) {
    let keys = model[request.operation].actor().map_or(0, |actor| model[actor].keys);
    (request.operation, request.arguments[..keys].to_vec())
}

/// The marks that an answer brings, and the answer.
type Kind = (Vec<MarkId>, Vec<Value>);

/// What plays the actors.
pub struct Cast<'m> {
    /// It answers where there is no cue, or the model does not allow the cue.
    pub steerer: Steerer<'m>,
    /// Each mark of a call that returned as it should, with the operation of the step after it.
    pub has_worked: HashSet<(MarkId, OperationId)>,
    /// Whether the trial at hand calls no query until it ends.
    pub is_quiet: bool,
    /// The marks around what a trial left owing, for want of a clock to bring on its deadline.
    pub left_owing: BTreeSet<MarkId>,
    cues: HashMap<(OperationId, Vec<Value>), VecDeque<Answer>>,
    /// Whether a stand-in's last cue is given again and again.
    holds_last: bool,
    /// For each request, answers that were seen to have different consequences.
    kinds: HashMap<OperationId, Vec<Kind>>,
}

impl<'m> Cast<'m> {
    pub fn new(machine: &'m Machine<'m>, seed: u64) -> Self {
        let steerer = Steerer::new(machine, seed);
        Cast {
            steerer,
            left_owing: BTreeSet::new(),
            has_worked: HashSet::new(),
            is_quiet: false,
            cues: HashMap::new(),
            holds_last: false,
            kinds: HashMap::new(),
        }
    }

    /// Takes the answers for the next trial.
    pub fn cue(
        &mut self,
        model: &Model,
        answers: impl IntoIterator<Item = Answer>,
        holds_last: bool,
    ) {
        self.cues.clear();
        (self.holds_last, self.is_quiet) = (holds_last, false);
        self.steerer.restart();
        for answer in answers {
            self.cues.entry(answer.role(model)).or_default().push_back(answer);
        }
    }

    pub fn next_cue(&mut self, model: &Model, request: &Call) -> Option<Vec<Value>> {
        let queue = self.cues.get_mut(&role(model, request))?;
        let at = queue.iter().position(|cue| cue.request == *request).unwrap_or(0);
        let cue = if self.holds_last && queue.len() == 1 {
            queue.front().cloned()
        } else {
            queue.remove(at)
        };
        Some(cue?.results)
    }

    pub fn note_kind(
        &mut self,
        operation: OperationId,
        marks: &[MarkId],
        results: impl FnOnce() -> Vec<Value>,
    ) {
        let kinds = self.kinds.entry(operation).or_default();
        if kinds.len() < MOST_KINDS && kinds.iter().all(|(known, _)| known != marks) {
            let results = results();
            kinds.extend(
                kinds.iter().all(|(_, known)| *known != results).then(|| (marks.to_vec(), results)),
            );
        }
    }

    pub fn kinds_of_answer(&self, operation: OperationId) -> Vec<Vec<Value>> {
        self.kinds
            .get(&operation)
            .into_iter()
            .flatten()
            .map(|(_, results)| results.clone())
            .collect()
    }
}
