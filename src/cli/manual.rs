//! `plancheck completions` and `plancheck man`, which are made from the same flags as `--help`.

use std::path::PathBuf;

use clap::{Args, Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use plancheck::source::save;

use super::{Cli, Exit, HELP_TEMPLATE, output};

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  source <(plancheck completions bash)                                     in ~/.bashrc
  plancheck completions fish > ~/.config/fish/completions/plancheck.fish   once";

const MAN_EXAMPLES: &str = "\
Examples:
  plancheck man check | man -l -                    read one page
  plancheck man --folder ~/.local/share/man/man1    install them all";

/// Print the script with which a shell completes commands and flags
#[derive(Args)]
#[command(help_template = HELP_TEMPLATE, before_help = COMPLETIONS_EXAMPLES)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Exit {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "plancheck", &mut script);
        output::pieces([String::from_utf8_lossy(&script).into_owned()], Exit::Success)
    }
}

/// Print the man page of plancheck, or of one of its commands
#[derive(Args)]
#[command(help_template = HELP_TEMPLATE, before_help = MAN_EXAMPLES)]
pub struct Manual {
    /// The command
    command: Option<String>,

    /// Write every page into this folder instead
    #[arg(long, value_name = "DIR", conflicts_with = "command")]
    folder: Option<PathBuf>,
}

impl Manual {
    pub fn run(self) -> Exit {
        let mut program = Cli::command().disable_help_subcommand(true);
        program.build();
        let mut pages = std::iter::once(&program).chain(program.get_subcommands().filter(|it| !it.is_hide_set()));
        if let Some(folder) = &self.folder {
            if let Err(cause) = std::fs::create_dir_all(folder) {
                return output::error(format!("cannot make {}: {cause}", folder.display()));
            }
            let file = |command: &Command| folder.join(Man::new(command.clone()).get_filename());
            return match pages.try_for_each(|command| save(&file(command), page(command).as_bytes())) {
                Ok(()) => Exit::Success,
                Err(error) => output::refuse(error),
            };
        }
        let name = self.command.as_deref().unwrap_or(program.get_name());
        match pages.find(|command| command.get_name() == name) {
            Some(command) => output::pieces([page(command)], Exit::Success),
            None => output::error(format!("plancheck has no command `{name}`")),
        }
    }
}

fn page(command: &Command) -> String {
    let bare = command.clone().before_help(None).after_help(None);
    let mut text = Vec::new();
    let source = format!("plancheck {}", env!("CARGO_PKG_VERSION"));
    // An empty date would be left out, and the source would take its place.
    Man::new(bare).date("\"\"").source(source).render(&mut text).expect("writing to memory does not fail");
    // The examples and the exit statuses are tables under a title, whose columns must not be filled like prose.
    let mut tables = Roff::new();
    for table in [command.get_before_help(), command.get_after_help()].into_iter().flatten() {
        let table = table.to_string();
        let (title, rows) = table.split_once(":\n").unwrap_or(("Notes", &table));
        tables.control("SH", [title.to_uppercase().as_str()]).control("nf", []);
        for row in rows.lines() {
            tables.text([roman(row.strip_prefix("  ").unwrap_or(row))]);
        }
        tables.control("fi", []);
    }
    String::from_utf8_lossy(&text).into_owned() + &tables.render()
}
