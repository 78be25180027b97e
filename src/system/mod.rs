//! Labelled Petri nets, and the guarded commands over bounded slots that they compile to.
//!
//! A [`Stepper`] gives a [`Net`] its meaning, on markings of any size. A [`Packing`] and its [`Commands`] do the same
//! far faster for the markings that fit a few words and need no hidden step, and hand every other one back.

mod commands;
mod factor;
mod fuse;
mod implied;
mod lanes;
mod layout;
mod net;
mod packing;
mod reach;
mod slice;
mod stepper;
mod stubborn;

pub use commands::{Command, Commands};
pub use fuse::{bypass, fuse, fuse_keeping_choices};
pub use lanes::{Lanes, Usual};
pub use net::{Code, Effect, Marking, Net, Place, PlaceId, Places, Timing, Transition, TransitionId};
pub use packing::{Field, FieldAllocator, Packing};
pub use reach::Reach;
pub use slice::slice;
pub use stepper::{Cut, Scratch, Stepper};
