//! What a run of `test` found. Serialised, it is `results.json` and the output of `--json`.

use serde::{Deserialize, Serialize};

/// The version of the stored form. Adding a field does not change it.
pub const RESULTS_FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunResults {
    pub format: u32,
    pub tool_version: String,
    pub model: String,
    pub description: Option<String>,
    /// SHA-256 of the model's text.
    pub model_hash: String,
    pub target: String,
    pub seed: u64,
    pub verdict: Verdict,
    /// Every call made to the implementation, queries and shrinking included.
    pub calls: u64,
    pub requirements: Vec<Requirement>,
    #[serde(default)]
    pub goals: Vec<Goal>,
    #[serde(default)]
    pub scenarios: Vec<Scenario>,
    pub failures: Vec<Failure>,
    pub tests: Vec<Test>,
    /// What the walks after the planned tests did.
    pub walks: Walks,
    pub objectives: Vec<Objective>,
    pub exploration: Exploration,
    pub bindings: Vec<Binding>,
    /// Tests never break a precondition, so the refusal of such a call is untested.
    pub untested_refusals: Vec<Refusal>,
    /// What limits the evidence: chosen set sizes, caps that were hit, and the like.
    pub notes: Vec<String>,
    pub sources: Vec<Source>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Passed,
    Failed,
    /// No fault was found, but some requirement has not passed.
    Incomplete,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    pub line: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Requirement {
    pub id: String,
    pub text: String,
    pub status: Status,
    /// One sentence on why it has this status.
    pub reason: String,
    /// Where the model states it; more than one if it is tagged in several kinds of place.
    pub kinds: Vec<RequirementKind>,
    /// The ids of the tests behind the status.
    pub tests: Vec<String>,
    /// The ids of the failures that bear on it.
    pub failures: Vec<String>,
    pub locations: Vec<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    Partial,
    Untested,
    Untestable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RequirementKind {
    /// An invariant, which every test exercises.
    #[serde(rename = "INVAR")]
    Invariant,
    /// The initialisation, which every test exercises.
    #[serde(rename = "INIT")]
    Initialisation,
    #[serde(rename = "operation")]
    Operation,
    #[serde(rename = "scenario")]
    Scenario,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Goal {
    pub id: String,
    pub text: String,
    pub status: Status,
    /// One sentence on why it has this status.
    pub reason: String,
    pub parts: Option<Refinement>,
    pub location: Location,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Refinement {
    /// The id of a requirement or a goal, or the name of a scenario.
    Part(String),
    All(Vec<Refinement>),
    Any(Vec<Refinement>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scenario {
    pub name: String,
    pub description: Option<String>,
    pub status: Status,
    pub reason: String,
    /// The ids of the objectives that lie in it.
    pub objectives: Vec<String>,
    /// Those of them that the implementation was seen to meet.
    pub met: Vec<String>,
    /// The ids of the failures that lie in it.
    pub failures: Vec<String>,
    pub location: Location,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub operation: String,
    /// By parameter name, as the protocol encodes them.
    pub arguments: serde_json::Map<String, serde_json::Value>,
    /// By result name: what the implementation answered, or in a plan what the model expects.
    pub results: serde_json::Map<String, serde_json::Value>,
    /// The call as people read it, such as `admit(p1)`.
    pub call: String,
    /// The results as people read them; empty when there are none.
    pub answer: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub phase: Option<Phase>,
    /// Present if the system made this call, within the last one before it that the test made.
    /// Then `results` is the test's answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outgoing: Option<Outgoing>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outgoing {
    Request,
    Signal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Preamble,
    Body,
    Observation,
    Postamble,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    /// `F1`, `F2` and so on.
    pub id: String,
    /// `mismatch`, `unexpected`, `missing`, `violation`, `exception`, `wrong-type`, `timeout`, `exit`
    /// or `protocol`.
    pub kind: String,
    pub message: String,
    /// The values that the implementation was started with, such as `capacity = 3`.
    pub given: Vec<String>,
    /// The shortest sequence found that shows the fault, which shows in the last step. Empty when
    /// the reset itself failed.
    pub steps: Vec<Step>,
    /// The index of the step held to be at fault. A later query may be what shows it.
    pub blamed_step: Option<usize>,
    /// Each answer that the model allows for the last step, or each step that it allows instead.
    pub expected: Vec<String>,
    pub actual: String,
    /// The results that differ, when the last step has several.
    pub differences: Vec<Difference>,
    /// A traceback, or the last that the target printed.
    pub detail: Option<String>,
    pub requirements: Vec<String>,
    /// The goals that fail because of it.
    #[serde(default)]
    pub goals: Vec<String>,
    /// Where in the scenarios the run was, outermost first, such as `Water(North), line 40`.
    #[serde(default)]
    pub position: Vec<String>,
    /// The branch of the model that the blamed step takes.
    pub location: Option<Location>,
    /// The test in which it first showed; `None` for a walk or a replay.
    pub test: Option<String>,
    pub found_after_calls: u64,
    /// False when the same calls did not fail again.
    pub repeats: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Difference {
    pub result: String,
    pub expected: String,
    pub actual: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Test {
    pub id: String,
    /// What its body is meant to show.
    pub purpose: String,
    /// Whether it is in the readable suite, or was added during the run to complete the evidence.
    pub in_suite: bool,
    /// The requirements for which it is evidence, apart from invariants and the initialisation.
    pub requirements: Vec<String>,
    pub outcome: Outcome,
    /// Why it did not pass.
    pub reason: Option<String>,
    pub failure: Option<String>,
    pub given: Vec<String>,
    /// The steps as they ran. The queries that checked the preamble are left out.
    pub steps: Vec<Step>,
    /// Whether the postamble is a reset, for want of a way back to the initial state.
    pub ends_with_reset: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    Failed,
    /// A fault elsewhere kept it from its body.
    Blocked,
    /// It met a limit, or the implementation's legal choices led away from its body.
    Inconclusive,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Walks {
    pub count: u64,
    pub calls: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Objective {
    pub id: String,
    pub description: String,
    pub status: ObjectiveStatus,
    /// How it is known to be infeasible, or the limit that left it unknown.
    pub reason: Option<String>,
    pub tests: Vec<String>,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ObjectiveStatus {
    Covered,
    Infeasible,
    Unknown,
}

/// What exploring the model found. Serialised, it is also the output of `explore --json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exploration {
    pub states: u64,
    pub transitions: u64,
    pub complete: bool,
    /// Why it is not complete.
    pub limits: Vec<String>,
    /// What the answer holds for, such as the sizes of deferred sets.
    pub assumptions: Vec<String>,
    pub findings: Vec<Finding>,
}

/// A fault in the model itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// `invariant`, `assertion`, `deadlock`, `undefined`, `unreachable` or `unsatisfiable`.
    pub kind: String,
    pub message: String,
    #[serde(flatten)]
    pub location: Location,
    pub requirements: Vec<String>,
    /// A shortest path to it.
    pub steps: Vec<Step>,
    /// The state at the end of the path, a line such as `count = 3` for each variable.
    pub state: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Binding {
    pub operation: String,
    pub method: String,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Refusal {
    pub operation: String,
    pub precondition: String,
    pub location: Location,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    pub file: String,
    pub text: String,
    /// They nest, and an outer one comes before those inside it.
    pub regions: Vec<Region>,
}

/// A range of bytes in a source, and what the run showed of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Region {
    pub start: usize,
    pub end: usize,
    pub shade: Shade,
    /// How many accepted steps are known to have passed through it.
    pub hits: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shade {
    Covered,
    Failed,
    Uncovered,
    Infeasible,
}
