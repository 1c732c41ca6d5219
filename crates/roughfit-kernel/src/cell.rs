//! One cell of the grid, by power series, and its adjoint.
//!
//! In a cell the segments' inner product `rho` is constant. Let `a_k` be the kernel's `k`th
//! derivative along the bottom edge at its left end, and `b_k` that along the left edge; `a_0` is
//! the corner's value. With `p_n = rho^n / n!`, the top and right edges have
//!
//! ```text
//! a'_m = sum over 0 <= k <= m of a_k p_(m-k)  +  p_m sum over k >= 1 of b_k m! / (k + m)!
//! b'_m = sum over 1 <= k <= m of b_k p_(m-k)  +  p_m sum over k >= 0 of a_k m! / (k + m)!
//! ```
//!
//! With `TERMS` terms on an edge, the sums stop where `k + m` reaches that number.
#![allow(clippy::needless_range_loop, reason = "constant indices keep the series in registers")]

use roughfit_compute::simd::{f64x8, prelude::*};
use roughfit_compute::{LANES, Lanes, vectorized};

/// `m! / (k + m)!`.
#[inline(always)]
pub(crate) fn ratio(m: usize, k: usize) -> f64 {
    const SIZE: usize = 33;
    const TABLE: [[f64; SIZE]; SIZE] = {
        let (mut table, mut index) = ([[1.0; SIZE]; SIZE], 0);
        while index < SIZE * SIZE {
            let (m, k) = (index / SIZE, index % SIZE);
            if k > 0 {
                table[m][k] = table[m][k - 1] / (m + k) as f64;
            }
            index += 1;
        }
        table
    };
    TABLE[m][k]
}

/// The numbers of terms that the solver tries in turn.
pub(crate) const LADDER: [usize; 11] = [2, 3, 4, 5, 6, 7, 8, 9, 11, 14, 17];

macro_rules! with_terms {
    ($terms:expr, $kernel:ident $arguments:tt) => {
        with_terms!($terms, $kernel $arguments; 2 3 4 5 6 7 8 9 11 14)
    };
    ($terms:expr, $kernel:ident $arguments:tt; $($count:literal)*) => {
        match $terms {
            $($count => vectorized!(|simd| $kernel::<_, $count>(simd, $arguments)),)*
            _ => vectorized!(|simd| $kernel::<_, 17>(simd, $arguments)),
        }
    };
}

/// Repeats the body for each index below `TERMS`, so that loops inside it have constant bounds.
macro_rules! unrolled {
    ($index:ident => $body:block) => {
        unrolled!($index => $body; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16)
    };
    ($index:ident => $body:block; $($value:literal)*) => {
        $(if const { $value < TERMS } {
            let $index: usize = $value;
            $body
        })*
    };
}

/// The largest sizes that a pass has met anywhere on the grid.
#[derive(Clone, Copy, Default)]
pub(crate) struct Peaks {
    /// Of the kernel itself.
    pub value: Lanes,
    /// Of the last derivative that an edge keeps.
    pub last_term: Lanes,
}

/// Crosses one row of cells. `edges` holds each cell's bottom edge and gets its top edge; `side`
/// holds the row's left edge and gets its right one, and its first entry is unused.
pub(crate) fn cross_row(
    rhos: &[Lanes],
    edges: &mut [Lanes],
    side: &mut [Lanes],
    peaks: &mut Peaks,
) {
    with_terms!(side.len(), forward(rhos, edges, side, peaks));
}

/// Goes back across a row, given its bottom `edges`. `edges_bar` holds the adjoints of the top
/// edges and gets those of the bottom ones; `rhos` get their own adjoints. `sides` gets each term
/// of each cell's left edge, times its adjoint.
pub(crate) fn recross_row(
    rhos: &mut [Lanes],
    edges: &[Lanes],
    edges_bar: &mut [Lanes],
    sides: &mut [Lanes],
) {
    with_terms!(edges.len() / rhos.len(), backward(rhos, edges, edges_bar, sides));
}

#[inline(always)]
fn powers<S: Simd, V: SimdFloat<S, Element = f64>, const TERMS: usize>(
    simd: S,
    rho: V,
) -> [V; TERMS] {
    let mut p = [V::splat(simd, 1.0); TERMS];
    for n in 1..TERMS {
        p[n] = p[n - 1] * (rho * (1.0 / n as f64));
    }
    p
}

/// `sum over k >= first of edge_k m! / (k + m)!`.
#[inline(always)]
fn across<S: Simd, V: SimdFloat<S, Element = f64>, const TERMS: usize>(
    mut sum: V,
    edge: &[V; TERMS],
    m: usize,
) -> V {
    for k in 1..TERMS - m {
        sum = edge[k].mul_add(ratio(m, k), sum);
    }
    sum
}

/// One new edge, from the parallel edge `own` and the `other` one. Both include the corner.
#[inline(always)]
fn new_edge<S: Simd, V: SimdFloat<S, Element = f64>, const TERMS: usize>(
    corner: V,
    own: &[V; TERMS],
    other: &[V; TERMS],
    p: &[V; TERMS],
) -> [V; TERMS] {
    let mut edge = *own;
    unrolled!(m => {
        let start = across(corner, other, m);
        edge[m] = if m == 0 { start } else { start.mul_add(p[m], own[m]) };
        for k in 1..m {
            edge[m] = own[k].mul_add(p[m - k], edge[m]);
        }
    });
    edge
}

#[inline(always)]
fn load<S: Simd, V: SimdFloat<S, Element = f64>, const TERMS: usize>(
    simd: S,
    edge: &[Lanes],
    lane: usize,
) -> [V; TERMS] {
    let mut values = [V::splat(simd, 0.0); TERMS];
    for k in 0..TERMS {
        values[k] = edge[k].load(simd, lane);
    }
    values
}

