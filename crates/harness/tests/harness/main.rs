//! The harness as a user meets it: real classes, programs and logs, in temporary folders.

mod actors;
mod answers;
mod binding;
mod breakdowns;
mod codec;
mod events;
mod exec;
mod interface;
mod loading;
mod logs;
mod project;
mod script;
mod types;
mod values;
