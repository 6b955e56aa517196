//! Bounds on the size and the depth of the result, which every later stage walks by recursion.

use reqwright_model::{Diagnostic, Span};

use super::Lowerer;

const MAX_DEPTH: usize = 2_000;
/// How many more phrases than the source has bytes its expansion may hold.
const MAX_GROWTH: usize = 1_000_000;

#[derive(Clone, Copy)]
pub struct Limits {
    depth: usize,
    phrases_left: usize,
    /// A limit has been reported, and nothing more is lowered.
    is_exceeded: bool,
    /// Where the expansion in hand began, outside all definitions.
    pub outermost_use: Option<Span>,
}

impl Limits {
    pub fn for_source(source: Span) -> Self {
        let phrases_left = MAX_GROWTH + source.range().len();
        Self { depth: 0, phrases_left, is_exceeded: false, outermost_use: None }
    }
}

impl Lowerer<'_> {
    /// Lowers a phrase that puts `levels` above its parts. `None` if that breaks a limit.
    pub(super) fn descend<T>(
        &mut self,
        levels: usize,
        span: Span,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        if self.limits.is_exceeded {
            return None;
        }
        if self.limits.depth + levels > MAX_DEPTH || self.limits.phrases_left == 0 {
            self.report_limit(self.limits.outermost_use.unwrap_or(span));
            return None;
        }
        self.limits.phrases_left -= 1;
        self.limits.depth += levels;
        let lowered = lower(self);
        self.limits.depth -= levels;
        Some(lowered)
    }

    fn report_limit(&mut self, span: Span) {
        self.limits.is_exceeded = true;
        let error = if self.limits.phrases_left == 0 {
            let message = format!("expanding this takes the machine past {MAX_GROWTH} terms");
            Diagnostic::error("too-large", span, message)
                .with_hint("a definition is copied at each use; a constant or a `LET` is not")
        } else {
            let message = format!("this is more than {MAX_DEPTH} operators deep");
            Diagnostic::error("too-deep", span, message).with_hint("split it into smaller parts")
        };
        self.diagnostics.push(error);
    }
}
