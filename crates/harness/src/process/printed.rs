//! The end of what a target has printed.

const KEPT_BYTES: usize = 4096;
const KEPT_LINES: usize = 40;

#[derive(Default)]
pub struct Printed {
    last: Vec<u8>,
    /// Bytes since the process started.
    pub total: u64,
}

impl Printed {
    pub fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        self.last.extend_from_slice(&bytes[bytes.len().saturating_sub(KEPT_BYTES)..]);
        self.last.drain(..self.last.len().saturating_sub(KEPT_BYTES));
    }

    pub fn clear(&mut self) {
        self.last.clear();
    }

    pub fn tail(&self) -> Option<String> {
        let text = String::from_utf8_lossy(&self.last);
        let lines: Vec<_> = text.trim_end().lines().collect();
        (!lines.is_empty()).then(|| lines[lines.len().saturating_sub(KEPT_LINES)..].join("\n"))
    }
}
