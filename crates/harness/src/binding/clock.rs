//! How the virtual time reaches the implementation.

use std::collections::BTreeMap;

use reqwright_model::Integer;
use serde_json::{Value as JsonValue, json};

use super::Writer;
use crate::BindingConfig;
use crate::codec::{number_json, ratio, tagged};
use crate::config::TimeUnit;
use crate::description::{CALL, Hint, Parameter, Scalar};
use crate::names::{alike, mentions, words};

pub const TICK_METHODS: [&str; 6] =
    ["tick", "advance", "advance_time", "advance_clock", "advance_by", "on_tick"];
const PARAMETERS: [&str; 12] = [
    "clock",
    "now",
    "time",
    "time_source",
    "time_provider",
    "time_fn",
    "time_func",
    "now_fn",
    "now_func",
    "get_time",
    "get_now",
    "current_time",
];

/// The built-in stand-in for a clock.
pub struct Clock {
    pub parameter: String,
    units: BTreeMap<String, TimeUnit>,
}

impl Clock {
    pub fn for_parameter(
        writer: &Writer,
        parameter: &Parameter,
        config: &BindingConfig,
    ) -> Option<Self> {
        let hint = parameter.hint.as_ref().and_then(Hint::required);
        let is_clock = match (&config.clock.parameter, hint) {
            (Some(configured), _) => *configured == parameter.name,
            (None, Some(Hint::Scalar { .. })) => false,
            (None, _) => {
                let class = hint.and_then(Hint::class_name).unwrap_or_default();
                mentions(class, "clock") || PARAMETERS.iter().any(|it| alike(it, &parameter.name))
            }
        };
        is_clock.then(|| Self::new(writer, parameter, hint, config.clock.unit))
    }

    fn new(
        writer: &Writer,
        parameter: &Parameter,
        hint: Option<&Hint>,
        configured: Option<TimeUnit>,
    ) -> Self {
        let usual = match writer.surroundings.uses_datetime {
            true => TimeUnit::Datetime,
            false => TimeUnit::Seconds,
        };
        let unit = |name: &str, returns: Option<&Hint>| {
            let hinted = match returns.and_then(Hint::required).and_then(Hint::scalar) {
                Some(Scalar::Datetime) => return TimeUnit::Datetime,
                hinted => hinted.map(|_| TimeUnit::Seconds),
            };
            let by_name = match name {
                "time" | "monotonic" | "perf_counter" => TimeUnit::Seconds,
                "utcnow" => TimeUnit::Datetime,
                _ => usual,
            };
            match milliseconds_in(name) {
                _ if mentions(name, "ns") => TimeUnit::Nanoseconds,
                Some(1) => TimeUnit::Milliseconds,
                _ => configured.or(hinted).unwrap_or(by_name),
            }
        };
        let names =
            ["now", "utcnow", "time", "monotonic", "perf_counter", "time_ns", "monotonic_ns"];
        let mut units = BTreeMap::from(names.map(|name| (name.to_owned(), unit(name, None))));
        let called = match parameter.default.as_deref() {
            Some("now") => "utcnow",
            default => default.unwrap_or(&parameter.name),
        };
        units.insert(CALL.to_owned(), unit(called, hint.and_then(Hint::inner)));
        if let Some(Hint::Record { methods, .. }) = hint {
            let readings = methods
                .iter()
                .filter(|(_, method)| method.parameters.iter().all(|parameter| parameter.optional));
            units.extend(
                readings.map(|(name, it)| (name.clone(), unit(name, it.returns.as_deref()))),
            );
        }
        Self { parameter: parameter.name.clone(), units }
    }

    pub fn spec(&self) -> JsonValue {
        tagged("$clock", json!(self.units))
    }

    pub fn describe(&self) -> String {
        let (name, [called, now]) = (&self.parameter, [CALL, "now"].map(|it| self.units[it]));
        format!("a virtual clock, where `{name}()` gives {called} and `{name}.now()` {now}")
    }
}

/// The length of the unit that a name such as `elapsed_ms` ends in.
pub fn milliseconds_in(name: &str) -> Option<u32> {
    match words(name).last()?.as_str() {
        "ms" | "millis" | "milliseconds" => Some(1),
        "seconds" | "secs" => Some(1000),
        "minutes" | "mins" => Some(60_000),
        "hours" => Some(3_600_000),
        _ => None,
    }
}

/// A time as a count of that unit.
pub fn count_of(time: &Integer, unit: u32) -> JsonValue {
    match number_json(ratio(time, unit)) {
        JsonValue::String(_) => json!(time.to_f64().value() / f64::from(unit)),
        exact => exact,
    }
}
