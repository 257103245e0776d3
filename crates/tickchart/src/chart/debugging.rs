//! Where a chart meets the debugger.

use super::Chart;
use crate::{Instance, Result};

#[cfg(feature = "debug")]
impl Chart {
    /// Names an instance for the studio's list, which shows the first 256 bytes. The [debugger](crate::debugger) need
    /// not be on yet.
    pub fn set_name(&mut self, instance: Instance, name: &str) -> Result<()> {
        self.slot_of(instance)?;
        self.debugging.set_name(instance, name);
        Ok(())
    }

    #[inline]
    pub(super) fn answer_debugger(&mut self) {
        if self.debugging.owes_report() {
            #[cfg(feature = "compiler")]
            let sources = || {
                let sources = &self.warnings.sources;
                let text = |index| sources.text(tickchart_program::FileId::new(index)).to_owned();
                (0..sources.paths().len()).map(text).collect()
            };
            #[cfg(not(feature = "compiler"))]
            let sources = Vec::new;
            self.debugging.report(&mut self.pool, &self.options, sources);
        }
    }

    pub(super) fn leave_debugger(&mut self) {
        self.debugging.detach(&mut self.pool);
    }
}

#[cfg(not(feature = "debug"))]
impl Chart {
    /// Gives [`Unsupported`](crate::Error::Unsupported), as the feature `debug` is off.
    pub fn set_name(&mut self, instance: Instance, _name: &str) -> Result<()> {
        self.slot_of(instance)?;
        Err(crate::Error::Unsupported("this build has no debugger".to_owned()))
    }

    #[inline]
    pub(super) fn answer_debugger(&mut self) {}

    pub(super) fn leave_debugger(&mut self) {}
}
