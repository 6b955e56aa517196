//! The results of a run, as stored and as a page. This crate knows nothing of models or engines:
//! it gets text, and keeps it text.

mod page;
mod results;

pub use page::{counted, html, number};
pub use results::*;
