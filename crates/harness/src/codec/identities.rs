//! The values that an implementation has invented for the members of opaque types, in one test.

use reqwright_model::{CarrierId, Model};
use serde_json::json;

use super::tagged;

/// Far from what a counter reaches in a test, and still within 32 bits.
const FIRST_INVENTED: u32 = 987_654_001;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IdKind {
    #[default]
    Text,
    Integer,
    Digits,
    Uuid,
    UuidText,
}

impl IdKind {
    pub fn of_text(text: &str) -> Self {
        let groups = text.split('-').map(str::len);
        if groups.eq([8, 4, 4, 4, 12]) {
            IdKind::UuidText
        } else if text.bytes().all(|byte| byte.is_ascii_digit()) {
            IdKind::Digits
        } else {
            IdKind::Text
        }
    }

    fn write(self, text: &str) -> serde_json::Value {
        match self {
            IdKind::Integer => super::number_json(text.to_owned()),
            IdKind::Uuid => tagged("$uuid", json!(text)),
            _ => json!(text),
        }
    }
}

#[derive(Clone, Debug)]
struct Identity {
    text: String,
    kind: IdKind,
    /// The test made it up, and the implementation has never given it.
    is_made_up: bool,
}

#[derive(Clone, Debug, Default)]
struct Table {
    members: Vec<Option<Identity>>,
    /// That of the last value given, in any test.
    kind: Option<IdKind>,
    /// At the implementation's end, what the values that it invents start with.
    prefix: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Identities(Vec<Table>);

impl Identities {
    pub fn new(model: &Model, sizes: &[u32], is_implementation: bool) -> Self {
        let tables = model.carriers.iter().zip(sizes).map(|(carrier, &size)| Table {
            members: vec![None; if carrier.is_opaque { size as usize } else { 0 }],
            kind: None,
            prefix: is_implementation.then(|| carrier.name.clone()),
        });
        Self(tables.collect())
    }

    pub fn forget(&mut self) {
        self.0.iter_mut().for_each(|table| table.members.fill(None));
    }

    /// The member that has this value, or else the lowest that can take it.
    pub fn member(&mut self, carrier: CarrierId, text: &str, kind: IdKind) -> Option<u32> {
        let Table { members, kind: usual, .. } = &mut self.0[carrier.index()];
        let position = |wanted: &dyn Fn(&Identity) -> bool| {
            members.iter().position(|member| member.as_ref().is_some_and(wanted))
        };
        if let Some(known) = position(&|identity| identity.text == text) {
            return Some(known as u32);
        }
        let unused = members.iter().position(Option::is_none);
        let at = unused.or_else(|| position(&|identity| identity.is_made_up))?;
        members[at] = Some(Identity { text: text.to_owned(), kind, is_made_up: false });
        *usual = Some(kind);
        Some(at as u32)
    }

    /// The member's value as it came, or else one that is like the others, or as `hinted`.
    pub fn value(
        &mut self,
        carrier: CarrierId,
        index: u32,
        hinted: Option<IdKind>,
    ) -> serde_json::Value {
        let Table { members, kind, prefix } = &mut self.0[carrier.index()];
        let identity = members[index as usize].get_or_insert_with(|| {
            if let Some(prefix) = prefix {
                let text = format!("{prefix}{}", index + 1);
                return Identity { text, kind: IdKind::Text, is_made_up: false };
            }
            let (kind, number) = (kind.or(hinted).unwrap_or_default(), FIRST_INVENTED + index);
            let text = match kind {
                IdKind::Text => format!("unknown{number}"),
                IdKind::Integer | IdKind::Digits => number.to_string(),
                IdKind::Uuid | IdKind::UuidText => format!("00000000-0000-4000-8000-{number:012}"),
            };
            Identity { text, kind, is_made_up: true }
        });
        identity.kind.write(&identity.text)
    }
}
