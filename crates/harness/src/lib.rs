//! Drivers, bindings and log readers: everything between an implementation and the model's terms.
//!
//! A [`Target`] drives a program over the protocol of `docs/protocol.md`, and a [`LogReader`] reads
//! what a program recorded. Both turn JSON into values through one [`Codec`], and neither judges.

mod binding;
mod codec;
mod config;
mod constants;
mod description;
mod error;
mod interface;
mod launch;
mod log;
mod names;
mod process;
mod protocol;
mod spec;
mod target;

pub use binding::BindingRow;
pub use codec::{Codec, Mismatch};
pub use config::{ActorConfig, BindingConfig, ClockConfig, Container, OperationConfig, TimeUnit};
pub use error::SetupError;
pub use interface::python_interface;
pub use log::{LogEntry, LogLine, LogReader};
pub use process::{end_all_targets, install_signal_cleanup};
pub use protocol::PROTOCOL_VERSION;
pub use spec::TargetSpec;
pub use target::{Target, TargetOptions};
