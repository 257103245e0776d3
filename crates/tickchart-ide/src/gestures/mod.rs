//! Edits of the picture, as functions from text to text. They are for `.sctx`.
//!
//! A gesture changes only the lines that it must. In a file that is [formatted](crate::format) the result is formatted
//! too; in any other, new lines are indented like their neighbours.
//!
//! ```
//! use tickchart_ide::gestures::{Gesture, Spot, SpotKind, perform};
//! use tickchart_ide::{MemoryFiles, Workspace, apply};
//!
//! let (mut workspace, text) = (Workspace::new(MemoryFiles::default()), "scchart Door {}\n");
//! workspace.set_text("door.sctx", text);
//! let parent = Spot { kind: SpotKind::State, path: "door.sctx".into(), line: 1, column: 9 };
//! let gesture = Gesture::AddState { parent, name: "Closed".into(), from: None };
//! let change = perform(&workspace, "door.sctx", &gesture).unwrap().change;
//! assert_eq!(apply(text, &change["door.sctx"]), "scchart Door {\n  initial state Closed\n}\n");
//! ```

mod bodies;
mod checks;
mod draft;
mod extraction;
mod hierarchy;
mod items;
mod paths;
mod spots;
mod states;
mod transitions;

use serde::{Deserialize, Serialize};

pub use items::{Item, Parts, parts};
pub use spots::{Spot, SpotKind};

use crate::{Change, Completions, TextSize, Workspace};
use draft::Draft;

/// Marks the caret in a gesture's text, for [`completions`].
pub const CURSOR: char = '‸';

/// One change of a chart. A `parent` is a chart, a state or a region; a state that refers to a chart stands for that chart.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[expect(missing_docs, reason = "the variants describe their fields")]
pub enum Gesture {
    /// The first state of a region is its initial one. With `from`, a transition leads to it from that state.
    AddState { parent: Spot, name: String, from: Option<Spot> },
    /// Of a chart, a state, a region, or a declaration of one name. It adds `@Was` where a save needs that.
    Rename { at: Spot, name: String },
    /// A state goes with the transitions into it. If it was initial, the next one is.
    Delete { at: Spot },
    /// Puts states of one region into a new one.
    Wrap { states: Vec<Spot>, name: String },
    /// Within its chart. Each transition keeps its ends.
    Move { state: Spot, into: Spot },
    /// Makes a state's inside a chart of its own, with the inputs and outputs that it uses.
    Extract { state: Spot, name: String },
    /// In place of the one that was.
    SetInitial { state: Spot },
    /// Adds or removes `final`.
    SetFinal { state: Spot, is_final: bool },
    /// What follows the state's name, such as `sequence timeout(3)` or `is Blow(2)`.
    SetClauses { state: Spot, text: String },
    /// With one state. States that stand in the parent itself first get a region of their own.
    AddRegion { parent: Spot, name: String },
    /// Behind the source's other transitions, but for one that is always taken. The texts have no `if` and `do`, and may be empty.
    AddTransition { source: Spot, target: Spot, guard: String, effects: String },
    /// Gives a transition another target.
    Retarget { transition: Spot, target: Spot },
    /// Moves a transition, or a branch of a behaviour tree, to a position among its like, from 0.
    Reorder { transition: Spot, position: usize },
    /// It also moves the transition as far as it must for the aborts to come first.
    SetKind { transition: Spot, kind: TransitionKind },
    /// Without `if`. An empty text removes the guard.
    SetGuard { transition: Spot, text: String },
    /// Without `do`. An empty text removes the effects.
    SetEffects { transition: Spot, text: String },
    /// A whole action or declaration.
    AddItem { parent: Spot, text: String },
    /// Replaces an action or a declaration.
    SetItem { item: Spot, text: String },
}

/// The word in front of a transition's `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs, reason = "each is the word that it is named after")]
pub enum TransitionKind {
    Go,
    Abort,
    Join,
    Fail,
}

/// What a gesture comes to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// Edits of whole lines.
    pub change: Change,
    /// What was made or changed, in the new text.
    pub subject: Option<Spot>,
    /// What the user should be told, a sentence each.
    pub notes: Vec<String>,
}

/// Why a gesture would leave a chart that does not run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Refusal {
    /// The first error.
    pub message: String,
    /// The titles of the quick fixes for that.
    pub fixes: Vec<String>,
}

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self { message, fixes: Vec::new() }
    }
}

