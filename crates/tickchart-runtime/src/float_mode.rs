//! Shields results from the host's floating-point mode. Engines often turn on flush-to-zero.

/// Keeps the thread in the standard IEEE mode for as long as it lives.
#[derive(Debug)]
#[must_use]
pub struct FloatMode {
    /// The host's mode, if it is not the standard one.
    host: Option<control::Word>,
}

impl FloatMode {
    /// Switches to the standard mode.
    #[inline]
    pub fn standard() -> Self {
        let current = control::read();
        let standard = control::standard(current);
        if current == standard {
            return Self { host: None };
        }
        control::write(standard);
        Self { host: Some(current) }
    }

    /// Runs the host's code in the host's mode.
    pub(crate) fn as_host(&self, code: impl FnOnce()) {
        if let Some(host) = self.host {
            control::write(host);
        }
        code();
        let current = control::read();
        if current != control::standard(current) {
            control::write(control::standard(current));
        }
    }
}

impl Drop for FloatMode {
    #[inline]
    fn drop(&mut self) {
        if let Some(host) = self.host {
            control::write(host);
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code, reason = "only assembly reaches the control register")]
mod control {
    use std::arch::asm;

    pub type Word = u32;

    const STATUS_FLAGS: Word = 0x3f;
    const ALL_EXCEPTIONS_MASKED: Word = 0x1f80;

    pub fn standard(current: Word) -> Word {
        current & STATUS_FLAGS | ALL_EXCEPTIONS_MASKED
    }

    #[inline]
    pub fn read() -> Word {
        let mut word = 0;
        // SAFETY: it stores four bytes in `word`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut word, options(nostack, preserves_flags)) };
        word
    }

    #[inline]
    pub fn write(word: Word) {
        // SAFETY: `word` is the mode that Rust assumes, or the one that the host called in and gets back.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const word, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
#[expect(unsafe_code, reason = "only assembly reaches the control register")]
mod control {
    use std::arch::asm;

    pub type Word = u64;

    pub fn standard(_current: Word) -> Word {
        0
    }

    #[inline]
    pub fn read() -> Word {
        let word;
        // SAFETY: reading this register has no effect.
        unsafe { asm!("mrs {}, fpcr", out(reg) word, options(nostack, preserves_flags)) };
        word
    }

    #[inline]
    pub fn write(word: Word) {
        // SAFETY: `word` is the mode that Rust assumes, or the one that the host called in and gets back.
        unsafe { asm!("msr fpcr, {}", in(reg) word, options(nostack, preserves_flags)) };
    }
}

/// WebAssembly has one mode only, and other processors are taken to be in the standard one.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod control {
    pub type Word = u32;

    pub fn standard(current: Word) -> Word {
        current
    }

    pub fn read() -> Word {
        0
    }

    pub fn write(_word: Word) {}
}
