//! A model read from disk, with its `reqwright.toml`.

use std::collections::hash_map::{Entry, HashMap};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use reqwright_engine::Settings;
use reqwright_harness::BindingConfig;
use reqwright_model::syntax::Module;
use reqwright_model::{
    Diagnostic, FileId, Members, Model, RequirementKind, Sources, Span, nearest_name,
};
use reqwright_report::Location;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::Error;

const CONFIG_FILE: &str = "reqwright.toml";
const MAX_SET_SIZE: u32 = 1_000_000;
/// The size of a deferred set under ProB's defaults.
const PROB_SET_SIZE: u32 = 2;

/// What the user says about a model, beyond its own text.
#[derive(Clone, Debug, Default)]
pub struct ModelOptions {
    pub max_int: Option<i64>,
    pub min_int: Option<i64>,
    pub set_sizes: Vec<SetSize>,
    pub prob_defaults: bool,
}

impl ModelOptions {
    pub(crate) fn for_b(&self) -> reqwright_reader_b::Options {
        let &ModelOptions { max_int, min_int, prob_defaults, .. } = self;
        reqwright_reader_b::Options { max_int, min_int, prob_defaults }
    }
}

/// `NAME=N` for one deferred set, or `N` for all.
#[derive(Clone, Debug)]
pub struct SetSize {
    pub set: Option<String>,
    pub size: u32,
}

impl FromStr for SetSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (set, size) =
            text.split_once('=').map_or((None, text), |(set, size)| (Some(set), size));
        let size = size.trim().parse().ok().filter(|size| (1..=MAX_SET_SIZE).contains(size));
        let size =
            size.ok_or_else(|| format!("write `N` or `SET=N`, with N from 1 to {MAX_SET_SIZE}"))?;
        Ok(SetSize { set: set.map(|set| set.trim().to_owned()), size })
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Config {
    model: PathBuf,
    pub target: Option<String>,
    #[serde(default)]
    pub bindings: BindingConfig,
}

pub struct Project {
    pub sources: Sources,
    /// In source order.
    pub diagnostics: Vec<Diagnostic>,
    /// The ids and texts of the requirements, which are known even when the model has errors.
    pub(crate) requirements: Vec<(String, String)>,
    pub(crate) config: Config,
    /// Where the paths in `config` start.
    pub(crate) folder: PathBuf,
    model: Option<Model>,
    pub(crate) options: ModelOptions,
}

impl Project {
    /// Opens a model, or a folder whose `reqwright.toml` names one. Faults in the model itself are
    /// no error here: they are in [`Self::diagnostics`].
    pub fn open(path: &Path, options: &ModelOptions) -> Result<Project, Error> {
        let parent = path.parent().unwrap_or(Path::new(""));
        let (folder, file, config) = if path.is_dir() || path.ends_with(CONFIG_FILE) {
            let folder = if path.is_dir() { path } else { parent };
            let config = read_config(folder)?.ok_or_else(|| {
                Error::new(format!(
                    "`{}` has no `{CONFIG_FILE}`; name the model's file instead",
                    folder.display()
                ))
            })?;
            (folder, folder.join(&config.model), config)
        } else {
            let names_this =
                |config: &Config| parent.join(&config.model).components().eq(path.components());
            (parent, path.to_owned(), read_config(parent)?.filter(names_this).unwrap_or_default())
        };
        let text = if is_req(&file) {
            read_utf8(&file)
                .map_err(|why| Error::new(format!("cannot read `{}`: {why}", file.display())))?
        } else {
            read_text(&file)?
        };
        let project = Project::from_text(&file.display().to_string(), &text, options);
        Ok(Project { config, folder: folder.to_owned(), ..project })
    }

    /// Reads a model that is already in memory. `name` is what messages call it. If that ends in
    /// `.req`, it is also where the paths of imports start; if not, the model is a B machine.
    pub fn from_text(name: &str, text: &str, options: &ModelOptions) -> Project {
        let mut sources = Sources::default();
        let file = sources.add(name, text);
        let (module, mut diagnostics) = if is_req(Path::new(name)) {
            read_req(&mut sources, file)
        } else {
            reqwright_reader_b::read(&sources, file, &options.for_b())
        };
        let checked = reqwright_model::check(&module);
        diagnostics.extend(checked.diagnostics);
        let model = checked.model.filter(|_| !diagnostics.iter().any(Diagnostic::is_error));
        diagnostics.extend(model.iter().flat_map(crate::check::testability));
        diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        diagnostics.dedup();
        let requirements = match &model {
            Some(model) => {
                let stated =
                    model.requirements.iter().filter(|it| it.kind == RequirementKind::Stated);
                stated.map(|r| (r.id.clone(), r.text.clone())).collect()
            }
            None => module.requirements.into_iter().map(|r| (r.id.text, r.text)).collect(),
        };
        let (config, folder, options) = (Config::default(), PathBuf::new(), options.clone());
        Project { sources, diagnostics, requirements, config, folder, model, options }
    }

    pub fn model(&self) -> Result<&Model, Error> {
        self.model.as_ref().ok_or_else(|| {
            let count = self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
            Error::new(format!("the model has {}", crate::counted(count, "error")))
        })
    }

