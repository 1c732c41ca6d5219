//! The recurrence as straight-line code, for the Lyndon words of small shapes.
//!
//! With few channels most words have one or two children, so the general kernels spend their time
//! passing series through memory. Here the compiler sees a whole step and keeps them in registers.

use roughfit_compute::simd::prelude::*;
use roughfit_compute::{LANES, Lanes, inverse_factorial, vectorized};

use super::increments::Block;
use crate::Shape;

const MAX_NODES: usize = 128;
const MAX_DEPTH: usize = 8;
/// Steps taken between loading a coefficient and storing it. Stores are the scarcest resource.
const STEPS: usize = 2;

/// Advances a state, laid out as a tensor, by one block.
pub(super) type Kernel = fn(&mut [Lanes], Block<'_>);

/// The kernel that carries just the Lyndon words and their prefixes, if the shape has one.
pub(super) fn kernel(shape: Shape) -> Option<Kernel> {
    macro_rules! shapes {
        ($($channels:literal: $($depth:literal)*;)*) => {
            match (shape.channels(), shape.depth()) {
                $($(($channels, $depth) => Some(advance::<$channels, $depth>),)*)*
                _ => None,
            }
        };
    }
    shapes!(2: 2 3 4 5 6 7 8; 3: 2 3 4 5; 4: 2 3 4; 5: 2 3; 6: 2 3;)
}

#[derive(Clone, Copy)]
struct Node {
    slot: usize,
    letter: usize,
    length: usize,
    height: usize,
}

/// The words in depth-first order. Spare nodes have length 0.
const fn nodes(channels: usize, depth: usize) -> [Node; MAX_NODES] {
    const EMPTY: Node = Node { slot: 0, letter: 0, length: 0, height: 0 };
    let mut search =
        Search { channels, depth, word: [0; MAX_DEPTH], nodes: [EMPTY; MAX_NODES], count: 0 };
    search.extend(0, 1, 0);
    search.nodes
}

struct Search {
    channels: usize,
    depth: usize,
    word: [usize; MAX_DEPTH],
    nodes: [Node; MAX_NODES],
    count: usize,
}

impl Search {
    /// Lists what lies above the first `length` letters, which repeat a Lyndon word of length
    /// `period`, and returns their height. Small letters have the tallest subtrees; taking them
    /// last keeps the fewest values alive.
    const fn extend(&mut self, length: usize, period: usize, rank: usize) -> usize {
        let smallest = if length == 0 { 0 } else { self.word[length - period] };
        let (mut letter, mut height) = (self.channels, 0);
        while length < self.depth && letter > smallest {
            letter -= 1;
            self.word[length] = letter;
            let is_lyndon = length == 0 || letter > smallest;
            let (index, slot) = (self.count, rank * self.channels + letter);
            self.count += 1;
            let above =
                self.extend(length + 1, if is_lyndon { length + 1 } else { period }, slot + 1);
            if is_lyndon || above > 0 {
                self.nodes[index] = Node { slot, letter, length: length + 1, height: above };
                height = if above >= height { above + 1 } else { height };
            } else {
                self.count -= 1;
            }
        }
        height
    }
}

struct Words<const CHANNELS: usize, const DEPTH: usize>;

impl<const CHANNELS: usize, const DEPTH: usize> Words<CHANNELS, DEPTH> {
    const NODES: [Node; MAX_NODES] = nodes(CHANNELS, DEPTH);
}

/// Repeats the body for each node, with the node as a constant.
macro_rules! for_each_node {
    ($node:ident => $body:expr) => {
        for_each_node!($node => $body; 0; 64 32 16 8 4 2 1)
    };
    ($node:ident => $body:expr; $base:expr; $bit:literal $($bits:literal)*) => {{
        for_each_node!($node => $body; $base; $($bits)*);
        for_each_node!($node => $body; $base + $bit; $($bits)*);
    }};
    ($node:ident => $body:expr; $base:expr;) => {
        if const { Words::<CHANNELS, DEPTH>::NODES[$base].length > 0 } {
            let $node = const { Words::<CHANNELS, DEPTH>::NODES[$base] };
            $body
        }
    };
}

fn advance<const CHANNELS: usize, const DEPTH: usize>(state: &mut [Lanes], block: Block<'_>) {
    vectorized!(|simd| run::<_, CHANNELS, DEPTH>(simd, state, block));
}

#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant indices keep the arrays in registers")]
fn run<S: Simd, const CHANNELS: usize, const DEPTH: usize>(
    simd: S,
    state: &mut [Lanes],
    block: Block<'_>,
) {
    let (channels, zero) = (&block.channels[..CHANNELS], S::f64s::splat(simd, 0.0));
    let size = const { (CHANNELS.pow(DEPTH as u32 + 1) - CHANNELS) / (CHANNELS - 1) };
    let (state, steps) = (&mut state[..size], block.steps().end);
    for first in (0..steps).step_by(STEPS) {
        for lane in (0..LANES).step_by(S::f64s::LEN).take_while(|&lane| lane < block.lanes) {
            let mut xs = [[zero; CHANNELS]; STEPS];
            // `stacks[k][length][r]` is `G_r` at step `first + k`.
            let mut stacks = [[[zero; MAX_DEPTH + 1]; MAX_DEPTH + 1]; STEPS];
            for k in 0..STEPS {
                for c in 0..CHANNELS {
                    xs[k][c] = if first + k < steps {
                        channels[c][first + k].load(simd, lane)
                    } else {
                        zero
                    };
                }
                for r in 1..DEPTH + 1 {
                    stacks[k][0][r] = S::f64s::splat(simd, inverse_factorial(r));
                }
            }
            for_each_node!(node => {
                let mut sum = state[node.slot].load(simd, lane);
                for k in 0..STEPS {
                    sum = update(sum, node, xs[k][node.letter], &mut stacks[k]);
                }
                state[node.slot].store(lane, sum);
            });
        }
    }
}

#[inline(always)]
fn update<S: Simd, V: SimdFloat<S, Element = f64>>(
    sum: V,
    node: Node,
    x: V,
    stack: &mut [[V; MAX_DEPTH + 1]; MAX_DEPTH + 1],
) -> V {
    for r in 1..node.height + 1 {
        stack[node.length][r] =
            stack[node.length - 1][r + 1].mul_add(x, sum * inverse_factorial(r));
    }
    stack[node.length - 1][1].mul_add(x, sum)
}
