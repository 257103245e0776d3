//! What the comments of a counterexample say. They are comments so that every reader of traces takes the file.

/// What the comment lines before a tick tell about the run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    /// The title of the property that the run breaks.
    pub property: Option<String>,
    /// Whether the ticks from this one to the last repeat for ever.
    pub starts_loop: bool,
}

impl Notes {
    /// How the comment that names the [property](Self::property) begins.
    pub const PROPERTY: &str = "This does not hold: ";
    /// The comment before the tick that [starts the loop](Self::starts_loop).
    pub const LOOP: &str = "The ticks from here on repeat for ever.";

    /// Takes in a line that has no tick.
    pub(super) fn read(&mut self, line: &str) {
        let comment = line.trim().strip_prefix("//").unwrap_or_default().trim_start();
        if let Some(title) = comment.strip_prefix(Self::PROPERTY) {
            self.property = Some(title.to_owned());
        }
        self.starts_loop |= comment == Self::LOOP;
    }
}
