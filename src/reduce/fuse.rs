//! `fuse`

use super::{Net, Reduction};

/// Merges hidden steps into their neighbours, and puts hidden choices off until a token shows them. In the net that
/// is left, a message whose presence follows from two threads' progress takes no bits of a state.
#[derive(Clone, Copy, Debug)]
pub struct Fuse;

impl Reduction for Fuse {
    fn name(&self) -> &str {
        "fuse"
    }

    fn simplify_net(&self, net: &mut Net) {
        crate::system::fuse(net);
    }
}
