//! How a model's names meet an implementation's: exactly, or else across case and underscores.

fn folded_characters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|&c| c != '_').flat_map(char::to_lowercase)
}

/// The spelling that all [`alike`] names share.
pub fn fold(name: &str) -> String {
    folded_characters(name).collect()
}

pub fn alike(one: &str, other: &str) -> bool {
    // Logs compare names several times a line, and most pairs differ at once.
    if let (Some(a), Some(b)) = (one.bytes().next(), other.bytes().next())
        && a.is_ascii_alphabetic()
        && b.is_ascii_alphabetic()
        && !a.eq_ignore_ascii_case(&b)
    {
        return false;
    }
    folded_characters(one).eq(folded_characters(other))
}

/// The words of a name in snake case or camel case, in lower case.
pub fn words(name: &str) -> Vec<String> {
    let (mut words, mut previous) = (Vec::<String>::new(), '_');
    for letter in name.chars() {
        if letter.is_alphanumeric() {
            if !previous.is_alphanumeric() || (letter.is_uppercase() && previous.is_lowercase()) {
                words.push(String::new());
            }
            words.last_mut().expect("a word has begun").extend(letter.to_lowercase());
        }
        previous = letter;
    }
    words
}

/// Whether the words of `part` stand together in `name`, as `minute` does in `on_minute`.
pub fn mentions(name: &str, part: &str) -> bool {
    let (name, part) = (words(name), words(part));
    !part.is_empty() && name.windows(part.len()).any(|run| run == part)
}

/// Whether the two are alike, or one is the other's plural.
pub fn alike_in_any_number(one: &str, other: &str) -> bool {
    let (one, other) = (fold(one), fold(other));
    let is_plural = |many: &str, single: &str| {
        matches!(many.strip_prefix(single), Some("s" | "es"))
            || many.strip_suffix("ies").is_some_and(|stem| single.strip_suffix('y') == Some(stem))
    };
    one == other || is_plural(&one, &other) || is_plural(&other, &one)
}

/// A name without `Error` or `Exception` at its end, unless that is all of it.
pub fn stem(name: &str) -> &str {
    let without = |suffix: &str| {
        let (start, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
        (!start.is_empty() && end.eq_ignore_ascii_case(suffix)).then_some(start)
    };
    without("error").or_else(|| without("exception")).unwrap_or(name)
}

pub fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// The names that match equally well.
#[derive(Debug)]
pub struct Ambiguous(pub Vec<String>);

/// The position of the offered name that `name` stands for.
pub fn find<'a>(
    name: &str,
    offered: impl Iterator<Item = &'a str> + Clone,
) -> Result<Option<usize>, Ambiguous> {
    find_beside(name, std::iter::empty(), offered)
}

/// As [`find`], but never takes a name that is exactly one of the `siblings`.
pub fn find_beside<'a, 'b>(
    name: &str,
    siblings: impl Iterator<Item = &'b str> + Clone,
    offered: impl Iterator<Item = &'a str> + Clone,
) -> Result<Option<usize>, Ambiguous> {
    if let Some(exact) = offered.clone().position(|other| other == name) {
        return Ok(Some(exact));
    }
    let mut near = offered.enumerate().filter(|&(_, other)| {
        alike(name, other) && !siblings.clone().any(|sibling| sibling == other)
    });
    match (near.next(), near.next()) {
        (Some(first), Some(second)) => {
            let all = [first, second].into_iter().chain(near);
            Err(Ambiguous(all.map(|(_, other)| other.to_owned()).collect()))
        }
        (only, _) => Ok(only.map(|(at, _)| at)),
    }
}

/// For each wanted name, the position of the offered name that it stands for.
pub fn find_each<'a>(
    wanted: &[&str],
    offered: impl Iterator<Item = &'a str> + Clone,
) -> Result<Vec<Option<usize>>, Ambiguous> {
    wanted.iter().map(|name| find_beside(name, wanted.iter().copied(), offered.clone())).collect()
}

/// Whether matching by position would go against a match by name.
pub fn contradicts_position(found: &[Option<usize>]) -> bool {
    found.iter().enumerate().any(|(position, found)| found.is_some_and(|at| at != position))
}
