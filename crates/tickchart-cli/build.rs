//! Tells the command its own target, for which it builds native kernels.

fn main() -> Result<(), std::env::VarError> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=TICKCHART_TARGET={}", std::env::var("TARGET")?);
    Ok(())
}
