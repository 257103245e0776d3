//! Keeps the passes that expand a chart within the limits on work and on nesting.

use crate::report::Report;
use crate::{Diagnostic, Span, limits};

#[derive(Debug, Default)]
pub struct Depth {
    levels: usize,
    operators: usize,
    /// A limit has been passed.
    pub is_halted: bool,
}

/// A pass whose steps return `None` once it has passed a limit.
pub trait Bounded: Sized {
    fn depth(&mut self) -> &mut Depth;
    fn report(&mut self) -> &mut Report;
    /// Counts one unit of work. It returns the error if the chart has grown too large by `span`.
    fn count_step(&mut self, span: Span) -> Option<Diagnostic>;

    fn halt<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        if !std::mem::replace(&mut self.depth().is_halted, true) {
            self.report().push(diagnostic);
        }
        None
    }

    /// Checks the limits before more is made.
    fn proceed(&mut self, span: Span) -> Option<()> {
        if self.depth().is_halted {
            return None;
        } else if self.report().cancellation.is_set() {
            return self.halt(Diagnostic::error("cancelled", "the compilation was cancelled", span));
        }
        self.count_step(span).map_or(Some(()), |diagnostic| self.halt(diagnostic))
    }

    /// Runs a step into a state, a record or a method.
    fn nested<T>(&mut self, span: Span, step: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.proceed(span)?;
        if self.depth().levels == limits::NESTING {
            let message = format!("this is nested more than {} levels deep", limits::NESTING);
            return self.halt(Diagnostic::error("limit", message, span).help("each state, record and call is a level"));
        }
        self.depth().levels += 1;
        let result = step(self);
        self.depth().levels -= 1;
        result
    }

    /// Runs a step into an expression or a statement. Calls add their bodies' depth to that of the call.
    fn deeper<T>(&mut self, span: Span, step: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.proceed(span)?;
        if self.depth().operators == limits::EXPRESSION_DEPTH {
            let message = format!("this is nested more than {} operators deep", limits::EXPRESSION_DEPTH);
            return self.halt(Diagnostic::error("limit", message, span).help("split it up"));
        }
        self.depth().operators += 1;
        let result = step(self);
        self.depth().operators -= 1;
        result
    }
}
