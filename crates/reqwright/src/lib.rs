//! Requirements-based testing from one model. Open a [`Project`], start a [`Session`] on it, and
//! call the method that is named after the command. Each returns what `--json` prints.

mod check;
mod error;
mod explore;
mod project;
mod session;

pub use check::{CheckResults, Message};
pub use error::Error;
pub use project::{ModelOptions, Project, SetSize};
pub use reqwright_engine::Limits;
pub use reqwright_report as report;
pub use reqwright_report::counted;
pub use session::{Conclusion, Progress, Session};
