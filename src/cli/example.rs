//! `plancheck example`, which gives the datasets to someone who has only the program.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use plancheck::source::{Diagnostic, nearest, save};

use super::{Exit, HELP_TEMPLATE, output};

const EXAMPLES: &str = "\
Examples:
  plancheck example                           list them
  plancheck example netbill > netbill.mas     print one
  plancheck example README                    read what each is, and what its checks find
  plancheck example --folder datasets         write them all, where the manual's commands expect them";

macro_rules! datasets {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../../datasets/", $path)))),*] };
}

/// Each path below `datasets`, with its text.
const DATASETS: &[(&str, &str)] = datasets![
    "README.md",
    "ats-first-version.mas",
    "ats-fleet.mas",
    "ats.mas",
    "auction.mas",
    "auction_locked.mas",
    "auction_revised.mas",
    "conference-review.mas",
    "contract-net-plans.mas",
    "contract_net.mas",
    "contract_net_faulty.mas",
    "courier/courier.jcm",
    "courier/names.mas",
    "courier/protocol.md",
    "courier/src/agt/courier.asl",
    "courier/src/agt/shop.asl",
    "dog.mas",
    "dog.py",
    "kiosk.mas",
    "negotiation-run.json",
    "negotiation.als",
    "netbill-repaired.mas",
    "netbill.mas",
    "oil-production.mas",
    "philosophers-3.pnml",
    "producer.pnml",
    "school.mas",
    "sealed-auction-faulty.mas",
    "sealed-auction.mas",
    "synthetic-2-10.mas",
    "synthetic-3-7.mas",
    "synthetic-3-8.mas",
    "synthetic-4-4.mas",
    "synthetic-4-5.mas",
    "trading.mas",
    "warehouse-faulty.mas",
    "warehouse.mas",
];

/// List the example designs that are built in, print one, or write them all
#[derive(Args)]
#[command(help_template = HELP_TEMPLATE, before_help = EXAMPLES)]
pub struct Example {
    /// The file to print; its extension may be left out
    name: Option<String>,

    /// Write every file into this folder instead; it replaces none
    #[arg(long, value_name = "DIR", conflicts_with = "name")]
    folder: Option<PathBuf>,
}

impl Example {
    pub fn run(self) -> Exit {
        let done = match (&self.name, &self.folder) {
            (Some(name), _) => text_of(name).map(|text| output::pieces([text.to_owned()], Exit::Success)),
            (_, Some(folder)) => write_all(folder).map(|()| Exit::Success),
            _ => Ok(output::pieces(DATASETS.iter().map(|(path, _)| format!("{path}\n")), Exit::Success)),
        };
        done.unwrap_or_else(output::refuse)
    }
}

fn stem(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(stem, _)| stem)
}

fn text_of(name: &str) -> Result<&'static str, Diagnostic> {
    let found = DATASETS.iter().find(|(path, _)| [path, stem(path)].iter().any(|it| it.eq_ignore_ascii_case(name)));
    found.map(|&(_, text)| text).ok_or_else(|| {
        if DATASETS.iter().any(|(path, _)| !name.is_empty() && Path::new(path).starts_with(name)) {
            let help = "`plancheck example --folder datasets` writes it, with the others";
            return Diagnostic::new(format!("the example `{name}` is a folder")).help(help.to_owned());
        }
        let near = nearest(stem(name), DATASETS.iter().map(|&(path, _)| (path, stem(path))));
        let help = near.map_or("`plancheck example` lists them".to_owned(), |it| format!("did you mean `{it}`?"));
        Diagnostic::new(format!("no example is called `{name}`")).help(help)
    })
}

/// A file that differs may be the user's own work, so then nothing is written.
fn write_all(folder: &Path) -> Result<(), Diagnostic> {
    let files = DATASETS.iter().map(|&(path, text)| (folder.join(path), text.as_bytes()));
    let (present, absent): (Vec<_>, Vec<_>) = files.partition(|(path, _)| path.exists());
    if let Some((path, _)) = present.iter().find(|(path, text)| !fs::read(path).is_ok_and(|old| old == *text)) {
        let help = "nothing was written; move it away, or name another folder";
        return Err(Diagnostic::new(format!("{} differs from the example", path.display())).help(help.to_owned()));
    }
    absent.iter().try_for_each(|(path, text)| {
        let parent = path.parent().unwrap_or(folder);
        let made = fs::create_dir_all(parent);
        made.map_err(|cause| Diagnostic::new(format!("cannot make {}: {cause}", parent.display())))?;
        save(path, text)
    })
}
