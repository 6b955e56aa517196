//! Runs in which the system calls out, and the tool plays its environment.

mod blame;
mod cues;
mod dialogue;
mod drive;
mod guess;
mod rungs;
mod shrink;

pub(crate) use blame::examine;
pub(crate) use cues::{Answer, Cast};
pub(crate) use drive::walk;
