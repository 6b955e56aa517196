//! What the scenarios of a checked model imply: its returns, and its probes.

use crate::Model;

impl Model {
    /// Whether the system may call out, or scenarios order its steps.
    pub fn is_scripted(&self) -> bool {
        !self.scenarios.is_empty() || self.operations.iter().any(|it| it.actor().is_some())
    }
}