/// Why a gesture cannot be made.
type Result<T = (), E = String> = std::result::Result<T, E>;

/// The new text parses, but may have mistakes of names or types. `main` is the path of the chart on show.
pub fn perform(workspace: &Workspace, main: &str, gesture: &Gesture) -> Result<Outcome> {
    let draft = drafted(workspace, main, gesture)?;
    checks::syntax(&draft)?;
    Ok(draft.finish())
}

/// The gesture and then the quick fixes with these titles, as one change. It is refused unless the chart then compiles.
pub fn perform_checked(
    workspace: &Workspace,
    main: &str,
    gesture: &Gesture,
    fixes: &[String],
) -> Result<Outcome, Refusal> {
    if workspace.compilation(main).is_none_or(|compilation| compilation.program.is_none()) {
        return Err("the text has errors; mend those first".to_owned().into());
    }
    let mut draft = drafted(workspace, main, gesture)?;
    let is_typed = {
        use Gesture::{AddItem, AddTransition, SetClauses, SetEffects, SetGuard, SetItem};
        matches!(
            gesture,
            AddItem { .. }
                | AddTransition { .. }
                | SetClauses { .. }
                | SetEffects { .. }
                | SetGuard { .. }
                | SetItem { .. }
        )
    };
    checks::compiles(&mut draft, main, fixes, is_typed)?;
    checks::importers(&draft, main)?;
    checks::properties(&draft, main)?;
    let mut notes = checks::new_warnings(&draft, main);
    if matches!(gesture, Gesture::Wrap { .. } | Gesture::Move { .. } | Gesture::Delete { .. }) {
        notes.extend(checks::stale_traces(&draft, main));
    }
    draft.notes.extend(notes);
    Ok(draft.finish())
}

/// What can be typed at the [`CURSOR`] in one of a gesture's texts. Only the length of the range means anything.
pub fn completions(workspace: &Workspace, main: &str, gesture: &Gesture) -> Completions {
    let Ok(draft) = drafted(workspace, main, gesture) else { return Completions::default() };
    let typed = draft.caret().map(|(path, at): (&str, TextSize)| crate::completions(&draft.workspace, path, at));
    typed.unwrap_or_default()
}

fn drafted<'a>(workspace: &'a Workspace, main: &str, gesture: &Gesture) -> Result<Draft<'a>> {
    if crate::Language::of(main) != Some(crate::Language::Sctx) {
        return Err("only `.sctx` charts can be edited in the picture".to_owned());
    }
    let mut draft = Draft::new(workspace);
    let d = &mut draft;
    match gesture {
        Gesture::AddState { parent, name, from } => states::add(d, parent, name, from.as_ref()),
        Gesture::Rename { at, name } => items::rename(d, at, name),
        Gesture::Delete { at } if matches!(at.kind, SpotKind::State | SpotKind::Region) => states::delete(d, at),
        Gesture::Delete { at } => items::delete(d, at),
        Gesture::Wrap { states, name } => hierarchy::wrap(d, states, name),
        Gesture::Move { state, into } => hierarchy::move_state(d, state, into),
        Gesture::Extract { state, name } => extraction::extract(d, state, name),
        Gesture::SetInitial { state } => states::set_initial(d, state),
        Gesture::SetFinal { state, is_final } => states::set_final(d, state, *is_final),
        Gesture::SetClauses { state, text } => items::set_clauses(d, state, text),
        Gesture::AddRegion { parent, name } => hierarchy::add_region(d, parent, name),
        Gesture::AddTransition { source, target, guard, effects } => {
            let [source, target] = [d.find(source)?, d.find(target)?];
            transitions::add(d, [source, target], guard, effects)
        }
        Gesture::Retarget { transition, target } => transitions::retarget(d, transition, target),
        Gesture::Reorder { transition, position } => {
            let transition = d.find(transition)?;
            transitions::reorder(d, transition, *position)
        }
        Gesture::SetKind { transition, kind } => transitions::set_kind(d, transition, *kind),
        Gesture::SetGuard { transition, text } => transitions::set_guard(d, transition, text),
        Gesture::SetEffects { transition, text } => transitions::set_effects(d, transition, text),
        Gesture::AddItem { parent, text } => items::add(d, parent, text),
        Gesture::SetItem { item, text } => items::set(d, item, text),
    }?;
    Ok(draft)
}
