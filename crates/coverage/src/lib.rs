//! Coverage objectives, and the tests that meet them.
//!
//! A [`Survey`] finds a route to each mark of the model, or why there is none. A [`Criterion`]
//! picks objectives from the marks, and a [`Generator`] turns routes into tests. For a scripted
//! model the routes are whole runs, which a [`Steerer`] directs.

mod boundary;
mod criterion;
mod generate;
mod observation;
mod rehearsal;
mod scripted;
mod search;
mod steer;
mod survey;
mod wander;

pub use criterion::{Criterion, Objective, Rule, describe_mark, objectives};
pub use generate::{Generator, Phase, Plan, PlannedStep, Status, Suite};
pub use observation::{Thoroughness, distinguish, queries_after};
pub use search::{Bounds, Route, Tree, route_to, search};
pub use steer::{Move, Steerer};
pub use survey::{Reach, Survey, is_effective};
pub use wander::Wanderer;

/// How many values of a choice a search for tests tries, before it samples them.
pub const BREADTH: u64 = 64;
