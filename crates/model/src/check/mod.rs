//! Name resolution and type inference.

use crate::{Diagnostic, Model, syntax};

pub struct Checked {
    /// Present when there is no error.
    pub model: Option<Model>,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn check(_module: &syntax::Module) -> Checked {
    Checked { model: None, diagnostics: Vec::new() }
}
