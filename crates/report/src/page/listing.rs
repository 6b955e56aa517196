//! A source file cut into numbered lines of shaded text.

use super::links::line_anchor;
use super::shading::{severity, stripes};
use crate::{Region, Source};

pub struct Listing<'a> {
    /// Its place among the sources.
    index: usize,
    pub file: &'a str,
    pub lines: Vec<Line<'a>>,
}

pub struct Line<'a> {
    pub number: usize,
    /// Kept apart because shading it would hide the shape of the code.
    pub indent: String,
    pub spans: Vec<Span<'a>>,
}

pub struct Span<'a> {
    pub text: &'a str,
    pub region: Option<&'a Region>,
}

impl<'a> Listing<'a> {
    pub fn new(index: usize, source: &'a Source) -> Self {
        let mut lines = Vec::new();
        let mut line = Line::new(1);
        let mut start = 0;
        for stripe in stripes(source) {
            for text in source.text[start..stripe.end].split_inclusive('\n') {
                line.push(text.trim_end_matches(['\r', '\n']), stripe.region);
                if text.ends_with('\n') {
                    let next = Line::new(line.number + 1);
                    lines.push(std::mem::replace(&mut line, next));
                }
            }
            start = stripe.end;
        }
        if !source.text.is_empty() && !source.text.ends_with('\n') {
            lines.push(line);
        }
        Listing { index, file: &source.file, lines }
    }

    pub fn anchor(&self, line: &Line) -> String {
        line_anchor(self.index, line.number)
    }
}

impl<'a> Line<'a> {
    fn new(number: usize) -> Self {
        Line { number, indent: String::new(), spans: Vec::new() }
    }

    fn push(&mut self, mut text: &'a str, region: Option<&'a Region>) {
        if self.spans.is_empty() {
            let code = text.trim_start();
            self.indent.push_str(&text[..text.len() - code.len()]);
            text = code;
        }
        if !text.is_empty() {
            self.spans.push(Span { text, region });
        }
    }

    /// The region that speaks for the line in the margin: the worst, then the least visited.
    pub fn worst_region(&self) -> Option<&'a Region> {
        (self.spans.iter().filter_map(|span| span.region))
            .max_by_key(|region| (severity(region.shade), std::cmp::Reverse(region.hits)))
    }
}
