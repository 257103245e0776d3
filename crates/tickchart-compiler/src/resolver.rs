//! How the compiler reaches other files.

/// Supplies the files that a chart imports or includes.
///
/// Paths are the importer's folder joined with what the chart wrote, with `/` between the parts and with `.` and
/// `..` worked out. Calls come on the thread that called [`compile`](crate::compile).
pub trait Resolver {
    /// A file's content, `Ok(None)` if there is no such file, or why it cannot be read.
    fn read(&mut self, path: &str) -> Result<Option<Vec<u8>>, String>;

    /// The names of the files in a folder, for `import "folder/*"`. The empty path is the current folder.
    fn list(&mut self, _folder: &str) -> Result<Vec<String>, String> {
        Err("this host cannot list folders".to_owned())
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

/// The path of `relative` as seen from the file `importer`.
pub(crate) fn beside(importer: &str, relative: &str) -> String {
    let folder = importer.rfind(['/', '\\']).map_or("", |end| &importer[..=end]);
    normalise(&if relative.starts_with(['/', '\\']) { relative.to_owned() } else { format!("{folder}{relative}") })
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
    use super::beside;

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
