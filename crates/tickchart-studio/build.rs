//! Has Cargo embed the page again when one of its files changes.

fn main() {
    println!("cargo::rerun-if-changed=page");
}
