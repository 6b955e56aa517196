//! Declarations that lead back to themselves.

use std::collections::HashMap;

use super::{MOST_DEPTH, Report};
use crate::Diagnostic;
use crate::syntax::Name;

/// A declaration, and the names that it uses.
pub type Uses<'a> = (&'a Name, Vec<&'a Name>);

/// Reports each use that closes a cycle, and a chain that later stages could not follow.
pub fn report(all: &[Uses], fault: &str, report: &mut Report) {
    let by_name: HashMap<_, _> = all.iter().map(|uses| (&uses.0.text, uses)).collect();
    // The length of the longest chain from each, or `None` while it is on the path.
    let mut heights: HashMap<&String, Option<usize>> = HashMap::new();
    for (start, uses) in all {
        let mut path = vec![(*start, uses, uses.iter())];
        heights.entry(&start.text).or_insert(None);
        while let Some((name, uses, rest)) = path.last_mut() {
            let Some(used) = rest.next() else {
                let below = uses.iter().filter_map(|used| *heights.get(&used.text)?).max();
                if below == Some(MOST_DEPTH) {
                    report.too_deep(name.span);
                }
                heights.insert(&name.text, Some(below.unwrap_or(0) + 1));
                path.pop();
                continue;
            };
            match (by_name.get(&used.text), heights.get(&used.text)) {
                (Some((declared, _)), Some(None)) => {
                    let error = Diagnostic::error(
                        "recursion",
                        used.span,
                        format!("`{}` {fault}", used.text),
                    );
                    report.add(error.with_label(declared.span, "declared here"));
                }
                (Some((declared, uses)), None) => {
                    heights.insert(&declared.text, None);
                    path.push((declared, uses, uses.iter()));
                }
                _ => {}
            }
        }
    }
}
