//! Where tags and descriptions stand. Each tag is tied to the start of the text that it leads or
//! to the end of the text that it trails, so lowering finds it from spans alone.

use std::collections::HashMap;
use std::ops::Bound::{self, Excluded, Included};
use std::ops::RangeBounds;

use reqwright_model::Span;
use reqwright_model::syntax::{Name, Requirement};

use crate::lexer::{Annotation, Kind, Lexed, Remark, Token};

/// An offset, and which of the two tokens that may meet there is meant.
type Place = (u32, Side);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Side {
    End,
    Start,
}

fn start(span: Span) -> Place {
    (span.start, Side::Start)
}

fn end(span: Span) -> Place {
    (span.end, Side::End)
}

pub struct Tag {
    pub ids: Vec<Name>,
    pub span: Span,
    text: Option<String>,
    place: Place,
}

pub struct Annotations {
    /// In source order, which is also the order of their places.
    tags: Vec<Tag>,
    /// The descriptions that are no requirement's text.
    descriptions: HashMap<Place, String>,
}

impl Annotations {
    pub fn place(lexed: &Lexed) -> Self {
        let mut placed = Self { tags: Vec::new(), descriptions: HashMap::new() };
        for gap in lexed.annotations.chunk_by(|a, b| a.next_token == b.next_token) {
            placed.place_gap(gap, &lexed.tokens);
        }
        placed
    }

    /// Places the annotations that lie between one token and the next.
    fn place_gap(&mut self, gap: &[Annotation], tokens: &[Token]) {
        let is_tag = |index: usize| matches!(gap[index].remark, Remark::Tag(_));
        let follows_tag = |index: usize| index > 0 && is_tag(index - 1);
        let text = |index: usize| match &gap.get(index)?.remark {
            Remark::Description(text) => Some(text.clone()),
            Remark::Tag(_) => None,
        };
        for (index, annotation) in gap.iter().enumerate() {
            let place = place_of(annotation, tokens);
            match &annotation.remark {
                Remark::Tag(ids) => {
                    let before = index.checked_sub(1).filter(|&before| !follows_tag(before));
                    let text = text(index + 1).or_else(|| before.and_then(text));
                    self.tags.push(Tag { ids: ids.clone(), span: annotation.span, text, place });
                }
                Remark::Description(text) if !follows_tag(index) => {
                    self.descriptions.entry(place).or_insert_with(|| text.clone());
                }
                Remark::Description(_) => {}
            }
        }
    }

    pub fn tags(&self) -> &[Tag] {
        &self.tags
    }

    pub fn requirements(&self) -> Vec<Requirement> {
        let mut requirements: Vec<Requirement> = Vec::new();
        let mut positions = HashMap::new();
        for (tag, id) in self.tags.iter().flat_map(|tag| tag.ids.iter().map(move |id| (tag, id))) {
            let position = *positions.entry(&id.text).or_insert_with(|| {
                requirements.push(Requirement { id: id.clone(), text: String::new() });
                requirements.len() - 1
            });
            if requirements[position].text.is_empty() {
                requirements[position].text = tag.text.clone().unwrap_or_default();
            }
        }
        requirements
    }

    /// The description of the machine or the operation at `span`.
    pub fn description_of(&self, span: Span) -> Option<String> {
        let own = |place| self.descriptions.get(&place).cloned();
        let of_tag = || self.leading(span).iter().find_map(|tag| tag.text.clone());
        own(start(span)).or_else(of_tag).or_else(|| own(end(span)))
    }

    pub fn leading(&self, span: Span) -> &[Tag] {
        self.between(Included(start(span)), Included(start(span)))
    }

    pub fn trailing(&self, span: Span) -> &[Tag] {
        self.between(Included(end(span)), Included(end(span)))
    }

    pub fn inside(&self, span: Span) -> &[Tag] {
        self.between(Excluded(start(span)), Excluded(end(span)))
    }

    /// The tags that lead `span`, lie inside it or trail it.
    pub fn around(&self, span: Span) -> &[Tag] {
        self.between(Included(start(span)), Included(end(span)))
    }

    fn between(&self, from: Bound<Place>, to: Bound<Place>) -> &[Tag] {
        let first = self.tags.partition_point(|tag| !(from, Bound::Unbounded).contains(&tag.place));
        let rest = &self.tags[first..];
        &rest[..rest.partition_point(|tag| (Bound::Unbounded, to).contains(&tag.place))]
    }
}

fn is_separator(token: &Token) -> bool {
    matches!(token.kind, Kind::AND | Kind::PARALLEL | Kind::SEMICOLON)
}

fn place_of(annotation: &Annotation, tokens: &[Token]) -> Place {
    let (before, after) = tokens.split_at(annotation.next_token);
    let next = &after[0];
    let ends_phrase = next.line > annotation.line
        || next.kind.is_closing_keyword()
        || next.kind.closes_bracket()
        || is_separator(next);
    let previous = match before {
        [.., previous, separator] if is_separator(separator) => Some(previous),
        _ => before.last(),
    };
    match previous {
        Some(last) if ends_phrase && last.line == annotation.line && last.kind.ends_phrase() => {
            end(last.span)
        }
        _ if is_separator(next) => start(after[1].span),
        _ => start(next.span),
    }
}
