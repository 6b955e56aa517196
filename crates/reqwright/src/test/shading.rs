//! The model's source, with what the run showed of each part.

use reqwright_coverage::Reach;
use reqwright_model::{MarkId, MarkKind};
use reqwright_report::{Region, Shade, Source};

use super::Findings;

impl Findings<'_> {
    pub(super) fn sources(&self) -> Vec<Source> {
        let model = self.session.model;
        let is_place = |&mark: &MarkId| {
            !matches!(
                model[mark].kind,
                MarkKind::Write(_) | MarkKind::Violation | MarkKind::Rounds(_)
            ) && !model.is_probe(mark)
        };
        // A fault is shown on the innermost places of its step, and not on the whole operation.
        let failed: Vec<_> = (self.run.failures.iter().map(|failure| &failure.blame.marks))
            .flat_map(|marks| {
                let places = marks.iter().copied().filter(is_place);
                places.clone().filter(move |&mark| {
                    places.clone().all(|inner| model[inner].parent != Some(mark))
                })
            })
            .collect();
        let region = |mark: MarkId| {
            let hits = self.run.evidence.hits(mark);
            let is_unwritten = matches!(model[mark].kind, MarkKind::Branch { written: false, .. });
            let shade = match self.survey.reach(mark) {
                _ if failed.contains(&mark) => Shade::Failed,
                _ if hits > 0 => Shade::Covered,
                Reach::Infeasible if is_unwritten => return None,
                Reach::Infeasible => Shade::Infeasible,
                _ => Shade::Uncovered,
            };
            let span = model[mark].span;
            let text = &self.session.project.sources.file(span.file).text;
            let start = with_comments(text, span.range().start);
            Some(Region { start, end: span.range().end, shade, hits })
        };
        let source = |(id, file): (_, &reqwright_model::SourceFile)| {
            let marks =
                model.mark_ids().filter(is_place).filter(|&mark| model[mark].span.file == id);
            Source {
                file: file.name.clone(),
                text: file.text.clone(),
                regions: marks.filter_map(region).collect(),
            }
        };
        self.session.project.sources.files().map(source).collect()
    }
}

/// The start of the comments that lead up to `start`, which are about what is there.
fn with_comments(text: &str, mut start: usize) -> usize {
    while let Some(open) =
        text[..start].trim_end().strip_suffix("*/").and_then(|text| text.rfind("/*"))
    {
        start = open;
    }
    start
}
