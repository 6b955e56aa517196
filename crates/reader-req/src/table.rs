//! Reads requirements from a CSV file.

use csv::{ReaderBuilder, StringRecord};
use reqwright_model::syntax::Name;
use reqwright_model::{Diagnostic, FileId, Span};

use crate::ast::{Declaration, DeclarationKind};

const CODE: &str = "bad-table";

struct Row {
    cells: StringRecord,
    span: Span,
}

impl Row {
    /// With one space for each run of spaces, line breaks and control characters.
    fn cell(&self, column: usize) -> String {
        let cell = self.cells.get(column).unwrap_or("").replace(char::is_control, " ");
        cell.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn columns(&self, name: &str) -> Vec<usize> {
        (0..self.cells.len())
            .filter(|&column| self.cell(column).eq_ignore_ascii_case(name))
            .collect()
    }

    fn error(&self, message: impl Into<String>, hint: &str) -> Box<Diagnostic> {
        Diagnostic::error(CODE, self.span, message).with_hint(hint).into()
    }
}

pub fn read(text: &str, file: FileId, diagnostics: &mut Vec<Diagnostic>) -> Vec<Declaration> {
    let rows = rows(text, file);
    let empty = Row { cells: StringRecord::new(), span: Span::new(file, 0..0) };
    let (header, rows) = rows.split_first().unwrap_or((&empty, &[]));
    let results: Vec<_> = match columns(header) {
        Ok(columns) => rows.iter().map(|row| requirement(text, row, header, columns)).collect(),
        Err(error) => vec![Err(match rows.iter().find(|row| columns(row).is_ok()) {
            Some(real) => {
                let error = header
                    .error("this row comes before the header", "remove all rows above the header");
                error.with_label(real.span, "this is the header").into()
            }
            None => error,
        })],
    };
    if results.is_empty() {
        diagnostics.push(Diagnostic::warning(CODE, header.span, "this table has no requirements"));
    }
    results
        .into_iter()
        .filter_map(|row| row.map_err(|error| diagnostics.push(*error)).ok())
        .collect()
}

/// Those that are not blank.
fn rows(text: &str, file: FileId) -> Vec<Row> {
    let mut reader =
        ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut rows, mut cells, mut start) = (Vec::new(), StringRecord::new(), 0);
    // The text is in memory and UTF-8, and rows may differ in length, so no read fails.
    while let Ok(true) = reader.read_record(&mut cells) {
        let end = reader.position().byte() as usize;
        if cells.iter().any(|cell| !cell.trim().is_empty()) {
            let source = &text[start..end];
            let range = end - source.trim_start().len()..start + source.trim_end().len();
            rows.push(Row { cells: cells.clone(), span: Span::new(file, range) });
        }
        start = end;
    }
    rows
}

/// The columns of the id and of the text.
fn columns(header: &Row) -> Result<[usize; 2], Box<Diagnostic>> {
    let column = |names: &[&str]| {
        let found =
            names.iter().map(|name| (name, header.columns(name))).find(|(_, at)| !at.is_empty());
        match found {
            Some((_, columns)) if columns.len() == 1 => Ok(columns[0]),
            Some((name, _)) => {
                Err(header
                    .error(format!("the header has two columns `{name}`"), "rename one of them"))
            }
            None => Err(missing_column(header, names[0])),
        }
    };
    Ok([column(&["id"])?, column(&["text", "description"])?])
}

fn missing_column(header: &Row, name: &str) -> Box<Diagnostic> {
    let separators = [(';', "semicolons"), ('\t', "tabs"), ('|', "bars")];
    let first = header.cells.get(0).unwrap_or("");
    match separators.into_iter().find(|&(separator, _)| first.contains(separator)) {
        Some((_, separators)) => header.error(
            format!("the columns are parted by {separators}"),
            "save the file as CSV with commas",
        ),
        None => header.error(
            format!("the header has no column `{name}`"),
            "the first row names the columns, among them `id` and `text` (or `description`)",
        ),
    }
}

fn requirement(
    source: &str,
    row: &Row,
    header: &Row,
    columns: [usize; 2],
) -> Result<Declaration, Box<Diagnostic>> {
    let [id, text] = columns.map(|column| row.cell(column));
    let source = &source[row.span.range()];
    // A quote that is left open would swallow the rows after it.
    if source.contains('\n') && has_stray_quote(source, &row.cells) {
        let hint = "close it, and write a quote inside a quoted cell as `\"\"`";
        return Err(row.error("a quote in this row is not closed", hint));
    }
    if (header.cells.len()..row.cells.len()).any(|column| !row.cell(column).is_empty()) {
        let hint = "put a text that has a comma in double quotes";
        return Err(row.error("this row has more cells than the header", hint));
    }
    if id.is_empty() {
        return Err(row.error("this row has no id", "give it one, or remove the row"));
    }
    if !crate::lexer::is_id(&id) {
        let hint = "an id is made of letters, digits, `_`, `-` and `.`, such as `SYS-4.2`";
        return Err(row.error(format!("`{id}` cannot be an id"), hint));
    }
    if id == header.cell(columns[0]) && text == header.cell(columns[1]) {
        return Err(row.error("this row repeats the header", "remove it"));
    }
    let kind = DeclarationKind::Requirement { id: Name { text: id, span: row.span }, text };
    Ok(Declaration { kind, span: row.span, description: None, tags: Vec::new() })
}

/// Whether a cell with a line break is not in the source as a well-quoted one would be.
fn has_stray_quote(source: &str, cells: &StringRecord) -> bool {
    let is_quoted = |cell: &str| source.contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
    cells.iter().any(|cell| cell.contains('\n') && !is_quoted(cell))
}
