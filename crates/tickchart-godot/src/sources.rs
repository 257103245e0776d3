//! A chart's files and options, as its resource stores them.

use std::collections::BTreeMap;

use godot::classes::FileAccess;
use godot::prelude::*;

use crate::abi::{Error, Files, Options, Result, c};
use crate::{convert, engine, suggest};

const VERSION: i64 = 2;
const OPTIONS: [&str; 8] = [
    "defines",
    "single_precision",
    "seed",
    "string_capacity",
    "stack_depth",
    "steps_per_tick",
    "root",
    "calls_engine_methods",
];

/// Content by path. What was looked for and not found is `None`, so that its appearance is noticed.
type Contents = BTreeMap<String, Option<Vec<u8>>>;

#[derive(Clone, Default, PartialEq)]
pub struct Sources {
    /// The path of the main file.
    pub file: String,
    pub files: Contents,
    pub folders: Contents,
    pub options: Options,
    /// Whether the chart may call the target's built-in methods, beside those of its script.
    pub calls_engine_methods: bool,
}

impl Files for &Sources {
    fn read(&mut self, path: &str) -> Option<&[u8]> {
        self.files.get(path)?.as_deref()
    }

    fn list(&mut self, folder: &str) -> Option<&[u8]> {
        self.folders.get(folder)?.as_deref()
    }
}

/// Reads from Godot's file system, and keeps what it has read.
pub struct Recorder<'a>(pub &'a mut Sources);

impl Files for Recorder<'_> {
    fn read(&mut self, path: &str) -> Option<&[u8]> {
        self.0.files.entry(path.to_owned()).or_insert_with(|| read_file(path)).as_deref()
    }

    fn list(&mut self, folder: &str) -> Option<&[u8]> {
        self.0.folders.entry(folder.to_owned()).or_insert_with(|| list_folder(folder)).as_deref()
    }

    fn disk_folder(&self) -> Option<String> {
        Some(on_disk(&GString::from(&self.0.file).get_base_dir().to_string()))
    }
}

fn on_disk(path: &str) -> String {
    engine::call("ProjectSettings", "globalize_path", vslice![path]).to_string()
}

fn read_file(path: &str) -> Option<Vec<u8>> {
    FileAccess::file_exists(path).then(|| FileAccess::get_file_as_bytes(path).to_vec())
}

fn list_folder(folder: &str) -> Option<Vec<u8>> {
    // Looking behind a link here would tell a mod what there is outside its folder.
    let is_file = |entry: &std::fs::DirEntry| entry.file_type().is_ok_and(|it| it.is_file() || it.is_symlink());
    let files = std::fs::read_dir(on_disk(folder)).ok()?.flatten().filter(is_file);
    let mut names: Vec<String> = files.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| !name.ends_with(".import") && !name.ends_with(".uid"));
    names.sort_unstable();
    Some(names.join("\n").into_bytes())
}

fn store(contents: &Contents) -> VarDictionary {
    let bytes = |content: &Vec<u8>| PackedByteArray::from(content.as_slice()).to_variant();
    let mut stored = VarDictionary::new();
    for (path, content) in contents {
        stored.set(path.as_str(), &content.as_ref().map(bytes).unwrap_or_default());
    }
    stored
}

fn restore(stored: &Variant) -> Contents {
    let entries = convert::entries(stored).unwrap_or_default().into_iter();
    entries
        .map(|(path, bytes)| (path.to_string(), bytes.try_to::<PackedByteArray>().ok().map(|it| it.to_vec())))
        .collect()
}

impl Sources {
    pub fn new(file: &GString) -> Self {
        Self { file: file.simplify_path().to_string(), ..Self::default() }
    }

    /// Whether any of the files on disk has changed, appeared or gone.
    pub fn is_stale(&self) -> bool {
        self.files.iter().any(|(path, content)| read_file(path) != *content)
            || self.folders.iter().any(|(folder, names)| list_folder(folder) != *names)
    }

