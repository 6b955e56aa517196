//! What the members of a carrier are called outside the model.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use reqwright_model::{Carrier, CarrierId, Members};

use super::Codec;
use crate::SetupError;
use crate::config::position;
use crate::names::fold;

#[derive(Clone, Debug, Default)]
pub struct Spellings {
    /// A string or an integer for each member.
    pub spelled: Vec<serde_json::Value>,
    /// The members that `reqwright.toml` spells.
    configured: Vec<u32>,
    exact: HashMap<String, u32>,
    integers: HashMap<String, u32>,
    /// `None` where several members fold to the same name.
    folded: HashMap<String, Option<u32>>,
}

impl Spellings {
    pub fn new(carrier: &Carrier, size: u32) -> Self {
        Self::indexed((0..size).map(|index| carrier.member_name(index).into()).collect())
    }

    fn indexed(spelled: Vec<serde_json::Value>) -> Self {
        let mut this = Self::default();
        for (index, spelling) in (0..).zip(&spelled) {
            if let Some(name) = spelling.as_str() {
                this.exact.insert(name.to_owned(), index);
                this.folded
                    .entry(fold(name))
                    .and_modify(|only| *only = None)
                    .or_insert(Some(index));
            } else {
                this.integers.insert(spelling.to_string(), index);
            }
        }
        Self { spelled, ..this }
    }

    pub fn respell(
        &mut self,
        table: &str,
        members: &BTreeMap<String, serde_json::Value>,
    ) -> Result<(), SetupError> {
        let names: Vec<_> = self.spelled.iter().map(plain).collect();
        let (mut spelled, mut configured) = (self.spelled.clone(), Vec::new());
        for (member, spelling) in members {
            let at = position(table, "a member", member, &names)?;
            if !spelling.is_string() && !spelling.is_i64() {
                return Err(SetupError::new(format!(
                    "`{member}` in `[{table}]` is spelled `{spelling}`; give a string or an integer"
                )));
            }
            spelled[at] = spelling.clone();
            configured.push(at as u32);
        }
        *self = Self { configured, ..Self::indexed(spelled) };
        if self.exact.len() + self.integers.len() < self.spelled.len() {
            return Err(SetupError::new(format!(
                "`[{table}]` leaves two members with one spelling; give each its own"
            )));
        }
        Ok(())
    }

    pub fn by_name(&self, name: &str) -> Option<u32> {
        self.exact.get(name).copied().or_else(|| *self.folded.get(&fold(name))?)
    }

    pub fn by_integer(&self, digits: &str) -> Option<u32> {
        self.integers.get(digits).copied()
    }
}

pub fn plain(spelling: &serde_json::Value) -> String {
    spelling.as_str().map_or_else(|| spelling.to_string(), str::to_owned)
}

/// The names that a log has given to the members of deferred sets.
#[derive(Debug, Default)]
pub struct LogNames {
    /// `None` for an enumerated set.
    sets: Vec<Option<Taken>>,
    /// The members named since the last [`LogNames::keep`].
    recent: Vec<(CarrierId, u32)>,
}

#[derive(Debug)]
struct Taken {
    members: HashMap<String, u32>,
    names: Vec<Option<String>>,
    /// No member before this one is free.
    next: usize,
}

impl LogNames {
    pub fn new(codec: &Codec) -> Self {
        let taken = |spellings: &Spellings| {
            let names = vec![None; spellings.spelled.len()];
            let mut taken = Taken { members: HashMap::new(), names, next: 0 };
            for &index in &spellings.configured {
                taken.give(index, plain(&spellings.spelled[index as usize]));
            }
            taken
        };
        let sets = codec.model.carriers.iter().zip(&codec.spellings).map(|(set, spellings)| {
            matches!(set.members, Members::Deferred { .. }).then(|| taken(spellings))
        });
        Self { sets: sets.collect(), recent: Vec::new() }
    }

    pub fn is_open(&self, carrier: CarrierId) -> bool {
        self.sets[carrier.index()].is_some()
    }

    /// The member with this name, or else the next free one.
    pub fn member(&mut self, carrier: CarrierId, name: &str) -> Option<u32> {
        let set = self.sets[carrier.index()].as_mut()?;
        if let Some(&index) = set.members.get(name) {
            return Some(index);
        }
        set.next += set.names[set.next..].iter().position(Option::is_none)?;
        let index = set.next as u32;
        set.give(index, name.to_owned());
        self.recent.push((carrier, index));
        Some(index)
    }

    pub fn name(&self, carrier: CarrierId, index: u32) -> Option<&str> {
        self.sets.get(carrier.index())?.as_ref()?.names.get(index as usize)?.as_deref()
    }

    pub fn keep(&mut self) {
        self.recent.clear();
    }

    /// Frees the members that only a line which is not judged had named.
    pub fn forget_recent(&mut self) {
        for (carrier, index) in self.recent.drain(..) {
            if let Some(set) = &mut self.sets[carrier.index()]
                && let Some(name) = set.names[index as usize].take()
            {
                set.members.remove(&name);
                set.next = set.next.min(index as usize);
            }
        }
    }
}

impl Taken {
    fn give(&mut self, index: u32, name: String) {
        self.members.insert(name.clone(), index);
        self.names[index as usize] = Some(name);
    }
}
