//! The names by which saves know the members of records and the elements of arrays.

use tickchart_program::Identity;

/// The most former names that a record's and its members' own multiply to.
const FORMER_NAMES: usize = 64;

/// The identity of `name` inside `outer`, each under all the names that it has had.
pub fn inside(outer: &Identity, name: &str, former_names: &[String]) -> Identity {
    let (dot, all) =
        (if outer.name.is_empty() { "" } else { "." }, || [&outer.name].into_iter().chain(&outer.former_names));
    let own = [name].into_iter().chain(former_names.iter().map(String::as_str));
    let joined = own.flat_map(|own| all().map(move |outer| format!("{outer}{dot}{own}")));
    let mut former_names: Vec<String> = joined.take(FORMER_NAMES + 1).collect();
    Identity { name: former_names.remove(0), former_names, ..outer.clone() }
}

/// The former names of an element such as `slots[2]`, from those of its array. A `name` without indices keeps them.
pub fn of_element(name: &str, former_names: &[String]) -> Vec<String> {
    let indices = &name[name.find('[').unwrap_or(name.len())..];
    former_names.iter().map(|former| format!("{former}{indices}")).collect()
}

/// Like [`inside`], for the element `name` of an array of records, or for a single one.
pub fn element_inside(outer: &Identity, name: &str, former_names: &[String]) -> Identity {
    inside(outer, name, &of_element(name, former_names))
}
