//! Tells whether the arms of a `match` cover every value, from the patterns alone.

use reqwright_model::syntax::Member;

use super::Lowerer;
use crate::ast::{self, Arm, ExprKind as Written};

/// How many rows the search may look at.
const EFFORT: usize = 200_000;
const MAX_COLUMNS: usize = 200;
/// The one form of a tuple.
const TUPLE: &str = "";

pub enum Coverage {
    /// What the arms before the last do not fit, the last does.
    Whole,
    /// Examples of what no arm fits.
    Missing(Vec<String>),
    Unknown,
}

enum Shape {
    Any,
    /// A member, a truth value or a tuple. Parts that are not listed fit anything.
    Form {
        of: Option<String>,
        name: String,
        parts: Vec<Shape>,
    },
    /// It fits some values, and there is no telling which.
    Other,
}

type Row<'s> = Vec<&'s Shape>;
/// The forms of a type, with their numbers of parts.
type Forms<'a> = Vec<(&'a str, usize)>;

struct Search<'a> {
    types: Vec<(&'a str, Forms<'a>)>,
    /// Whether a pattern that cannot be told fits everything, or nothing.
    is_hopeful: bool,
    effort: usize,
}

impl Lowerer<'_> {
    pub(super) fn coverage<T>(&self, arms: &[Arm<T>]) -> Coverage {
        let shapes: Vec<_> = arms.iter().map(|arm| self.shape(&arm.pattern)).collect();
        let enums = self.globals.enums.iter().map(|(&name, members)| (name, members.clone()));
        let types = enums.chain([("Bool", vec![("false", 0), ("true", 0)])]).collect();
        let mut search = Search { types, is_hopeful: false, effort: EFFORT };
        let rows = |count: usize, with_guarded: bool| -> Vec<Row> {
            let arms = arms.iter().zip(&shapes).take(count);
            let arms = arms.filter(|(arm, _)| with_guarded || arm.guard.is_none());
            arms.map(|(_, shape)| vec![shape]).collect()
        };
        let mut covers =
            |count| search.missing(&rows(count, false), 1).is_some_and(|gaps| gaps.is_empty());
        if covers(arms.len()) {
            // A last arm that is never reached keeps its test, so that it is checked.
            return if covers(arms.len() - 1) { Coverage::Unknown } else { Coverage::Whole };
        }
        search.is_hopeful = true;
        match search.missing(&rows(arms.len(), true), 1) {
            Some(gaps) if !gaps.is_empty() => Coverage::Missing(gaps.concat()),
            _ => Coverage::Unknown,
        }
    }

    fn shape(&self, pattern: &ast::Expr) -> Shape {
        let form = |of, name: &str, parts: &[ast::Expr]| Shape::Form {
            of,
            name: name.to_owned(),
            parts: parts.iter().map(|part| self.shape(part)).collect(),
        };
        let fits_all = |pattern| matches!(self.shape(pattern), Shape::Any);
        match &pattern.kind {
            Written::Wildcard | Written::Let(_) => Shape::Any,
            Written::Bool(value) => form(None, &value.to_string(), &[]),
            Written::Tuple(parts) => form(None, TUPLE, parts),
            Written::Record { base: None, fields, .. }
                if fields.iter().all(|field| fits_all(&field.1)) =>
            {
                Shape::Any
            }
            _ => self.member(pattern).map_or(Shape::Other, |(Member { of, name }, parts)| {
                form(of.map(|of| of.text), &name.text, parts.unwrap_or_default())
            }),
        }
    }
}

impl<'a> Search<'a> {
    /// Rows of values that none of these fits: one for each form of the first column that has a gap.
    /// `None` if that cannot be told.
    fn missing(&mut self, rows: &[Row], width: usize) -> Option<Vec<Vec<String>>> {
        self.effort = self.effort.checked_sub(rows.len() + 1).filter(|_| width <= MAX_COLUMNS)?;
        if rows.is_empty() {
            return Some(vec![vec!["_".to_owned(); width]]);
        }
        if width == 0 {
            return Some(Vec::new());
        }
        if !rows.iter().any(|row| matches!(row[0], Shape::Form { .. })) {
            let gaps = self.missing(&self.specialise(rows, "_", 0), width - 1)?;
            return Some(gaps.into_iter().take(1).map(|gap| written("_", 0, gap)).collect());
        }
        // Enums may share names, and then what is said must hold for each.
        let mut verdicts = Vec::new();
        for forms in self.candidates(rows) {
            let mut gaps = Vec::new();
            for (name, count) in forms {
                let inner = self.missing(&self.specialise(rows, name, count), width - 1 + count)?;
                gaps.extend(inner.into_iter().take(1).map(|gap| written(name, count, gap)));
            }
            verdicts.push(gaps);
        }
        let first = verdicts.pop()?;
        verdicts.iter().all(|other| other.is_empty() == first.is_empty()).then_some(first)
    }

    /// The types that have all the forms in the first column.
    fn candidates(&self, rows: &[Row]) -> Vec<Forms<'a>> {
        let tuple = rows.iter().find_map(|row| match row[0] {
            Shape::Form { name, parts, .. } if name == TUPLE => {
                Some((TUPLE, vec![(TUPLE, parts.len())]))
            }
            _ => None,
        });
        let has_all = |(ty, forms): &&(&str, Forms)| {
            rows.iter().all(|row| match row[0] {
                Shape::Form { of, name, parts } => {
                    let fits = |&(form, count): &(&str, usize)| {
                        form == name && [0, count].contains(&parts.len())
                    };
                    of.as_ref().is_none_or(|of| of == ty) && forms.iter().any(fits)
                }
                _ => true,
            })
        };
        self.types.iter().chain(&tuple).filter(has_all).map(|(_, forms)| forms.clone()).collect()
    }

    /// The rows that fit this form, with its parts in the place of their first column.
    fn specialise<'s>(&self, rows: &[Row<'s>], form: &str, count: usize) -> Vec<Row<'s>> {
        let specialise = |row: &Row<'s>| {
            let parts = match row[0] {
                Shape::Form { name, parts, .. } if name == form => &parts[..],
                Shape::Any => &[],
                Shape::Other if self.is_hopeful => &[],
                _ => return None,
            };
            let parts = parts.iter().chain(std::iter::repeat(&Shape::Any)).take(count);
            Some(parts.chain(row[1..].iter().copied()).collect())
        };
        rows.iter().filter_map(specialise).collect()
    }
}

/// Puts the first `count` values of a row together again.
fn written(form: &str, count: usize, mut row: Vec<String>) -> Vec<String> {
    let parts = row.drain(..count).collect::<Vec<_>>().join(", ");
    row.insert(0, if count == 0 { form.to_owned() } else { format!("{form}({parts})") });
    row
}
