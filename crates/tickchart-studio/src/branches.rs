//! Why a branch of a tree, or another state with clauses, is not entered or has not ended.

use std::cell::OnceCell;

use serde::Serialize;
use tickchart::program::{Outline, Region, Transition, TransitionKind};
use tickchart::{Phase, StateId, TransitionId};

use crate::frame::{Cause, Frame};
use crate::tasks;
use crate::why::{self, Explanation, Story, Verdict};

/// The clauses that can keep a branch from being entered.
const CONDITIONS: [&str; 3] = ["when(", "while(", "cooldown("];

#[derive(Serialize)]
pub struct Standing {
    pub state: StateId,
    /// With the author's words between backticks.
    pub sentence: String,
}

/// What an implied transition does, since its ends are often states that nobody wrote. Otherwise, its ends.
pub fn title(outline: &Outline, transition: &Transition) -> String {
    let [source, target] = [transition.source, transition.target].map(|state| outline.shown_name(state));
    let clauses = &outline.states[outline.written_state(transition.source).index()].clauses;
    let is_timeout = transition.trigger.starts_with("timeout") && clauses.contains(&transition.trigger);
    match transition.kind {
        _ if transition.is_targetless => format!("In {source}"),
        _ if !transition.is_implied => format!("{source} → {target}"),
        _ if is_interruption(outline, transition) => format!("{target} interrupts {source}"),
        TransitionKind::Abort if transition.source == transition.target => format!("{source} chooses again"),
        TransitionKind::Abort => format!("{source} gives up"),
        TransitionKind::Fail => format!("{source} fails"),
        TransitionKind::Go if is_timeout => format!("{source} times out"),
        TransitionKind::Go | TransitionKind::Join => format!("{source} succeeds"),
    }
}

/// Whether it leads back to an earlier branch of a reactive fallback.
pub fn is_interruption(outline: &Outline, transition: &Transition) -> bool {
    let [source, target] = [transition.source, transition.target].map(|state| &outline.states[state.index()]);
    transition.is_implied && target.number < source.number
}

/// One for each branch, and each other state with clauses.
pub fn standings(frame: &Frame, explanations: &[Explanation]) -> Vec<Standing> {
    let (outline, reader) = (frame.model.outline(), Reader { frame, explanations, story: OnceCell::new() });
    let ids = (1..outline.states.len()).map(StateId::new).filter(|id| !frame.model.state(*id).is_hidden);
    let ids = ids.filter(|id| reader.tree_of(*id).is_some() || !frame.model.state(*id).clauses.is_empty());
    ids.map(|state| Standing { state, sentence: reader.sentence(state) }).collect()
}

struct Reader<'a> {
    frame: &'a Frame,
    explanations: &'a [Explanation],
    story: OnceCell<Story<'a>>,
}