    /// Adds a file, and lists it in its folder.
    pub fn insert(&mut self, path: String, text: &GString) {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let folder = if folder.ends_with(":/") { format!("{folder}/") } else { folder.to_owned() };
        if self.files.insert(path.clone(), Some(text.to_string().into_bytes())).flatten().is_none() {
            self.folders.entry(folder).or_default().get_or_insert_default().extend(format!("\n{name}").bytes());
        }
    }

    pub fn set_options(&mut self, given: &Variant) -> Result {
        let entries = if given.is_nil() { Some(Vec::new()) } else { convert::entries(given) };
        for (name, value) in entries.ok_or_else(|| Error::wrong_type("the options must be a Dictionary"))? {
            let name = name.to_string();
            let wrong = |wanted: &str| Error::wrong_type(format!("the option `{name}` must be {wanted}"));
            let flag = || value.try_to::<bool>().map_err(|_| wrong("a bool"));
            let count = || value.try_to::<u32>().map_err(|_| wrong("an int that is not negative"));
            let entries = || convert::entries(&value).ok_or_else(|| wrong("a Dictionary"));
            match name.as_str() {
                "defines" => {
                    let text = |(name, value): (Variant, Variant)| (name.to_string(), value.to_string());
                    self.options.defines = entries()?.into_iter().map(text).collect();
                }
                "imports" => {
                    for (path, text) in entries()? {
                        let path = GString::from(&self.file).get_base_dir().path_join(&path.stringify());
                        self.insert(path.simplify_path().to_string(), &text.stringify());
                    }
                }
                "single_precision" => self.options.single_precision = flag()?,
                "seed" => self.options.seed = value.try_to::<i64>().map_err(|_| wrong("an int"))?.cast_unsigned(),
                "string_capacity" => self.options.string_capacity = count()?,
                "stack_depth" => self.options.stack_depth = count()?,
                "steps_per_tick" => self.options.steps_per_tick = count()?,
                "root" => self.options.root = value.try_to::<GString>().map_err(|_| wrong("a String"))?.to_string(),
                "calls_engine_methods" => self.calls_engine_methods = flag()?,
                _ => {
                    let suggestion = suggest::hint(&name, OPTIONS.into_iter().chain(["imports"]).map(String::from));
                    return Err(Error::unknown_name(format!("there is no option `{name}`{suggestion}")));
                }
            }
        }
        Ok(())
    }

    pub fn to_dictionary(&self) -> VarDictionary {
        let Options { defines, single_precision, seed, string_capacity, stack_depth, steps_per_tick, root } =
            &self.options;
        let mut stored_defines = VarDictionary::new();
        defines.iter().for_each(|(name, value)| stored_defines.set(name.as_str(), value.as_str()));
        let values = vslice![
            stored_defines,
            *single_precision,
            seed.cast_signed(),
            *string_capacity,
            *stack_depth,
            *steps_per_tick,
            root.as_str(),
            self.calls_engine_methods
        ];
        let mut options = VarDictionary::new();
        OPTIONS.into_iter().zip(values).for_each(|(name, value)| options.set(name, value));
        vdict! {
            "version" => VERSION,
            "file" => self.file.as_str(),
            "files" => &store(&self.files),
            "folders" => &store(&self.folders),
            "options" => &options,
        }
    }

    pub fn from_variant(stored: &Variant) -> Result<Self> {
        let stored = stored.try_to::<VarDictionary>().unwrap_or_default();
        let field = |name: &str| stored.get(name).unwrap_or_default();
        let version = field("version").try_to::<i64>().unwrap_or_default();
        if !(1..=VERSION).contains(&version) {
            let message = "this chart was imported by another version of the addon; reimport it";
            return Err(Error::new(c::TICKCHART_INVALID_PROGRAM, message));
        }
        let (files, folders) = (restore(&field("files")), restore(&field("folders")));
        let mut sources = Self { file: field("file").to_string(), files, folders, ..Self::default() };
        sources.set_options(&field("options"))?;
        if version == 1 {
            // It has no root, and holds whichever files it read.
            "/".clone_into(&mut sources.options.root);
        }
        Ok(sources)
    }
}
