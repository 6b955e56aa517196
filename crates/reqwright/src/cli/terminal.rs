//! Standard output, standard error, and the progress line.

use std::io::Write;
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const STRONG: Style = Style::new().bold();

/// Work that is over sooner than this shows no progress.
const QUIET: Duration = Duration::from_millis(400);
const REDRAW: Duration = Duration::from_millis(100);

pub fn styled(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Text that others wrote, with nothing left in it that a terminal would obey.
pub fn plain(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

/// A reader that has gone away, as `head` does, is no error.
pub fn print(text: &str) {
    let _ = writeln!(anstream::stdout(), "{text}");
}

pub fn print_error(text: &str) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub fn print_json(document: &impl serde::Serialize) {
    let _ = writeln!(std::io::stdout(), "{}", to_json(document));
}

pub fn to_json(document: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(document).expect("results have only text for keys")
}

/// Shows on a terminal, and only there, what long work is doing.
pub struct Spinner {
    bar: ProgressBar,
    next_draw: Instant,
}

impl Spinner {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
        let bar =
            ProgressBar::new_spinner().with_style(style.expect("the template is well formed"));
        Spinner { bar, next_draw: Instant::now() + QUIET }
    }

    pub fn show(&mut self, describe: &dyn Fn() -> String) {
        if !self.bar.is_hidden() && Instant::now() >= self.next_draw {
            self.next_draw = Instant::now() + REDRAW;
            self.bar.set_message(describe());
            self.bar.enable_steady_tick(REDRAW);
        }
    }

    /// Prints a line above the spinner.
    pub fn printer(&self) -> impl Fn(&str) + use<> {
        let bar = self.bar.clone();
        move |line| bar.suspend(|| print(line))
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
