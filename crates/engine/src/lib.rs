//! Compiles a model to a transition system, a [`Machine`], and explores it.
//!
//! A [`Stepper`] answers the two questions that every later stage asks: what can happen next, and
//! can this observed step happen? Whenever an answer may be short of the truth, it comes with a
//! [`Trouble`] that says why.

mod compile;
mod explore;
mod machine;
mod plan;
mod script;
mod setup;
mod state;
mod stepper;
mod term;
mod value;

pub use compile::Cause;
pub use explore::{
    Exploration, Finding, FindingKind, Limit, Limits, Progress, STACK_BYTES, explore,
};
pub use machine::{Machine, Trouble};
pub use script::Place;
pub use setup::Settings;
pub use state::State;
pub use stepper::{Step, Stepper};
