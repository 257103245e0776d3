//! Trace files, read tick by tick.

mod eso;
mod jsonl;
mod ktrace;
mod notes;
mod scanner;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use tickchart_compiler::decode_text;

pub use self::notes::Notes;
use crate::error::{Mistake, excerpt};
use crate::node::{Content, Field, Node};
use crate::{Error, Position};

/// Bytes that are held at once: a line of a `.jsonl` trace, or the whole of any other file.
const TEXT_BYTES: usize = 16 << 20;

#[derive(Clone, Copy)]
enum Format {
    Ktrace,
    Eso,
    Jsonl,
}

impl Format {
    fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "ktrace" => Some(Self::Ktrace),
            "eso" => Some(Self::Eso),
            "jsonl" => Some(Self::Jsonl),
            _ => None,
        }
    }
}

/// One tick of a trace: its inputs, and what it expects.
#[derive(Clone, Debug)]
pub struct Tick {
    /// Whether it is the first of a run, which has a new instance.
    pub(crate) starts_run: bool,
    /// As a line of a `.jsonl` trace would say it.
    pub(crate) node: Node,
    notes: Notes,
}

impl Default for Tick {
    /// A tick that gives nothing and expects nothing.
    fn default() -> Self {
        Self::from_json(&serde_json::json!({}))
    }
}

impl Tick {
    /// The tick that this line of a `.jsonl` trace stands for.
    pub fn from_json(line: &serde_json::Value) -> Self {
        Self::new(false, Node::from_json(line))
    }

    fn new(starts_run: bool, node: Node) -> Self {
        Self { starts_run, node, notes: Notes::default() }
    }

    /// What the comments before it say.
    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    /// Whether it is the first of a run, which has a new instance.
    pub fn starts_run(&self) -> bool {
        self.starts_run
    }
}

fn tick_node(at: Position, dt: Option<Field>, set: Vec<Field>, expected: Vec<Field>) -> Node {
    let expect = Content::Object(vec![Content::Object(expected).named("values", at)]).named("expect", at);
    Content::Object(dt.into_iter().chain([Content::Object(set).named("set", at), expect]).collect()).at(at)
}

/// The ticks of a trace, in order.
pub struct Trace<'a> {
    path: PathBuf,
    ticks: Box<dyn Iterator<Item = Result<Tick, Error>> + 'a>,
}

impl<'a> Trace<'a> {
    /// Opens a `.ktrace`, `.eso` or `.jsonl` file.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::read(path, BufReader::new(File::open(path).map_err(io_error(path))?))
    }

    /// Reads the content of the file `path`, whose extension selects the format.
    pub fn read(path: &Path, input: impl BufRead + 'a) -> Result<Self, Error> {
        let located = |mistake: Mistake| mistake.in_file(path);
        let ticks: Box<dyn Iterator<Item = Tick>> = match Format::of(path) {
            Some(Format::Ktrace) => Box::new(ktrace::read(&read_text(path, input)?).map_err(located)?),
            Some(Format::Eso) => Box::new(eso::read(&read_text(path, input)?).map_err(located)?),
            Some(Format::Jsonl) => return Ok(Self::json_lines(path, input)),
            None => return Err(Error::UnknownFormat(path.to_owned())),
        };
        Ok(Self { path: path.to_owned(), ticks: Box::new(ticks.map(Ok)) })
    }

    /// Reads JSON lines, each only when its tick is asked for. Errors call the input `name`.
    pub fn json_lines(name: &Path, input: impl BufRead + 'a) -> Self {
        // UTF-16 cannot be cut at a byte that looks like a line end, so it becomes UTF-8 first. Other bytes pass through.
        let input = BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).build(input));
        let mut lines = Lines { path: name.to_owned(), input, pending: Vec::new(), number: 0 };
        Self { path: name.to_owned(), ticks: Box::new(std::iter::from_fn(move || lines.next_tick().transpose())) }
    }

    /// The name that errors give it.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Iterator for Trace<'_> {
    type Item = Result<Tick, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.ticks.next()
    }
}

