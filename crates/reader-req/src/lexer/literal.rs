//! The values of numbers and strings.

use reqwright_model::{Diagnostic, Integer, Span, TIME_UNITS};

use crate::ast::ExprKind;

const MAX_DIGITS: usize = 10_000;

type Read<T> = Result<T, Box<Diagnostic>>;

pub fn number(source: &str, span: Span) -> Read<ExprKind> {
    let fault = |message: &str| Diagnostic::error("bad-number", span, message);
    let is_numeric = |letter: char| letter.is_ascii_digit() || matches!(letter, '_' | '.');
    let (digits, unit) = source.split_at(source.find(|c| !is_numeric(c)).unwrap_or(source.len()));
    let digits = digits.replace('_', "");
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let places = u8::try_from(fraction.len()).ok().filter(|_| digits.len() <= MAX_DIGITS);
    let parsed =
        places.and_then(|places| Some((format!("{whole}{fraction}").parse().ok()?, places)));
    let (units, places): (Integer, _) =
        parsed.ok_or_else(|| fault("this number has too many digits"))?;
    if unit.is_empty() {
        return Ok(if places == 0 {
            ExprKind::Int(units)
        } else {
            ExprKind::Decimal(units, places)
        });
    }
    let (_, size) = TIME_UNITS.into_iter().find(|&(name, _)| name == unit).ok_or_else(|| {
        fault(&format!("`{source}` is not a number or a duration"))
            .with_hint("write decimal digits, and for a duration one of `ms`, `s`, `min`, `h`, `d`")
    })?;
    let (scaled, scale) = (units * Integer::from(size), Integer::from(10).pow(places.into()));
    if &scaled % &scale != Integer::ZERO {
        return Err(fault("a duration is a whole number of milliseconds").into());
    }
    Ok(ExprKind::Duration(scaled / scale))
}

/// `source` has its quotes.
pub fn string(source: &str, span: Span) -> Read<String> {
    let mut letters = source.chars();
    letters.next();
    letters.next_back();
    let mut value = String::new();
    while let Some(letter) = letters.next() {
        if letter != '\\' {
            value.push(letter);
            continue;
        }
        let escape = letters.next().unwrap_or('\\');
        let meant = match escape {
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            '\\' | '"' | '\'' => Some(escape),
            'u' => code_point(letters.as_str()).map(|(letter, rest)| {
                letters = rest.chars();
                letter
            }),
            _ => None,
        };
        value.push(meant.ok_or_else(|| {
            Diagnostic::error("bad-escape", span, format!("`\\{escape}` means nothing here"))
                .with_hint(r#"the escapes are `\\`, `\"`, `\'`, `\n`, `\r`, `\t` and `\u{e9}`"#)
        })?);
    }
    Ok(value)
}

/// Reads `{e9}`, and gives what follows it too.
fn code_point(text: &str) -> Option<(char, &str)> {
    let (digits, rest) = text.strip_prefix('{')?.split_once('}')?;
    Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest))
}
