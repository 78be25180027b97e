//! The readers, through their public interface: text in, and a design or errors out.

mod alloy;
mod auml;
mod behaviour;
mod diagrams;
mod expressions;
mod files;
mod jumps;
mod manual;
mod mas;
mod pdt;
mod pnml;
mod project;
mod robustness;
mod show;
