//! What an animation answers.

use reqwright_report::{Finding, Step};
use serde::Serialize;

/// A command fills in only the fields that concern it.
#[derive(Debug, Default, Serialize)]
pub struct Reply {
    /// The steps that it took, or that `path` shows, each numbered by its place in the path.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub taken: Vec<Choice>,
    /// The steps or initial states that a number can choose.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<Choice>,
    /// A line such as `count = 3` for each variable.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub state: Vec<String>,
    /// Where the running scenarios wait.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waiting: Vec<String>,
    /// The value of an expression, as the protocol encodes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<serde_json::Value>,
    /// The value as people read it, or what was done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Choice {
    pub number: usize,
    /// Absent for an initial state.
    #[serde(flatten)]
    pub step: Option<Step>,
    /// Those that it passes.
    pub requirements: Vec<String>,
    /// The variables that it changes, with their new values.
    pub changes: Vec<String>,
    /// Whether a correct system and a correct test avoid it.
    pub violates: bool,
    /// How many more of its operation are left out after it.
    pub left_out: usize,
}

#[derive(Debug, Serialize)]
pub struct Transcript {
    /// The first describes the initial state.
    pub commands: Vec<Reply>,
    /// The path at the end.
    pub steps: Vec<Step>,
    pub state: Vec<String>,
    pub findings: Vec<Finding>,
}
