use crate::Folder;

#[test]
fn each_shell_learns_the_commands_and_their_options() {
    let folder = Folder::new();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = folder.run(&format!("completions {shell}")).fine();
        assert!(script.contains("describe") && script.contains("optimised"), "{script}");
    }
    folder.run("completions dos").fails(2, "error: ");
}
