//! What passes between the tool and an implementation, in the model's terms.

use crate::{OperationId, Value, VarId};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Call {
    pub operation: OperationId,
    pub arguments: Vec<Value>,
}

/// One entry for each result of the operation; `None` where it was not seen, such as the other
/// results of a call that threw an outcome.
pub type Results = Vec<Option<Value>>;

/// A call or reset that gave no answer which the model could be asked about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breakdown {
    pub kind: BreakdownKind,
    /// One line that names the cause.
    pub message: String,
    /// A traceback, or the last that the target printed.
    pub detail: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BreakdownKind {
    /// It threw something that is no outcome of the operation.
    Exception,
    /// Its answer is not of the result's type.
    WrongType,
    Timeout,
    /// Its process ended.
    Exit,
    /// It sent something that is not the protocol, or too much.
    Protocol,
    /// The environment gave no answer to one of its requests, so the call was broken off.
    Abandoned,
}

/// The actors, as an implementation meets them while a call to it is open.
pub trait Environment {
    /// Takes a request or a signal, and gives a value for each of its results. `None` says that the
    /// test is over.
    fn answer(&mut self, call: &Call) -> Option<Vec<Value>>;
}

/// The environment of a model that has no actors.
pub struct NoActors;

impl Environment for NoActors {
    fn answer(&mut self, _: &Call) -> Option<Vec<Value>> {
        None
    }
}

/// A system that tests can drive. After a breakdown, the next call made is `reset`.
pub trait Implementation {
    /// The constants and state variables whose starting values `reset` can pass on. The
    /// implementation chooses the others.
    fn settable(&self) -> &[VarId];

    /// Starts afresh, with a value for each settable variable.
    fn reset(
        &mut self,
        given: &[(VarId, Value)],
        environment: &mut dyn Environment,
    ) -> Result<(), Breakdown>;

    /// Makes a call of a kind that [`crate::Operation::is_by_test`].
    fn call(
        &mut self,
        call: &Call,
        environment: &mut dyn Environment,
    ) -> Result<Results, Breakdown>;

    /// Whether the model's `tick` reaches it. If not, `tick` is never called.
    fn follows_clock(&self) -> bool {
        true
    }

    /// Sets whether each `reset` loads the system anew, which clears what a plain reset leaves
    /// behind. Returns whether the implementation can do that.
    fn isolate(&mut self, _isolated: bool) -> bool {
        false
    }
}
