//! Requirements-based testing from one model. Open a [`Project`], start a [`Session`] on it, and
//! call the method that is named after the command. Each returns what `--json` prints.
//!
//! ```
//! use reqwright::{Limits, ModelOptions, Project, Session};
//!
//! let text = "MACHINE Lamp VARIABLES on INVARIANT on : BOOL INITIALISATION on := FALSE
//!             OPERATIONS press = on := bool(on = FALSE) END";
//! let project = Project::from_text("Lamp.mch", text, &ModelOptions::default());
//! let exploration = Session::new(&project)?.explore(&Limits::default(), &mut |_| {});
//! assert_eq!((exploration.states, exploration.complete), (2, true));
//! # Ok::<(), reqwright::Error>(())
//! ```
//!
//! Deeply nested models need a deep stack: see [`STACK_BYTES`].

mod animate;
mod bind;
mod check;
mod error;
mod explore;
mod generate;
mod init;
mod judge;
mod lapse;
mod project;
mod session;
mod simulate;
mod stored;
mod test;

pub use animate::{ANIMATE_COMMANDS, Animation, Choice, Reply, Transcript};
pub use bind::{Bindings, Interface};
pub use check::{CheckResults, Message};
pub use error::Error;
pub use init::{Initialised, init};
pub use judge::{Judgement, Remark, Violation};
pub use project::{ModelOptions, Project, SetSize};
pub use reqwright_coverage::Criterion;
pub use reqwright_engine::{Limits, STACK_BYTES};
pub use reqwright_harness::install_signal_cleanup;
pub use reqwright_report::{self as report, counted, number};
pub use session::{Conclusion, Progress, Session};
pub use simulate::{Deviation, Deviations};
pub use stored::{StoredSuite, StoredTest, write_file};
pub use test::TestOptions;
