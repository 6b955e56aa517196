//! `simulate`: the model acts as an implementation, correct or with a deviation.

mod server;
mod wire;

use std::io::{BufRead, Write};

use reqwright_engine::Machine;
use reqwright_model::nearest_name;
use reqwright_report::Location;
use reqwright_simulator::{self as simulator, Simulator};
use serde::Serialize;

use crate::{Conclusion, Error, Session};

#[derive(Debug, Serialize)]
pub struct Deviations {
    pub deviations: Vec<Deviation>,
}

#[derive(Debug, Serialize)]
pub struct Deviation {
    pub id: String,
    pub kind: &'static str,
    pub description: String,
    #[serde(flatten)]
    pub location: Location,
    /// Those that are traced to its place.
    pub requirements: Vec<String>,
    #[serde(skip)]
    inner: simulator::Deviation,
}

impl Session<'_> {
    pub fn deviations(&self) -> Deviations {
        let all = simulator::deviations(self.model, self.machine.sizes());
        Deviations { deviations: all.into_iter().map(|it| self.present_deviation(it)).collect() }
    }

    /// The deviation with this id, or else one that breaks the requirement with this id.
    pub fn deviation(&self, id: &str) -> Result<Deviation, Error> {
        let (model, mut all) = (self.model, self.deviations().deviations);
        if let Some(at) = all.iter().position(|deviation| deviation.id == id) {
            return Ok(all.swap_remove(at));
        }
        let Some(requirement) = model.requirement_ids().find(|&it| model[it].id == id) else {
            let requirements = model.requirements.iter().map(|it| it.id.as_str());
            let near = nearest_name(id, all.iter().map(|it| it.id.as_str()).chain(requirements));
            let advice = near.map_or("`--list` shows the deviations".to_owned(), |near| {
                format!("did you mean `{near}`?")
            });
            return Err(Error::new(format!("`{id}` is no deviation or requirement; {advice}")));
        };
        simulator::deviation_that_breaks(&self.machine, &self.project.settings()?, requirement)
            .map(|found| self.present_deviation(found))
            .ok_or_else(|| {
                Error::new(format!(
                    "no deviation was seen to break `{id}` in a way that a test could show; \
                     choose one from `--list`"
                ))
            })
    }

    /// Answers the messages of `docs/protocol.md` until the input ends. It is unusable if some
    /// message was.
    pub fn simulate(
        &self,
        deviation: Option<&Deviation>,
        seed: u64,
        input: &mut dyn BufRead,
        output: &mut dyn Write,
    ) -> Result<Conclusion, Error> {
        let (deviation, settings) = (deviation.map(|it| &it.inner), self.project.settings()?);
        let changed = deviation.map(|it| it.apply(self.model, self.machine.sizes()));
        let changed = changed.as_ref().map(|model| Machine::new(model, &settings));
        let machine = changed.as_ref().unwrap_or(&self.machine);
        let system = Simulator::new(machine, deviation.cloned(), seed);
        let config = &self.project.config.bindings;
        let codec = config.codec(self.model, machine.sizes())?.for_implementation(machine.sizes());
        server::serve(system, wire::Wire::new(self.model, config, codec, input, output))
    }

    fn present_deviation(&self, inner: simulator::Deviation) -> Deviation {
        Deviation {
            id: inner.id.clone(),
            kind: inner.kind.name(),
            description: inner.describe(self.model),
            location: self.project.location(inner.span),
            requirements: self.requirement_names(&inner.requirements),
            inner,
        }
    }
}