impl<'a> Reader<'a> {
    fn outline(&self) -> &'a Outline {
        self.frame.model.outline()
    }

    fn tree_of(&self, state: StateId) -> Option<&'a Region> {
        Some(&self.outline().regions[self.frame.model.state(state).parent?.index()]).filter(|region| region.is_tree)
    }

    fn around(&self, state: StateId) -> Option<StateId> {
        self.outline().parent(state).map(|parent| self.outline().written_state(parent))
    }

    fn is_active(&self, state: StateId) -> bool {
        self.frame.active.contains(&state) || state == StateId::ROOT && self.frame.cause != Cause::Start
    }

    fn sentence(&self, state: StateId) -> String {
        if self.is_active(state) {
            return self.while_active(state);
        }
        if self.frame.exited.contains(&state) {
            let leaves = |id: &&TransitionId| self.frame.model.transition(**id).source == state;
            return match self.frame.taken.iter().rfind(leaves).map(|id| self.frame.model.transition(*id)) {
                Some(transition) => format!("It was left in this tick: {}.", title(self.outline(), transition)),
                None => "It was left in this tick, together with a state around it.".to_owned(),
            };
        }
        if let Some(cause) = why::refusal(self.story.get_or_init(|| Story::of(self.frame)), state) {
            return format!("Its turn came in this tick, but {cause}.");
        }
        match (self.around(state), self.tree_of(state)) {
            (Some(around), _) if !self.is_active(around) => {
                format!("It is not entered, since `{}` is not active.", self.outline().shown_name(around))
            }
            (Some(around), Some(tree)) => self.in_tree(state, tree, self.outline().shown_name(around)),
            _ => "It is not active.".to_owned(),
        }
    }

    fn while_active(&self, state: StateId) -> String {
        let (model, outline) = (&self.frame.model, self.outline());
        let inside = self.frame.active.iter().filter(|inner| self.around(**inner) == Some(state));
        let inside: Vec<&str> = inside.map(|inner| outline.shown_name(*inner)).collect();
        let is_limit = |clause: &&String| ["waits(", "until(", "timeout("].iter().any(|it| clause.starts_with(it));
        let task = tasks::running(self.frame).find(|task| task.state == state);
        let awaited: Vec<String> = (task.map(|task| format!("the task `{}`", tasks::name(model, task))).into_iter())
            .chain((!inside.is_empty()).then(|| format!("`{}`", inside.join("` and `"))))
            .chain(model.state(state).clauses.iter().filter(is_limit).map(|clause| format!("`{clause}`")))
            .collect();
        if self.frame.phase != Phase::Running {
            "The chart has ended.".to_owned()
        } else if inside.is_empty() && task.is_none() && self.has_work(state) {
            "It has succeeded or failed, and stays until a transition, `repeat` or `retry` follows that.".to_owned()
        } else if awaited.is_empty() {
            "It is active, and has no task, branch or time to wait for.".to_owned()
        } else {
            format!("It is active, and waits for {}.", awaited.join(", or "))
        }
    }

    /// Whether it runs a task or is a tree.
    fn has_work(&self, state: StateId) -> bool {
        let outline = self.outline();
        outline.tasks.iter().any(|task| task.state == state)
            || outline.regions.iter().any(|region| region.is_tree && outline.written_state(region.parent) == state)
    }

    /// For a branch that is not active, though its tree is.
    fn in_tree(&self, state: StateId, tree: &Region, name: &str) -> String {
        let model = &self.frame.model;
        let is_condition = |clause: &&String| CONDITIONS.iter().any(|word| clause.starts_with(word));
        let conditions = model.state(state).clauses.iter().filter(is_condition).map(|clause| format!("`{clause}`"));
        let conditions = conditions.collect::<Vec<_>>().join(" or ");
        let ended = match &*conditions {
            "" => "It has ended.".to_owned(),
            _ => format!("It has ended, or {conditions} kept it out."),
        };
        let Some(present) = tree.states.iter().find(|other| self.is_active(**other)) else {
            return format!("`{name}` is past it. {ended}");
        };
        let (present, start) = (model.state(*present), model.state(tree.initial));
        // A tree that goes in turn starts at its first branch, or at a connector that goes by that one's name.
        if start.is_connector && start.label.is_none() {
            return format!("`{name}` chose `{}`.", present.name);
        }
        if present.number < model.state(state).number {
            return format!("`{name}` has not come to it, and is at `{}`.", present.name);
        }
        let is_refusal = |explanation: &&Explanation| {
            let transition = model.transition(explanation.transition);
            let is_tested = matches!(explanation.verdict, Verdict::Guard | Verdict::Absent);
            is_tested && transition.target == state && is_interruption(self.outline(), transition)
        };
        match self.explanations.iter().find(is_refusal) {
            Some(refusal) => format!("It does not interrupt `{}`. {}", present.name, refusal.sentence),
            None => format!("`{name}` is past it, at `{}`. {ended}", present.name),
        }
    }
}
