//! The diagram, with the states that the user has collapsed.

use std::collections::BTreeSet;

use tickchart::{Program, StateId};
use tickchart_diagram::{Diagram, DrawError, DrawOptions, Theme, redraw};

#[derive(Default)]
pub struct Picture {
    /// By key, so that they outlast edits.
    pub collapsed: BTreeSet<String>,
    pub svg: String,
    /// Why there is no picture, or not a whole one.
    pub failure: Option<String>,
    /// The last one that could be drawn, which the next stays close to.
    diagram: Diagram,
}

impl Picture {
    pub fn draw(&mut self, program: &Program) {
        let states = || (0..).map(StateId).zip(&program.outline.states).skip(1);
        let collapsed = states().filter(|(_, state)| self.collapsed.contains(&state.key)).map(|(id, _)| id);
        // The panel beside it lists the variables.
        let mut options = DrawOptions {
            collapsed: collapsed.collect(),
            hide_declarations: true,
            // The playground follows the browser. The served page is dark.
            theme: if cfg!(target_family = "wasm") { Theme::Auto } else { Theme::Dark },
            ..Default::default()
        };
        let mut outcome = redraw(program, &options, &self.diagram);
        self.failure = outcome.as_ref().err().map(|error| format!("The chart cannot be drawn whole: {error}."));
        if let Err(DrawError::TooLarge(_)) = outcome {
            options.collapsed = states().map(|(id, _)| id).collect();
            self.collapsed.extend(states().map(|(_, state)| state.key.clone()));
            outcome = redraw(program, &options, &self.diagram);
        }
        self.svg = outcome.as_ref().map(Diagram::svg).unwrap_or_default();
        if let Ok(diagram) = outcome {
            self.diagram = diagram;
        }
    }
}
