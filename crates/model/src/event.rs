//! What passes between the tool and an implementation, in the model's terms.

use crate::{Model, OperationId, Value, VarId};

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
}

/// A system that tests can drive. After a breakdown, the next call made is `reset`.
pub trait Implementation {
    /// The constants and state variables whose starting values `reset` can pass on. The
    /// implementation chooses the others.
    fn settable(&self) -> &[VarId];

    /// Starts afresh, with a value for each settable variable.
    fn reset(&mut self, given: &[(VarId, Value)]) -> Result<(), Breakdown>;

    fn call(&mut self, call: &Call) -> Result<Results, Breakdown>;

    /// Sets whether each `reset` loads the system anew, which clears what a plain reset leaves
    /// behind. Returns whether the implementation can do that.
    fn isolate(&mut self, _isolated: bool) -> bool {
        false
    }
}

impl Model {
    /// A call as people read it, such as `admit(p1)`.
    pub fn show_call(&self, call: &Call) -> String {
        let operation = &self[call.operation];
        let arguments = call.arguments.iter().zip(&operation.parameters);
        let arguments: Vec<_> = arguments.map(|(v, &p)| self.show(v, &self[p].ty)).collect();
        format!("{}({})", operation.name, arguments.join(", "))
    }

    /// Results as people read them: one alone, several with their names, none as empty text.
    pub fn show_results(&self, operation: OperationId, results: &[Option<Value>]) -> String {
        let seen = self[operation].results.iter().zip(results);
        let seen = seen.filter_map(|(&result, value)| {
            let shown = self.show(value.as_ref()?, &self[result].ty);
            Some(if results.len() == 1 {
                shown
            } else {
                format!("{} = {shown}", self[result].name)
            })
        });
        seen.collect::<Vec<_>>().join(", ")
    }
}