    pub(crate) fn settings(&self) -> Result<Settings, Error> {
        let model = self.model()?;
        let deferred =
            model.carrier_ids().filter(|&id| matches!(model[id].members, Members::Deferred { .. }));
        let mut settings =
            Settings { pin_constants: self.options.prob_defaults, ..Settings::default() };
        if self.options.prob_defaults {
            settings.default_set_size = PROB_SET_SIZE;
        }
        // A size for one set beats a size for all, in whatever order they are given.
        let (general, named): (Vec<_>, Vec<_>) =
            self.options.set_sizes.iter().partition(|asked| asked.set.is_none());
        for SetSize { set, size } in general.into_iter().chain(named) {
            let sets = deferred
                .clone()
                .filter(|&id| set.as_ref().is_none_or(|name| *name == model[id].name));
            if let (Some(name), 0) = (set, sets.clone().count()) {
                let near = nearest_name(name, deferred.map(|id| model[id].name.as_str()));
                let advice =
                    near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
                return Err(Error::new(format!(
                    "`{name}` is not a deferred set of the model{advice}"
                )));
            }
            settings.set_sizes.extend(sets.map(|id| (id, *size)));
        }
        Ok(settings)
    }

    pub fn location(&self, span: Span) -> Location {
        Location {
            file: self.sources.file(span.file).name.clone(),
            line: self.sources.position(span).line,
        }
    }

    /// SHA-256 of the text of all the model's files, whatever their line ends.
    pub fn hash(&self) -> String {
        let hasher = self
            .sources
            .files()
            .fold(Sha256::new(), |hasher, (_, file)| hasher.chain_update(&file.text));
        format!("{:x}", hasher.finalize())
    }
}

/// A file that is among the sources already is not read again. Of two with one name, the later counts.
pub(crate) fn read_req(sources: &mut Sources, file: FileId) -> (Module, Vec<Diagnostic>) {
    let known =
        sources.files().filter_map(|(id, it)| Some((Path::new(&it.name).canonicalize().ok()?, id)));
    let mut disk = Disk(known.collect());
    reqwright_reader_req::read(sources, file, &mut disk)
}

/// The files that a model has read, by their canonical paths.
struct Disk(HashMap<PathBuf, FileId>);

impl reqwright_reader_req::Loader for Disk {
    fn load(&mut self, sources: &mut Sources, from: FileId, path: &str) -> Result<FileId, String> {
        let path = Path::new(&sources.file(from).name).with_file_name(path);
        let canonical = path.canonicalize().map_err(|error| error.to_string())?;
        if !canonical.is_file() {
            return Err("it is not a file".to_owned());
        }
        Ok(match self.0.entry(canonical) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                *new.insert(sources.add(path.display().to_string(), &read_utf8(&path)?))
            }
        })
    }
}

fn is_req(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("req"))
}

/// An error says why the file cannot be read.
fn read_utf8(path: &Path) -> Result<String, String> {
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    if bytes.contains(&0) {
        return Err("it is UTF-16, or not text; save it as UTF-8".to_owned());
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        format!(
            "line {} is not UTF-8; save it as UTF-8",
            valid.split(|&byte| byte == b'\n').count()
        )
    })
}

pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = std::fs::read(path).map_err(|error| Error::io("read", path, &error))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn read_config(folder: &Path) -> Result<Option<Config>, Error> {
    let path = folder.join(CONFIG_FILE);
    if !path.exists() {
        return Ok(None);
    }
    let text = std::fs::read_to_string(&path).map_err(|error| Error::io("read", &path, &error))?;
    toml::from_str(&text).map(Some).map_err(|error| Error {
        message: format!("cannot use `{}`: {}", path.display(), error.message()),
        detail: Some(error.to_string()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Writes the files, and opens the first.
    fn open(files: &[(&str, &[u8])]) -> Result<Project, Error> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("parts")).unwrap();
        for (name, bytes) in files {
            std::fs::write(folder.path().join(name), bytes).unwrap();
        }
        Project::open(&folder.path().join(files[0].0), &ModelOptions::default())
    }

    #[test]
    fn paths_start_at_the_importing_file_and_the_hash_covers_every_file() {
        let with_table = |table: &[u8]| {
            let files = [
                ("Shop.REQ", &b"import \"parts/a.req\"\nimport \"./parts/a.req\""[..]),
                ("parts/a.req", b"import \"../Shop.REQ\"\nrequirements from \"r.csv\""),
                ("parts/r.csv", table),
            ];
            open(&files).unwrap()
        };
        let project = with_table(b"id,text\nA,One\n");
        assert_eq!(project.model().unwrap().name, "Shop");
        assert_eq!(project.requirements, [("A".to_owned(), "One".to_owned())]);
        assert_eq!(project.sources.files().count(), 3);
        assert_eq!(project.hash(), with_table(b"\xef\xbb\xbfid,text\r\nA,One\r\n").hash());
        assert_ne!(project.hash(), with_table(b"id,text\nA,Two\n").hash());
    }

    #[test]
    fn the_reason_why_a_file_cannot_be_read_is_named() {
        let error = open(&[("m.req", b"model M\n// caf\xe9")]).err().unwrap();
        assert!(error.message.ends_with("line 2 is not UTF-8; save it as UTF-8"), "{error}");
        let model = b"requirements from \"r.csv\"\nimport \"parts\"";
        let project = open(&[("m.req", model), ("r.csv", b"\xff\xfei\0d\0")]).unwrap();
        let messages: Vec<_> = project.diagnostics.iter().map(|each| &each.message).collect();
        let expected = [
            "cannot read `r.csv`: it is UTF-16, or not text; save it as UTF-8",
            "cannot read `parts`: it is not a file",
        ];
        assert_eq!(messages, expected);
    }
}
