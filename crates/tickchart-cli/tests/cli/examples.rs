use std::path::Path;

use crate::Folder;

#[test]
fn every_example_passes_its_trace_on_both_executors_without_a_warning() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let (folder, mut tested) = (Folder::new(), 0);
    for entry in examples.read_dir().unwrap() {
        let chart = entry.unwrap().path();
        if chart.extension().is_none_or(|extension| extension != "sctx") {
            continue;
        }
        for backend in ["lanes", "scalar"] {
            let output = folder.command(&format!("test --backend {backend}")).arg(&chart).output().unwrap();
            let stderr = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success() && stderr.is_empty(), "{} on {backend}:\n{stderr}", chart.display());
        }
        tested += 1;
    }
    assert!(tested >= 8, "only {tested} examples were found");
}
