//! Flags, progress, signals and exit statuses: one module for each command, and what they share.

mod check;
mod convert;
mod design;
mod draw;
mod example;
mod exit;
mod explore;
mod fix;
mod flags;
mod fmt;
mod generate;
mod limits;
mod manual;
mod output;
mod overnight;
mod progress;
mod purposes;
mod ranges;
mod replay;
mod reports;
mod runs;
mod seeds;
mod simulate;
mod stats;
mod sweep;
mod tether;
mod watch;

use clap::{Parser, Subcommand};

use exit::Exit;

const HELP_TEMPLATE: &str = "{about-with-newline}\n{before-help}{usage-heading} {usage}\n\n{all-args}{after-help}";

const EXAMPLES: &str = "\
Examples:
  plancheck example netbill > design.mas        get a design to try
  plancheck check design.mas                    check a design against its protocols and scenarios
  plancheck check shop.pd --only Checkout       check one protocol of a Prometheus file
  plancheck check call.mas --set Bidders=5      check a system of tasks or a process, and its properties
  plancheck draw design.mas --view plans        draw the plan graph, as SVG
  plancheck fix design.mas --write              mend its faults with small edits, each checked again
  plancheck replay run.jsonl protocol.md        check the conversations in a log
  plancheck runs design.mas --failing           print the runs that fail, as JSON lines
  plancheck simulate design.mas --interactive   step through one run
  plancheck stats design.mas                    measure what each reduction does to a design
  plancheck explore net.pnml                    count the markings of a Petri net, and find a deadlock
  plancheck generate pipeline 8 8 > big.mas     make a large design to experiment with";

/// Checks every run of a multi-agent design: plans against protocols and scenarios, and state machines and processes
/// for faults and properties
#[derive(Parser)]
#[command(version, help_template = HELP_TEMPLATE, before_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Check),
    Draw(draw::Draw),
    Fix(fix::Fix),
    Fmt(fmt::Fmt),
    Replay(replay::Replay),
    Runs(runs::Runs),
    Simulate(simulate::Simulate),
    Seeds(seeds::Seeds),
    Stats(stats::Stats),
    Convert(convert::Convert),
    Explore(explore::Explore),
    Example(example::Example),
    Generate(generate::Generate),
    Sweep(Box<sweep::Sweep>),
    Completions(manual::Completions),
    Man(manual::Manual),
}

pub fn run() -> Exit {
    exit::on_interrupt();
    let _tether = tether::Tether::if_swept();
    match Cli::parse().command {
        Command::Check(check) => check.run(),
        Command::Draw(draw) => draw.run(),
        Command::Fix(fix) => fix.run(),
        Command::Fmt(fmt) => fmt.run(),
        Command::Replay(replay) => replay.run(),
        Command::Runs(runs) => runs.run(),
        Command::Simulate(simulate) => simulate.run(),
        Command::Seeds(seeds) => seeds.run(),
        Command::Stats(stats) => stats.run(),
        Command::Convert(convert) => convert.run(),
        Command::Explore(explore) => explore.run(),
        Command::Example(example) => example.run(),
        Command::Generate(generate) => generate.run(),
        Command::Sweep(sweep) => sweep.run(),
        Command::Completions(completions) => completions.run(),
        Command::Man(manual) => manual.run(),
    }
}
