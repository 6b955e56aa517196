//! Why a command cannot run at all.

use std::path::Path;

use reqwright_harness::SetupError;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// One line that says what is wrong and, where it can, what to do.
    pub message: String,
    pub detail: Option<String>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), detail: None }
    }

    /// `action` is a verb, such as "read".
    pub fn io(action: &str, path: &Path, error: &std::io::Error) -> Self {
        Self::new(format!("cannot {action} `{}`: {error}", path.display()))
    }
}

impl From<SetupError> for Error {
    fn from(SetupError { message, detail }: SetupError) -> Self {
        Self { message, detail }
    }
}
