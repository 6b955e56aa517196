//! The comments that mean something: requirement tags and descriptions.

use reqwright_model::syntax::Name;
use reqwright_model::{Diagnostic, Span};

const TAG_FORM: &str = "write `/*@REQ: REQ1 @*/`, with commas between several ids";

pub enum Remark {
    Tag(Vec<Name>),
    Description(String),
}

/// What the comment at `span` says. `body` is its text without the delimiters.
pub fn interpret(body: &str, span: Span) -> Result<Option<Remark>, Box<Diagnostic>> {
    let pragma = body.trim_start_matches('*').trim_start().strip_prefix('@').map(str::trim_start);
    if let Some(list) = pragma.and_then(after_tag_keyword) {
        // Every comment opens with two bytes, and `list` ends where the body does.
        let start = span.start as usize + 2 + body.len() - list.len();
        return tag_ids(list, start, span).map(|ids| Some(Remark::Tag(ids)));
    }
    let description = match body.strip_prefix('?') {
        Some(text) => Some(text.strip_suffix('?').unwrap_or(text)),
        None => pragma.and_then(after_description_keyword),
    };
    if let Some(text) = description {
        return Ok(Some(Remark::Description(
            text.split_whitespace().collect::<Vec<_>>().join(" "),
        )));
    }
    if body.contains("@REQ:") {
        let warning = Diagnostic::warning("ignored-tag", span, "a tag inside a comment is ignored");
        return Err(warning.with_hint("give the tag a comment of its own").into());
    }
    Ok(None)
}

fn after_tag_keyword(pragma: &str) -> Option<&str> {
    let (keyword, rest) = pragma.split_at_checked(3)?;
    let is_tag = match keyword {
        "REQ" => !rest.starts_with(char::is_alphabetic),
        _ => keyword.eq_ignore_ascii_case("REQ") && rest.starts_with(':'),
    };
    is_tag.then_some(rest.trim_start())
}

fn after_description_keyword(pragma: &str) -> Option<&str> {
    let (keyword, text) = pragma.split_once(char::is_whitespace)?;
    let text = text.trim().trim_end_matches('@').trim_end();
    let unquoted = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    matches!(keyword, "desc" | "description").then_some(unquoted.unwrap_or(text))
}

fn tag_ids(list: &str, start: usize, tag: Span) -> Result<Vec<Name>, Box<Diagnostic>> {
    let malformed = |span, message: &str| {
        Box::new(Diagnostic::error("malformed-tag", span, message).with_hint(TAG_FORM))
    };
    let list = list.strip_prefix(':').ok_or_else(|| malformed(tag, "`@REQ` lacks its `:`"))?;
    let mut offset = start + 1;
    let mut ids = Vec::new();
    for item in list.trim_end().trim_end_matches('@').split(',') {
        let id = item.trim();
        let id_start = offset + item.len() - item.trim_start().len();
        let span = Span::new(tag.file, id_start..id_start + id.len());
        offset += item.len() + 1;
        if id.is_empty() {
            return Err(malformed(tag, "this tag lacks a requirement id"));
        }
        if !is_id(id) {
            let message = "a requirement id is made of letters, digits, `_`, `-` and `.`";
            return Err(malformed(span, message));
        }
        ids.push(Name { text: id.to_owned(), span });
    }
    Ok(ids)
}

fn is_id(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric)
        && text.chars().all(|letter| letter.is_alphanumeric() || "_-.".contains(letter))
}
