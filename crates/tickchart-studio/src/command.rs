//! What the page can ask for.

use serde::Deserialize;
use serde_json::{Map, Value as Json};
use tickchart::debugger::protocol::Choice;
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
    Replay {
        set: Map<String, Json>,
    },
    Force {
        state: String,
    },
    Breakpoint {
        state: String,
        is_on: bool,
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
            Self::Replay { set } => {
                let run = session.simulation()?.replay(&set)?;
                session.replace_run(run);
            }
            Self::Force { state } => {
                session.simulation()?.step(shown, Step::force(state))?;
                session.cursor = None;
            }
            Self::Breakpoint { state, is_on: false } => _ = session.breakpoints.remove(&state),
            Self::Breakpoint { state, is_on: true } => {
                check_state(session, &state)?;
                session.breakpoints.insert(state);
            }
            Self::Fold { states, is_collapsed } => {
                states.iter().try_for_each(|state| check_state(session, state))?;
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

fn check_state(session: &Session, key: &str) -> Result<()> {
    let state = session.run()?.model().find_state(key);
    state.map(drop).ok_or_else(|| Error::Refused(format!("the chart has no state `{key}`")))
}

fn step(session: &mut Session, count: u32, dt: f64, mut inputs: Inputs) -> Result<bool> {
    for _ in 0..count {
        let (shown, last) = (session.shown(), session.run()?.history.last());
        if shown < last && inputs.is_empty() {
            session.cursor = (shown + 1 < last || session.game.is_some()).then_some(shown + 1);
        } else if session.game.is_some() && inputs.is_empty() {
            break;
        } else {
            session.simulation()?.step(shown, std::mem::take(&mut inputs).into_tick(dt)?)?;
            session.cursor = None;
        }
        if session.breakpoint_at(session.shown()).is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}
