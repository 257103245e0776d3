//! What the page can ask for.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value as Json};
use tickchart::StateId;
use tickchart::debugger::protocol::Choice;
use tickchart::program::FileId;
use tickchart_trace::Step;

use crate::run::Run;
use crate::session::Session;
use crate::{Error, Result, game};

const MOST_STEPS: u32 = 1000;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum Command {
    /// Moves on along the timeline, and ticks at its end. With `inputs` it ticks at once, in place of what followed.
    Step {
        count: u32,
        dt: f64,
        inputs: Inputs,
    },
    /// Shows a frame, or keeps to the latest.
    Seek {
        frame: Option<u64>,
    },
    Reset,
    /// Drops the frames after the one on show.
    Truncate,
    Replay,
    /// Sets a parameter for all new ticks and replays. Without a value, it is left to the run again.
    Tune {
        name: String,
        value: Option<Json>,
    },
    /// The `dt` that a page begins with.
    KeepTime {
        dt: f64,
    },
    Force {
        state: String,
    },
    Breakpoint {
        state: String,
        is_on: bool,
    },
    /// Sets or clears the breakpoints of what is written on a line.
    BreakOnLine {
        file: FileId,
        line: u32,
    },
    Fold {
        states: Vec<String>,
        is_collapsed: bool,
    },
    Choose {
        choice: Choice,
    },
}

/// As in a line of a trace.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Inputs {
    set: Map<String, Json>,
    send: Vec<Json>,
    returns: Map<String, Json>,
}

impl Inputs {
    fn is_empty(&self) -> bool {
        self.set.is_empty() && self.send.is_empty() && self.returns.is_empty()
    }

    fn into_tick(self, delta_time: f64) -> Result<Step> {
        let mut step = Step::tick(delta_time);
        self.set.iter().for_each(|(input, value)| step.set(input, value));
        self.send.iter().try_for_each(|entry| step.send(entry))?;
        self.returns.iter().for_each(|(function, answer)| step.answer(function, answer));
        Ok(step)
    }
}

impl Command {
    /// Tells whether a step met a breakpoint.
    pub fn apply(self, session: &mut Session) -> Result<bool> {
        let (shown, delta_time) = (session.shown(), session.delta_time);
        match self {
            Self::Step { count, dt, inputs } => return step(session, count.min(MOST_STEPS), dt, inputs),
            Self::Seek { frame } => session.cursor = frame,
            Self::Reset => {
                let run = Run::new(session.simulation()?.model(), delta_time)?;
                session.replace_run(run);
            }
            Self::Truncate => session.simulation()?.truncate(shown)?,
            Self::Replay => {
                let tuned = session.tuning.values(session.run()?.model(), None);
                let run = session.simulation()?.replay(&tuned)?;
                session.replace_run(run);
            }
            Self::Tune { name, value } => {
                let model = Arc::clone(session.simulation()?.model());
                session.tuning.set(&model, &name, value)?;
            }
            Self::KeepTime { dt } => session.step_time = dt.max(0.0),
            Self::Force { state } => {
                play(session, Step::force(state))?;
            }
            Self::Breakpoint { state, is_on } => {
                let identity = session.run()?.model().identities.states.of(find_state(session, &state)?.index());
                session.breakpoints.set(identity, is_on);
            }
            Self::BreakOnLine { file, line } => {
                let model = Arc::clone(session.run()?.model());
                session.breakpoints.toggle_line(&model, file, line)?;
            }
            Self::Fold { states, is_collapsed } => {
                states.iter().try_for_each(|state| find_state(session, state).map(drop))?;
                let collapsed = &mut session.picture.collapsed;
                if is_collapsed {
                    collapsed.extend(states);
                } else {
                    states.iter().for_each(|state| _ = collapsed.remove(state));
                }
                session.redraw();
            }
            Self::Choose { choice } => game::of(session)?.choose(choice),
        }
        if session.game.is_none() && session.run.as_ref().is_some_and(|run| session.shown() == run.history.last()) {
            session.cursor = None;
        }
        Ok(false)
    }
}

fn find_state(session: &Session, key: &str) -> Result<StateId> {
    let state = session.run()?.model().find_state(key);
    state.ok_or_else(|| Error::Refused(format!("the chart has no state `{key}`")))
}

/// The tuned parameters that the frame on show does not have.
fn untuned(session: &Session) -> Result<Map<String, Json>> {
    let run = session.run()?;
    Ok(session.tuning.values(run.model(), Some(run.history.get(session.shown()))))
}

/// Plays a step after the frame on show.
fn play(session: &mut Session, mut step: Step) -> Result<()> {
    let shown = session.shown();
    untuned(session)?.iter().for_each(|(parameter, value)| step.set(parameter, value));
    session.simulation()?.step(shown, step)?;
    (session.cursor, session.tuning.is_new) = (None, false);
    Ok(())
}

fn step(session: &mut Session, count: u32, dt: f64, mut inputs: Inputs) -> Result<bool> {
    for _ in 0..count {
        let (shown, last) = (session.shown(), session.run()?.history.last());
        let is_retuned = session.tuning.is_new && !untuned(session)?.is_empty();
        if shown < last && inputs.is_empty() && !is_retuned {
            session.cursor = (shown + 1 < last || session.game.is_some()).then_some(shown + 1);
        } else if session.game.is_some() && inputs.is_empty() {
            break;
        } else {
            play(session, std::mem::take(&mut inputs).into_tick(dt)?)?;
        }
        if session.breakpoint_at(session.shown()).is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}