struct Lines<R> {
    path: PathBuf,
    input: R,
    /// Lines that were decoded together, the next one last.
    pending: Vec<String>,
    /// The number of the line last handed out.
    number: usize,
}

impl<R: BufRead> Lines<R> {
    fn next_tick(&mut self) -> Result<Option<Tick>, Error> {
        let mut notes = Notes::default();
        loop {
            while let Some(line) = self.pending.pop() {
                self.number += 1;
                let node = jsonl::read_line(&line, self.number).map_err(|mistake| mistake.in_file(&self.path))?;
                if let Some(node) = node {
                    return Ok(Some(Tick { starts_run: false, node, notes }));
                }
                notes.read(&line);
            }
            let mut bytes = Vec::new();
            let mut input = self.input.by_ref().take(TEXT_BYTES as u64 + 1);
            if input.read_until(b'\n', &mut bytes).map_err(io_error(&self.path))? == 0 {
                return Ok(None);
            }
            let text = decode(&bytes, self.number + 1).map_err(|mistake| mistake.in_file(&self.path))?;
            self.pending = text.lines().rev().map(str::to_owned).collect();
        }
    }
}

fn io_error(path: &Path) -> impl Fn(io::Error) -> Error {
    |source| Error::Io { path: path.to_owned(), source }
}

fn decode(bytes: &[u8], line: usize) -> Result<String, Mistake> {
    let at = Position { line, column: 1 };
    if bytes.len() > TEXT_BYTES {
        let limit = TEXT_BYTES >> 20;
        return Err(at.mistake(format!("this is longer than {limit} MiB; a long trace needs .jsonl lines")));
    }
    decode_text(bytes).map_err(|cause| at.mistake(format!("{cause}; save the file as UTF-8 text")))
}

fn read_text(path: &Path, input: impl Read) -> Result<String, Error> {
    let mut bytes = Vec::new();
    input.take(TEXT_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(io_error(path))?;
    decode(&bytes, 1).map_err(|mistake| mistake.in_file(path))
}

/// The files in the chart's folder that differ from it only by their extension, in order.
fn files_beside(chart: &Path) -> Result<Vec<PathBuf>, Error> {
    let folder = chart.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(io_error(folder))? {
        let path = chart.with_file_name(entry.map_err(io_error(folder))?.file_name());
        if path.file_stem() == chart.file_stem() {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

/// The traces that have a chart's name and lie in its folder.
pub fn traces_beside(chart: &Path) -> Result<Vec<PathBuf>, Error> {
    Ok(files_beside(chart)?.into_iter().filter(|path| Format::of(path).is_some()).collect())
}

/// The host constants that a chart's traces assume: the `NAME=VALUE` lines of the `.hostconsts` file beside it.
pub fn defines_beside(chart: &Path) -> Result<Vec<(String, String)>, Error> {
    let has_defines = |path: &PathBuf| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("hostconsts"));
    let Some(path) = files_beside(chart)?.into_iter().find(has_defines) else { return Ok(Vec::new()) };
    let text = read_text(&path, File::open(&path).map_err(io_error(&path))?)?;
    let lines = (1..).zip(text.lines().map(str::trim));
    let define = |(number, line): (usize, &str)| match line.split_once('=').map(|(a, b)| (a.trim(), b.trim())) {
        Some((name, value)) if !name.is_empty() && !name.contains(char::is_whitespace) && !value.is_empty() => {
            Ok((name.to_owned(), value.to_owned()))
        }
        _ => {
            let cause = format!("expected NAME=VALUE, found `{}`", excerpt(line));
            Err(Position { line: number, column: 1 }.mistake(cause).in_file(&path))
        }
    };
    lines
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#') && !line.starts_with("//"))
        .map(define)
        .collect()
}
