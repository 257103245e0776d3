//! Writes what gestures change, and takes it back, but never over a change made elsewhere.

use std::collections::VecDeque;
use std::io;
use std::path::Path;

use super::watcher::read;
use crate::replacement::Replacement;

/// The oldest steps are forgotten when all together hold more than this.
const HISTORY_BYTES: usize = 64 << 20;

/// A file's bytes before and after a step.
pub struct Rewrite {
    pub path: String,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

/// Each step is kept as the rewrites that would reverse it.
#[derive(Default)]
pub struct History {
    undoing: VecDeque<Vec<Rewrite>>,
    redoing: VecDeque<Vec<Rewrite>>,
}

impl History {
    pub fn perform(&mut self, step: Vec<Rewrite>) -> Result<(), String> {
        write(&step)?;
        self.redoing.clear();
        self.undoing.push_back(reversed(step));
        let size = |rewrite: &Rewrite| rewrite.old.len() + rewrite.new.len();
        while self.undoing.len() > 1 && self.undoing.iter().flatten().map(size).sum::<usize>() > HISTORY_BYTES {
            self.undoing.pop_front();
        }
        Ok(())
    }

    pub fn undo(&mut self) -> Result<(), String> {
        take_step(&mut self.undoing, &mut self.redoing, "undo")
    }

    pub fn redo(&mut self) -> Result<(), String> {
        take_step(&mut self.redoing, &mut self.undoing, "redo")
    }
}

/// A step that is refused stays, since the other change may yet be taken back.
fn take_step(from: &mut VecDeque<Vec<Rewrite>>, to: &mut VecDeque<Vec<Rewrite>>, verb: &str) -> Result<(), String> {
    write(from.back().ok_or_else(|| format!("there is nothing to {verb}"))?)?;
    to.extend(from.pop_back().map(reversed));
    Ok(())
}

fn reversed(step: Vec<Rewrite>) -> Vec<Rewrite> {
    step.into_iter().map(|Rewrite { path, old, new }| Rewrite { path, old: new, new: old }).collect()
}

/// All that is slow or likely to fail comes first, so that only renames follow the comparison.
fn write(step: &[Rewrite]) -> Result<(), String> {
    let cannot = |rewrite: &Rewrite, error: io::Error| format!("cannot write `{}`: {error}", rewrite.path);
    let prepare = |it: &Rewrite| Replacement::prepare(Path::new(&it.path), &it.new).map_err(|error| cannot(it, error));
    let replacements = step.iter().map(prepare).collect::<Result<Vec<_>, _>>()?;
    if let Some(Rewrite { path, .. }) = step.iter().find(|it| !holds(&it.path, &it.old)) {
        return Err(format!("`{path}` was changed elsewhere, so it is left as it is"));
    }
    for (at, replacement) in replacements.into_iter().enumerate() {
        if let Err(error) = replacement.finish() {
            let stuck = step[..at].iter().filter(|written| restore(written).is_err());
            let stuck: String = stuck.map(|written| format!("; `{}` has the change", written.path)).collect();
            return Err(cannot(&step[at], error) + &stuck);
        }
    }
    Ok(())
}

fn holds(path: &str, bytes: &[u8]) -> bool {
    read(Path::new(path)).is_ok_and(|present| present == bytes)
}

fn restore(Rewrite { path, old, new }: &Rewrite) -> io::Result<()> {
    let replacement = Replacement::prepare(Path::new(path), old)?;
    if holds(path, new) { replacement.finish() } else { Ok(()) }
}
