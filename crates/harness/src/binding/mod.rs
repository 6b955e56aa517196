//! How the model's steps and values meet the target's, inferred from what it says of itself. A
//! binding that is in doubt is an error, never a guess.

mod answers;
mod arguments;
mod claims;
mod clock;
mod constructor;
mod listeners;
mod methods;
mod native;
mod quantities;
mod replies;
mod requests;
mod routes;
mod standin;
mod variants;

pub use answers::{Answers, depth};
pub use arguments::{Slot, Slots};
pub use clock::{count_of, milliseconds_in};
pub use constructor::Constructor;
pub use listeners::{Listeners, Offer};
pub use methods::{Method, Methods};
pub use native::{Dialect, Writer};
pub use requests::Cast;
pub use routes::{Detours, Routes, request_that_reads};
pub use standin::{keys_of, operations_of};

/// One line of the binding table that people read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BindingRow {
    pub operation: String,
    /// Empty for an event or a tick that nothing in the target takes.
    pub method: String,
    pub reason: String,
}
