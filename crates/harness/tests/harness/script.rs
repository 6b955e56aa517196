//! Actors that give the answers they are told to, and note what they are asked.

use std::collections::VecDeque;

use reqwright_harness::Codec;
use reqwright_model::{Call, Environment, Model, Value};
use serde_json::json;

pub struct Script<'m> {
    pub model: &'m Model,
    pub codec: Codec<'m>,
    /// JSON for a result, or else an error's name. Only steps that have a choice take one.
    pub answers: VecDeque<&'static str>,
    pub heard: Vec<String>,
}

impl Environment for Script<'_> {
    fn answer(&mut self, call: &Call) -> Option<Vec<Value>> {
        self.heard.push(self.model.show_call(call));
        let results = self.model[call.operation].results.iter();
        let types: Vec<_> = results.map(|&result| &self.model[result].ty).collect();
        let mut values: Vec<_> = types.iter().map(|ty| Value::blank(ty)).collect();
        if let Some(last) = types.len().checked_sub(1) {
            let text = self.answers.pop_front()?;
            let (at, json) = serde_json::from_str(text).map_or((0, json!(text)), |it| (last, it));
            values[at] = self.codec.decode(&json, types[at]).unwrap();
        }
        Some(values)
    }
}
