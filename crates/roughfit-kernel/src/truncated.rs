//! The kernel of truncated signatures.
//!
//! Level `n` of the inner product is the part of degree `n` in the segments' inner products. So
//! this is the recurrence of [`crate::cell`] with each term split by degree, and it is exact.

use roughfit_compute::{Lanes, Number, vectorized, zeroed};

use crate::cell::ratio;
use crate::tile::Tile;
use crate::{Error, StaticKernel};

pub(crate) fn solve(tile: &mut Tile, kernel: &StaticKernel, depth: usize) -> Result<Lanes, Error> {
    // An edge holds derivative `k` of degree `n`, for `k <= n`.
    let at = |n: usize, k: usize| n * (n + 1) / 2 + k;
    let size = at(depth + 1, 0);
    let mut edges: Vec<Lanes> = zeroed(&[tile.columns, size])?;
    edges.iter_mut().step_by(size).for_each(|corner| *corner = Lanes::splat(1.0));
    let (mut rhos, mut p) = (Vec::new(), vec![Lanes::splat(1.0); depth + 1]);
    for row in 0..tile.rows {
        tile.products(kernel, row, &mut rhos);
        let mut b = vec![Lanes::default(); size];
        vectorized!(|simd| for (rho, a) in rhos.iter().zip(edges.chunks_exact_mut(size)) {
            for n in 1..=depth {
                p[n] = p[n - 1].mul(simd, rho.mul(simd, Lanes::splat(1.0 / n as f64)));
            }
            // Each degree reads only lower ones, but for the corner, which goes first.
            for n in (1..=depth).rev() {
                for k in 1..=n {
                    a[at(n, 0)] = b[at(n, k)].mul_add(simd, Lanes::splat(ratio(0, k)), a[at(n, 0)]);
                }
                for m in 1..=n {
                    let (mut from_a, mut from_b) = (a[at(n - m, 0)], a[at(n - m, 0)]);
                    for k in 1..=n - m {
                        from_a = a[at(n - m, k)].mul_add(simd, Lanes::splat(ratio(m, k)), from_a);
                        from_b = b[at(n - m, k)].mul_add(simd, Lanes::splat(ratio(m, k)), from_b);
                    }
                    let (mut top, mut right) = (
                        from_b.mul_add(simd, p[m], a[at(n, m)]),
                        from_a.mul_add(simd, p[m], b[at(n, m)]),
                    );
                    for k in 1..m {
                        top = a[at(n - m + k, k)].mul_add(simd, p[m - k], top);
                        right = b[at(n - m + k, k)].mul_add(simd, p[m - k], right);
                    }
                    (a[at(n, m)], b[at(n, m)]) = (top, right);
                }
            }
        });
    }
    let last = &edges[edges.len() - size..];
    let terms = || (0..=depth).flat_map(|n| (0..=n).map(move |k| (n, k)));
    Ok(Lanes::from_fn(|lane| terms().map(|(n, k)| last[at(n, k)].0[lane] * ratio(0, k)).sum()))
}
