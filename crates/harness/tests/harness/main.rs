//! The harness as a user meets it: real classes, programs and logs, in temporary folders.

mod binding;
mod breakdowns;
mod codec;
mod exec;
mod loading;
mod logs;
mod project;
mod values;
