//! Going back along a path, block by block.
//!
//! That needs the coefficients before each block. They are recomputed from a bounded number of
//! checkpoints, because undoing steps would cancel digits after a large excursion.

use std::ops::Range;

use roughfit_compute::{Lanes, zeroed};

use super::backward::Adjoint;
use super::increments::{Increments, Series, blocks};
use super::{Trie, Walker};
use crate::Error;

/// The memory that the checkpoints at one level of recursion should take.
const CHECKPOINT_BYTES: usize = 16 << 20;

/// Loads the increments of some steps.
type Load<'a> = dyn Fn(&mut Increments, Range<usize>) + 'a;
/// Takes the adjoints of those increments, by channel.
type Emit<'a> = dyn FnMut(Range<usize>, &[Series]) + 'a;

#[derive(Default)]
pub(super) struct Reverser {
    pub walker: Walker,
    pub adjoint: Adjoint,
    checkpoints: Vec<Lanes>,
}

impl Reverser {
    /// The cotangents of the coefficients at the path's end, to be filled in.
    pub fn seeds(&mut self, trie: &Trie) -> Result<&mut [Lanes], Error> {
        if self.adjoint.state.len() != trie.slots {
            self.adjoint.state = zeroed(&[trie.slots])?;
        }
        Ok(&mut self.adjoint.state)
    }

    /// Emits each block of `steps`, from the last to the first.
    pub fn reverse(
        &mut self,
        trie: &Trie,
        steps: usize,
        load: &Load<'_>,
        emit: &mut Emit<'_>,
    ) -> Result<(), Error> {
        self.walker.restart(trie)?;
        self.reverse_blocks(
            trie,
            &blocks(steps, 2 * trie.channels).collect::<Vec<_>>(),
            load,
            emit,
        );
        Ok(())
    }

    /// The walker stands before the first of `blocks`, and the adjoint after the last.
    fn reverse_blocks(
        &mut self,
        trie: &Trie,
        blocks: &[Range<usize>],
        load: &Load<'_>,
        emit: &mut Emit<'_>,
    ) {
        if let [] | [_] = blocks {
            for block in blocks {
                load(&mut self.walker.increments, block.clone());
                self.adjoint.retreat(trie, &mut self.walker);
                emit(block.clone(), &self.adjoint.increments);
            }
            return;
        }
        let inner = trie.inner_slots;
        let most = (CHECKPOINT_BYTES / size_of::<Lanes>() / inner).max(4);
        let stretches: Vec<_> = blocks.chunks(blocks.len().div_ceil(most)).collect();
        let (last, earlier) = stretches.split_last().expect("there are several blocks");
        for stretch in earlier {
            self.checkpoints.extend_from_slice(&self.walker.state[..inner]);
            for block in *stretch {
                load(&mut self.walker.increments, block.clone());
                self.walker.advance(trie, false);
            }
        }
        self.reverse_blocks(trie, last, load, emit);
        for stretch in earlier.iter().rev() {
            let start = self.checkpoints.len() - inner;
            self.walker.state[..inner].copy_from_slice(&self.checkpoints[start..]);
            self.checkpoints.truncate(start);
            self.reverse_blocks(trie, stretch, load, emit);
        }
    }
}
