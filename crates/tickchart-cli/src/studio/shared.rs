//! The studio as the threads of the page, the file watcher and the game's connection share it.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use serde_json::Value as Json;
use tickchart_studio::{Request, Studio};

use super::game::{self, Receiver, Sender};

/// After this long a page gets the unchanged view and asks again. That frees the thread of a page that was closed.
pub const LONGEST_WAIT: Duration = Duration::from_secs(15);

pub struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    studio: Studio,
    game: Option<Sender>,
    /// Counts the connections to games, so that the thread of an earlier one can tell that it has been replaced.
    connection: u64,
}

impl Shared {
    pub fn new(studio: Studio) -> Arc<Self> {
        Arc::new(Self { state: Mutex::new(State { studio, game: None, connection: 0 }), changed: Condvar::new() })
    }

    pub fn update<T>(&self, work: impl FnOnce(&mut Studio) -> T) -> T {
        self.update_state(|state| work(&mut state.studio))
    }

    /// Afterwards it tells the game what the studio now follows, and wakes the pages that wait for a change.
    fn update_state<T>(&self, work: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let outcome = work(&mut state);
        if let Some(choice) = state.studio.take_choice()
            && let Some(Err(error)) = state.game.as_mut().map(|game| game.send(&choice))
        {
            state.disconnect(&error);
        }
        self.changed.notify_all();
        // A busy game would otherwise take the lock again before the page gets its turn.
        MutexGuard::unlock_fair(state);
        outcome
    }

    pub fn answer(&self, request: Request<'_>) -> tickchart_studio::Result<Json> {
        if let Some(known) = request.known_revision() {
            self.changed.wait_while_for(&mut self.state.lock(), |state| state.studio.revision() == known, LONGEST_WAIT);
        }
        self.update(|studio| studio.answer(request))
    }

    /// Connects to the game that printed `address`, in place of any earlier one, and reads from it on a new thread.
    pub fn attach(self: &Arc<Self>, address: &str) -> Result<(), String> {
        if !self.state.lock().studio.is_debugger() {
            return Err("this studio was not started with --attach".to_owned());
        }
        let (sender, receiver) = game::connect(address)?;
        let connection = self.update_state(|state| {
            state.studio.game_connected();
            state.game = Some(sender);
            state.connection += 1;
            state.connection
        });
        let shared = Arc::clone(self);
        let thread = thread::Builder::new().spawn(move || shared.read_from_game(receiver, connection));
        thread.map(drop).map_err(|error| format!("cannot start a thread: {error}"))
    }

    fn read_from_game(&self, mut receiver: Receiver, connection: u64) {
        let mut is_open = true;
        while is_open {
            let received = receiver.receive();
            is_open = self.update_state(|state| {
                if state.connection != connection {
                    return false;
                }
                match received {
                    Ok(messages) => messages.into_iter().for_each(|message| state.studio.game_message(message)),
                    Err(error) => state.disconnect(&error),
                }
                state.game.is_some()
            });
        }
    }
}

impl State {
    fn disconnect(&mut self, cause: &std::io::Error) {
        self.game = None;
        self.studio.game_disconnected(cause);
    }
}