#[inline(always)]
fn store<S: Simd, V: SimdFloat<S, Element = f64>, const TERMS: usize>(
    values: &[V; TERMS],
    edge: &mut [Lanes],
    lane: usize,
) {
    for k in 0..TERMS {
        edge[k].store(lane, values[k]);
    }
}

#[inline(always)]
fn forward<S: Simd, const TERMS: usize>(
    simd: S,
    (rhos, edges, side, peaks): (&[Lanes], &mut [Lanes], &mut [Lanes], &mut Peaks),
) {
    #[inline(always)]
    fn run<S: Simd, V: SimdFloat<S, Element = f64>, const TERMS: usize>(
        simd: S,
        rhos: &[Lanes],
        edges: &mut [Lanes],
        side: &mut [Lanes],
        peaks: &mut Peaks,
    ) {
        for part in 0..LANES / V::LEN {
            let lane = part * V::LEN;
            let mut b: [V; TERMS] = load(simd, side, lane);
            let mut value: V = peaks.value.load(simd, lane);
            let mut last_term: V = peaks.last_term.load(simd, lane);
            for (rho, edge) in rhos.iter().zip(edges.as_chunks_mut::<TERMS>().0) {
                let (a, p) = (load(simd, edge, lane), powers(simd, rho.load::<S, V>(simd, lane)));
                store(&new_edge(a[0], &a, &b, &p), edge, lane);
                b = new_edge(a[0], &b, &a, &p);
                value = value.max(a[0].abs());
                last_term = last_term.max(a[TERMS - 1].abs().max(b[TERMS - 1].abs()));
            }
            peaks.value.store(lane, value);
            peaks.last_term.store(lane, last_term);
            b[0] = V::splat(simd, 0.0);
            store(&b, side, lane);
        }
    }
    // Short series need all lanes in flight to hide latency; long ones fill the registers.
    if TERMS <= 3 {
        run::<S, f64x8<S>, TERMS>(simd, rhos, edges, side, peaks)
    } else {
        run::<S, S::f64s, TERMS>(simd, rhos, edges, side, peaks)
    }
}

type Buffers<'a> = (&'a mut [Lanes], &'a [Lanes], &'a mut [Lanes], &'a mut [Lanes]);

#[inline(always)]
fn backward<S: Simd, const TERMS: usize>(simd: S, (rhos, edges, edges_bar, sides): Buffers<'_>) {
    let zero = S::f64s::splat(simd, 0.0);
    let (edges, edges_bar, sides) = (
        edges.as_chunks::<TERMS>().0,
        edges_bar.as_chunks_mut::<TERMS>().0,
        sides.as_chunks_mut::<TERMS>().0,
    );
    for lane in (0..LANES).step_by(S::f64s::LEN) {
        let mut b = [zero; TERMS];
        for ((rho, edge), side) in rhos.iter().zip(edges).zip(sides.iter_mut()) {
            store(&b, side, lane);
            let a = load(simd, edge, lane);
            b = new_edge(a[0], &b, &a, &powers(simd, rho.load(simd, lane)));
        }
        let mut right_bar = [zero; TERMS];
        for (cell, rho) in rhos.iter_mut().enumerate().rev() {
            let a = load(simd, &edges[cell], lane);
            let b: [S::f64s; TERMS] = load(simd, &sides[cell], lane);
            let (p, top_bar) =
                (powers(simd, rho.load(simd, lane)), load(simd, &edges_bar[cell], lane));
            let (mut a_bar, mut b_bar, mut rho_bar) = ([zero; TERMS], [zero; TERMS], zero);
            let from_top = edge_adjoint(
                a[0],
                (&a, &mut a_bar),
                (&b, &mut b_bar),
                (&p, &mut rho_bar),
                &top_bar,
            );
            let from_right = edge_adjoint(
                a[0],
                (&b, &mut b_bar),
                (&a, &mut a_bar),
                (&p, &mut rho_bar),
                &right_bar,
            );
            a_bar[0] = from_top + from_right;
            store(&a_bar, &mut edges_bar[cell], lane);
            rho.store(lane, rho_bar);
            for k in 0..TERMS {
                sides[cell][k].store(lane, b[k] * b_bar[k]);
            }
            right_bar = b_bar;
        }
    }
}

/// Adds the adjoints of [`new_edge`], and returns the corner's. The derivative of `p_n` is `p_(n-1)`.
#[inline(always)]
fn edge_adjoint<S: Simd, V: SimdFloat<S, Element = f64>, const TERMS: usize>(
    corner: V,
    (own, own_bar): (&[V; TERMS], &mut [V; TERMS]),
    (other, other_bar): (&[V; TERMS], &mut [V; TERMS]),
    (p, rho_bar): (&[V; TERMS], &mut V),
    edge_bar: &[V; TERMS],
) -> V {
    let mut corner_bar = V::splat(corner.token(), 0.0);
    for m in 0..TERMS {
        let start_bar = edge_bar[m] * p[m];
        corner_bar += start_bar;
        for k in 1..TERMS - m {
            other_bar[k] = start_bar.mul_add(ratio(m, k), other_bar[k]);
        }
        if m > 0 {
            let mut slope = across(corner, other, m) * p[m - 1];
            own_bar[m] += edge_bar[m];
            for k in 1..m {
                own_bar[k] = edge_bar[m].mul_add(p[m - k], own_bar[k]);
                slope = own[k].mul_add(p[m - k - 1], slope);
            }
            *rho_bar = edge_bar[m].mul_add(slope, *rho_bar);
        }
    }
    corner_bar
}
