//! How the compiler reaches other files.

/// Supplies the files that a chart imports or includes.
///
/// Paths are the importer's folder joined with what the chart wrote, with `/` between the parts and with `.` and
/// `..` worked out. Calls come on the thread that called [`compile`](crate::compile). Nothing is read or listed unless
/// it [is inside](Self::is_inside) the main file's folder or the [root](crate::Options::root).
pub trait Resolver {
    /// A file's content, `Ok(None)` if there is no such file, or why it cannot be read.
    fn read(&mut self, path: &str) -> Result<Option<Vec<u8>>, String>;

    /// The names of the files in a folder, for `import "folder/*"`. The empty path is the current folder.
    fn list(&mut self, _folder: &str) -> Result<Vec<String>, String> {
        Err("this host cannot list folders".to_owned())
    }

    /// Whether `path` is `folder` or lies below it, be there such a file or not. By default it goes by the spelling.
    /// A resolver whose files can be links also follows those.
    fn is_inside(&mut self, path: &str, folder: &str) -> bool {
        is_spelt_inside(path, folder)
    }
}

/// What [`Resolver::is_inside`] does by default.
pub fn is_spelt_inside(path: &str, folder: &str) -> bool {
    let rest = match path.strip_prefix(folder) {
        // `..` holds the current folder, though no path in that starts with it.
        _ if folder.split('/').all(|part| part == "..") => {
            let climb = |rest, _| str::strip_prefix(rest, "../").unwrap_or(if rest == ".." { "" } else { rest });
            Some(folder.split('/').fold(path, climb))
        }
        Some(rest) if folder.is_empty() || folder.ends_with('/') || rest.is_empty() => Some(rest),
        rest => rest.and_then(|rest| rest.strip_prefix('/')),
    };
    // Windows drops the dots and spaces that end a name, and C ends a path at a zero byte.
    let may_climb = |part: &str| !part.is_empty() && part.trim_matches(['.', ' ']).is_empty();
    let has_root = |rest: &str| rest.starts_with('/') || rest.contains("://") || rest.get(1..2) == Some(":");
    rest.is_some_and(|rest| !has_root(rest) && !rest.contains('\0') && !rest.split(['/', '\\']).any(may_climb))
}

/// The folders that a chart may read from.
pub(crate) struct Roots {
    own: String,
    named: Option<String>,
}

impl Roots {
    /// What to do about a file outside.
    pub const HELP: &str = "to read from a wider folder, the host names it: `root` in the load options, or `--root` \
                            on the command line";

    pub fn new(main: &str, named: Option<&str>) -> Self {
        Self { own: folder_of(main), named: named.map(normalise) }
    }

    pub fn allow(&self, path: &str, resolver: &mut dyn Resolver) -> bool {
        self.named.as_ref().is_some_and(|root| root == "/" || resolver.is_inside(path, root))
            || resolver.is_inside(path, &self.own)
    }

    /// The words for a path that is not allowed. They are the same whether or not the file exists.
    pub fn refusal(&self, path: &str) -> String {
        match &self.named {
            Some(root) => format!("`{path}` leads outside the main file's folder and the root `{root}`"),
            None => format!("`{path}` leads outside the main file's folder"),
        }
    }
}

/// A resolver that finds nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoImports;

impl Resolver for NoImports {
    fn read(&mut self, _path: &str) -> Result<Option<Vec<u8>>, String> {
        Ok(None)
    }
}

/// The folder that a file is in, spelt as a [`Resolver`] is told it.
pub fn folder_of(file: &str) -> String {
    beside(file, "")
}

/// The path of `relative` as seen from the file `importer`.
pub fn beside(importer: &str, relative: &str) -> String {
    let folder = importer.rfind(['/', '\\']).map_or("", |end| &importer[..=end]);
    normalise(&if relative.starts_with(['/', '\\']) { relative.to_owned() } else { format!("{folder}{relative}") })
}

/// The file that `import "written"` names. For a whole folder, the path ends in `*`.
pub fn import_path(importer: &str, written: &str) -> String {
    let is_complete = written.ends_with('*') || written.to_ascii_lowercase().ends_with(".sctx");
    beside(importer, &format!("{written}{}", if is_complete { "" } else { ".sctx" }))
}

/// One spelling for each path, so that a file reached in two ways is read once.
pub(crate) fn normalise(path: &str) -> String {
    // A root such as `res://` or `//server` keeps its slashes.
    let after_scheme = path.find("://").map_or(0, |colon| colon + 1);
    let rest = path[after_scheme..].trim_start_matches(['/', '\\']);
    let root = &path[..path.len() - rest.len()];
    let mut parts: Vec<&str> = Vec::new();
    for part in rest.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    root.replace('\\', "/") + &parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::{beside, is_spelt_inside};

    #[test]
    fn no_spelling_leaves_a_folder_unnoticed() {
        for main in ["guard.sctx", "mods/a/guard.sctx", "../guard.sctx", "/mods/a/guard.sctx", "user://guard.sctx"] {
            let is_inside = |import| is_spelt_inside(&beside(main, import), &beside(main, ""));
            for import in ["x", "parts/x", "parts/../x", "./x", "..x", ""] {
                assert!(is_inside(import), "{import} from {main}");
            }
            assert!(main.contains(':') || main.starts_with('/') || is_spelt_inside(&beside(main, "../x"), "../.."));
            let leaving = ["../x", "..", "../ab/x", "/x", r"\\host\x", r"..\x", "C:/x", ".. /x", "..\0"];
            for import in leaving.into_iter().chain(["../../y://../x"]) {
                assert!(!is_inside(import), "{import} from {main}");
            }
        }
    }

    #[test]
    fn imports_are_relative_to_the_importer() {
        assert_eq!(beside("door.sctx", "lock.sctx"), "lock.sctx");
        assert_eq!(beside("ai/npc/guard.sctx", "../common/./senses.sctx"), "ai/common/senses.sctx");
        assert_eq!(beside("../guard.sctx", "../senses.sctx"), "../../senses.sctx");
        assert_eq!(beside("res://ai/guard.sctx", "../senses.sctx"), "res://senses.sctx");
        assert_eq!(beside(r"C:\game\guard.sctx", r"parts\senses.sctx"), "C:/game/parts/senses.sctx");
        assert_eq!(beside("/game/guard.sctx", "senses.sctx"), "/game/senses.sctx");
    }
}
