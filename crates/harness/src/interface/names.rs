//! Names and text that are safe in Python source.

use std::collections::BTreeSet;

use crate::names::words;

/// The keywords, and every name that the module itself uses.
const RESERVED: &str = "False None True and as assert async await break class continue def del elif \
    else except finally for from global if import in is lambda nonlocal not or pass raise return try \
    while with yield self annotations abstractmethod bool Callable dataclass datetime Decimal dict Enum \
    Exception Final float frozenset int list Mapping Optional Protocol set str timedelta tuple Union";

/// The names that are taken in one scope. An underscore more still matches the model's name.
#[derive(Clone)]
pub struct Scope(BTreeSet<String>);

impl Scope {
    pub fn new() -> Self {
        Self(RESERVED.split(' ').map(str::to_owned).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    pub fn take(&mut self, wanted: &str) -> String {
        let letters = wanted.trim_start_matches('_').chars();
        let mut name: String = letters.map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
        if !name.starts_with(char::is_alphabetic) {
            name.insert_str(0, "item_");
        }
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

pub fn class_case(name: &str) -> String {
    let capital = |word: &String| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    words(name).iter().map(capital).collect()
}

pub fn snake_case(name: &str) -> String {
    words(name).join("_")
}

/// Each name in the given case, unless that would make it the same as another.
pub fn recased(names: &[&str], case: impl Fn(&str) -> String) -> Vec<String> {
    let is_shared =
        |name: &str| names.iter().filter(|it| crate::names::alike(it, name)).count() > 1;
    names.iter().map(|&name| if is_shared(name) { name.to_owned() } else { case(name) }).collect()
}

/// The inside of a string literal, whose lines go on at `indent`.
fn escaped(text: &str, indent: Option<&str>) -> String {
    let escape = |letter: char| match (letter, indent) {
        ('\n', Some(indent)) => format!("\n{indent}"),
        ('"' | '\\', _) => format!("\\{letter}"),
        (' '..='~', _) => letter.to_string(),
        _ if letter.is_alphanumeric() => letter.to_string(),
        _ => format!("\\U{:08x}", u32::from(letter)),
    };
    text.chars().map(escape).collect()
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text, None))
}

pub fn docstring(text: &str, indent: &str) -> String {
    let inside = escaped(text.trim(), Some(indent));
    let lines: Vec<_> = inside.lines().map(str::trim_end).collect();
    let end = if lines.len() > 1 { format!("\n{indent}") } else { String::new() };
    format!("{indent}\"\"\"{}{end}\"\"\"\n", lines.join("\n"))
}
