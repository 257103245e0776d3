//! Where a chart's bytes come from: a file, memory, or the host's callbacks.

use std::ffi::{c_char, c_void};
use std::{io, ptr};

use tickchart::program::limits::COMPILED_BYTES;
use tickchart::{Chart, Error, LoadOptions, Unmapped};

use crate::diagnostics;
use crate::pointers::{array, text};
use crate::status::{Outcome, TICKCHART_OK, TICKCHART_UNKNOWN_NAME, tickchart_status};
use crate::strings::refill;

/// Supplies the content of `path`, which has `/` between its parts. It stores where the bytes lie and returns
/// `TICKCHART_OK`; they must stay there until the next such call, or until the load returns. It returns
/// `TICKCHART_UNKNOWN_NAME` if there is no such file, and any other status if it cannot be read. It is only called
/// during the load that it was given to, on that thread.
pub type tickchart_read_fn = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        path: *const c_char,
        data: *mut *const c_void,
        size: *mut usize,
    ) -> tickchart_status,
>;

/// The host's callbacks, which replace the file system.
#[derive(Clone, Copy)]
pub(crate) struct Files<'a> {
    pub read: tickchart_read_fn,
    #[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "only source text has imports"))]
    pub list: tickchart_read_fn,
    pub context: *mut c_void,
    #[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "only source text has imports"))]
    pub disk_folder: Option<&'a str>,
}

impl Files<'_> {
    /// Copies at most one byte more than any chart may have, which is enough for the reader to refuse it.
    fn fetch(self, callback: tickchart_read_fn, path: &str) -> Result<Option<Vec<u8>>, String> {
        let callback = callback.ok_or("the load options have no `list_folder`")?;
        let (mut storage, mut data, mut size) = (Vec::new(), ptr::null(), 0);
        // SAFETY: the host gave this callback with this context, and the pointers are valid during the call.
        match unsafe { callback(self.context, refill(&mut storage, path), &raw mut data, &raw mut size) } {
            TICKCHART_OK => {}
            TICKCHART_UNKNOWN_NAME => return Ok(None),
            status => return Err(format!("the host's callback returned the status {status}")),
        }
        // SAFETY: the callback vouches for `size` bytes.
        let bytes = unsafe { array("data", data.cast::<u8>(), size.min(COMPILED_BYTES + 1)) };
        bytes.map(|bytes| Some(bytes.to_vec())).map_err(|_| "the host's callback gave a size but no data".to_owned())
    }

    fn chart(self, path: &str) -> tickchart::Result<Vec<u8>> {
        let source = match self.fetch(self.read, path) {
            Ok(Some(bytes)) => return Ok(bytes),
            Ok(None) => io::Error::new(io::ErrorKind::NotFound, "`read_file` has no such file"),
            Err(cause) => io::Error::other(cause),
        };
        Err(Error::Io { path: path.into(), source })
    }
}

/// The host's files, as the chart with this name imports them.
#[cfg(feature = "compiler")]
struct Imports<'a> {
    files: Files<'a>,
    main: &'a str,
}

#[cfg(feature = "compiler")]
impl Imports<'_> {
    /// The way from the main file's folder to `path`, followed from `disk_folder`.
    fn on_disk(&self, disk_folder: &str, path: &str) -> String {
        let own = tickchart::folder_of(self.main);
        let [own, path] = [&*own, path].map(|it| it.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>());
        let shared = own.iter().zip(&path).take_while(|(a, b)| a == b).count();
        let start = if disk_folder.is_empty() { "." } else { disk_folder };
        [&[start], &vec![".."; own.len() - shared][..], &path[shared..]].concat().join("/")
    }
}

#[cfg(feature = "compiler")]
impl tickchart::Resolver for Imports<'_> {
    fn is_inside(&mut self, path: &str, folder: &str) -> bool {
        let stays_inside = |disk_folder| {
            tickchart::FileResolver.is_inside(&self.on_disk(disk_folder, path), &self.on_disk(disk_folder, folder))
        };
        tickchart::is_spelt_inside(path, folder) && self.files.disk_folder.is_none_or(stays_inside)
    }

    fn read(&mut self, path: &str) -> Result<Option<Vec<u8>>, String> {
        self.files.fetch(self.files.read, path)
    }

    fn list(&mut self, folder: &str) -> Result<Vec<String>, String> {
        let names = self.files.fetch(self.files.list, folder)?;
        let names = String::from_utf8(names.ok_or("there is no such folder")?);
        let names = names.map_err(|_| "the names from `list_folder` are not UTF-8")?;
        let mut names: Vec<String> = names.lines().filter(|name| !name.is_empty()).map(str::to_owned).collect();
        names.sort_unstable();
        Ok(names)
    }
}

/// A chart's name, and its content unless that is in the file of this name.
pub(crate) struct Source<'a>(&'a str, Option<&'a [u8]>);

impl<'a> Source<'a> {
    /// # Safety
    /// As for [`text`].
    pub unsafe fn file(path: *const c_char) -> Outcome<Self> {
        // SAFETY: the caller vouches for it.
        Ok(Self(unsafe { text("path", path) }?, None))
    }

    /// # Safety
    /// As for [`text`] and [`array`].
    pub unsafe fn memory(name: *const c_char, data: *const c_void, size: usize) -> Outcome<Self> {
        // SAFETY: the caller vouches for both.
        unsafe { Ok(Self(text("name", name)?, Some(array("data", data.cast(), size)?))) }
    }

    pub fn load(self, files: Option<Files<'_>>, options: &LoadOptions) -> Outcome<Chart> {
        let chart = match (self, files) {
            (Self(path, None), None) => Chart::load_file(path, options),
            (Self(path, None), Some(host)) => return Source(path, Some(&host.chart(path)?)).load(files, options),
            #[cfg(feature = "compiler")]
            (Self(main, Some(bytes)), Some(files)) => {
                Chart::load_with(main, bytes, options, &mut Imports { files, main })
            }
            (Self(name, Some(bytes)), _) => Chart::load_memory(name, bytes, options),
        };
        diagnostics::keep(chart.as_ref());
        Ok(chart?)
    }

    pub fn reload(self, files: Option<Files<'_>>, chart: &mut Chart) -> Outcome<Vec<Unmapped>> {
        let unmapped = match (self, files) {
            (Self(path, None), None) => chart.reload_file(path),
            (Self(path, None), Some(host)) => return Source(path, Some(&host.chart(path)?)).reload(files, chart),
            #[cfg(feature = "compiler")]
            (Self(main, Some(bytes)), Some(files)) => chart.reload_with(main, bytes, &mut Imports { files, main }),
            (Self(name, Some(bytes)), _) => chart.reload_memory(name, bytes),
        };
        diagnostics::keep(unmapped.as_ref().map(|_| &*chart));
        Ok(unmapped?)
    }
}
