//! Shell completions and man pages.

use crate::*;

#[test]
fn each_shell_learns_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let run = Project::new(&[]).run(&format!("completions {shell}"));
        ["explore", "no-fixes"].iter().for_each(|word| run.shows(word));
    }
}

#[test]
fn each_command_has_a_man_page_with_its_examples() {
    let project = Project::new(&[]);
    project.run("man").shows("plancheck\\-check(1)");
    project.run("man nothing").is_refused_with("no command `nothing`");
    let page = project.run("man check");
    ["\\-\\-watch", ".SH EXAMPLES", ".SH \"EXIT STATUS\""].iter().for_each(|part| page.shows(part));
    page.shows(".TH plancheck-check 1 \"\" \"plancheck ");
    assert_eq!(project.run("man --folder man/man1").status, 0);
    assert_eq!(fs::read_to_string(project.0.path().join("man/man1/plancheck-check.1")).unwrap(), page.stdout);
}
