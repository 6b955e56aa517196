//! A model that acts as an implementation: a correct one, or one with a chosen [`Deviation`].
//!
//! Equal seeds, calls and answers give equal behaviour.

mod conduct;
mod deviation;
mod exposure;
mod moves;
mod mutation;
mod simulator;
mod start;
mod tracing;
mod values;

pub use deviation::{Deviation, DeviationKind, deviations};
pub use exposure::deviation_that_breaks;
pub use moves::{is_violation, pick_step};
pub use simulator::Simulator;
pub use start::{fix_constants, has_values, initial_states, marked_initial_states};
