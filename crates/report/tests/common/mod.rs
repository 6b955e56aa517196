//! Made-up results for the scheduler example, and variations on them.

mod irrigation;
mod scheduler;

use reqwright_report::*;
use serde_json::Value;

pub use irrigation::{irrigation, many_goals};
pub use scheduler::{failing, incomplete, passing, step};

/// Tries to leave text, attributes and the style sheet, and to widen the page.
pub const HOSTILE: &str = concat!(
    r#" "'></style></title></pre><script>top.hostileRan = true</script>"#,
    r#"<img src="hostile.png" onerror="top.hostileRan = true"> &amp; é #%20 "#,
    "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW",
);

/// The run with `HOSTILE` added to every text in it, ids too.
pub fn hostile(results: RunResults) -> RunResults {
    fn poison(value: &mut Value) {
        const ENUMS: [&str; 7] =
            ["outgoing", "verdict", "status", "kinds", "phase", "outcome", "shade"];
        match value {
            Value::String(text) => text.push_str(HOSTILE),
            Value::Array(items) => items.iter_mut().for_each(poison),
            Value::Object(fields) => (fields.iter_mut())
                .filter(|(name, _)| !ENUMS.contains(&name.as_str()))
                .for_each(|(_, field)| poison(field)),
            _ => {}
        }
    }
    let mut value = serde_json::to_value(results).unwrap();
    poison(&mut value);
    serde_json::from_value(value).unwrap()
}

/// A run with `size` requirements, each with a test of its own.
pub fn large(size: usize) -> RunResults {
    let mut results = passing();
    let (requirement, test) = (results.requirements[4].clone(), results.tests[1].clone());
    results.objectives.clear();
    (results.requirements, results.tests) = (1..=size)
        .map(|number| {
            let (id, test_id) = (format!("REQ{number}"), format!("T{number}"));
            (
                Requirement { id: id.clone(), tests: vec![test_id.clone()], ..requirement.clone() },
                Test { id: test_id, requirements: vec![id], ..test.clone() },
            )
        })
        .unzip();
    results
}
