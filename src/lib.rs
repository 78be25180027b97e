//! A parallel model checker for multi-agent designs.
//!
//! It explores every run of a design's plans, and checks each against the design's protocols and scenarios. Runs are
//! counted exactly, and each fault comes with a shortest run that shows it. A [`Job`] does what the `plancheck check`
//! command does:
//!
//! ```
//! use plancheck::outcome::FaultKind;
//! use plancheck::{Job, Verdict};
//!
//! let design = "
//!     protocol Sale {
//!       Buyer -> Seller: Order
//!       Seller -> Buyer: Invoice
//!       Seller -> Buyer: Goods
//!     }
//!     agent Buyer { start { send Order to Seller } }
//!     agent Seller { plan Sell on Order { send Invoice, Goods to Buyer } }  # a list means any order
//! ";
//! let report = Job::text("sale.mas", design).run()?;
//! assert_eq!(report.verdict(), Verdict::Fail);
//!
//! let fault = &report.outcomes[0].faults[0];
//! let run: Vec<_> = fault.run.iter().map(|step| &step.event.name).collect();
//! assert_eq!(fault.kind, FaultKind::WrongOrder);
//! assert_eq!(run, ["Order", "Goods"]);
//! assert_eq!(report.sources.locate(fault.span).line, 8);
//!
//! println!("{}", report.text());
//! # Ok::<(), plancheck::BadInput>(())
//! ```
//!
//! # Where to look
//!
//! | to | use |
//! |---|---|
//! | check files or text, and watch the progress | [`job`] |
//! | check a system or a process with other constants or another buffer | [`Job::set`], [`Job::buffer`] |
//! | set limits, keep checkpoints, use several machines | [`Resources`] |
//! | explore a Petri net | [`NetJob`] |
//! | go over the runs, or sample them | [`Job::runs`] |
//! | make one run, or replay a saved one | [`Job::simulate`] |
//! | check a log against the protocols | [`Job::replay_log`] |
//! | find checked fixes, and apply them | [`Job::suggest_fixes`], [`Job::fix`] |
//! | check purposes with many seeds | [`Job::seeds`] |
//! | lay `.mas` files out | [`Job::tidy`] |
//! | write a design in another language | [`Job::convert`] |
//! | measure what each reduction does | [`Job::stats`] |
//! | draw a design, or a fault's run | [`Job::draw`], which gives [`picture`]s |
//! | take a result apart | [`outcome`], and [`source`] for its files and lines |
//! | print results and diagnostics | [`Report`], or [`write`](mod@write) for a part |
//! | read a design without checking it | [`read`], which gives a [`model`] |
//! | choose reductions, or add one | [`reduce`] |
//! | make designs of any size | [`generate`] |
//! | measure a grid of inputs and settings | [`job::sweep`] |

#[cfg(panic = "abort")]
compile_error!("a limit leaves a search by unwinding, so plancheck cannot be built with `panic = \"abort\"`");

pub mod conformance;
mod data;
mod fix;
pub mod generate;
pub mod job;
pub mod model;
mod monitor;
pub mod outcome;
pub mod picture;
mod purpose;
pub mod read;
pub mod reduce;
mod relational;
mod replay;
pub mod simulate;
pub mod source;
mod system;
pub mod write;

// These serve the tests and the benchmarks, and may change at any time.
#[doc(hidden)]
pub mod engine;
#[doc(hidden)]
pub mod explore;
#[doc(hidden)]
pub mod machine;
#[doc(hidden)]
pub mod process;
#[doc(hidden)]
pub mod tasks;
#[doc(hidden)]
pub mod verify;

pub use conformance::{Counting, Engine, Loops, Settings};
pub use fix::Budget;
pub use job::{Job, NetJob, NetReport, Report, Resources};
pub use outcome::Verdict;
pub use picture::View;
pub use read::BadInput;
pub use reduce::Reductions;
