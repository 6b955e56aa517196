//! The command line, driven as a user would drive it.

mod blame;
mod docs;
mod evidence;
mod explore;
mod generate;
mod judge;
mod reach;
mod scheduler;
mod support;
mod targets;
mod thesis;
