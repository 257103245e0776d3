//! Native kernels.

use tickchart_runtime::native::{KernelPlan, Reporting};

use super::Chart;
use crate::{NativeKernel, Result};

impl Chart {
    /// Has `kernel` tick the crowd in place of the interpreter, with the same results. One that was generated from
    /// another chart, for other load options or by another version of Tickchart is refused.
    ///
    /// It serves every subscription. After a reload that changes the chart's code, the interpreter runs until a
    /// kernel of the new version is attached.
    pub fn attach_native_kernel(&mut self, kernel: NativeKernel) -> Result<()> {
        Ok(self.pool.set_native_kernel(Some(kernel))??)
    }

    /// Goes back to the interpreter. The kernel's code may then be unloaded.
    pub fn detach_native_kernel(&mut self) -> Result<()> {
        Ok(self.pool.set_native_kernel(None)??)
    }

    /// The kernel that is attached, if it fits the chart as it now is.
    pub fn native_kernel(&self) -> Option<NativeKernel> {
        self.pool.native_kernel()
    }

    /// For the generator of kernels only.
    #[doc(hidden)]
    pub fn native_plan(&self, reporting: Reporting) -> Result<KernelPlan> {
        Ok(self.pool.native_plan(reporting)?)
    }
}
