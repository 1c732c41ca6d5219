//! Moving values between callers' rows and lanes.

use fearless_simd::{f64x2, f64x4, prelude::*};

use crate::{LANES, Lanes, Real, vectorized};

/// The side of the squares that are transposed in registers.
const SIDE: usize = 4;

/// Turns the rows of a square into its columns.
#[inline(always)]
pub fn transpose<S: Simd>([a, b, c, d]: [f64x4<S>; SIDE]) -> [f64x4<S>; SIDE] {
    // Pairs within each half first, then halves: `interleave` would cross halves twice as often.
    #[inline(always)]
    fn pairs<S: Simd>(x: f64x4<S>, y: f64x4<S>, i: usize) -> (f64x2<S>, f64x2<S>) {
        f64x4::load_array(x.simd, [x[i], y[i], x[i + 2], y[i + 2]]).split()
    }
    let ((ab0, ab2), (ab1, ab3)) = (pairs(a, b, 0), pairs(a, b, 1));
    let ((cd0, cd2), (cd1, cd3)) = (pairs(c, d, 0), pairs(c, d, 1));
    [ab0.combine(cd0), ab1.combine(cd1), ab2.combine(cd2), ab3.combine(cd3)]
}

pub(crate) fn rows_to_lanes<'a, T: Real>(
    mut rows: impl Iterator<Item = &'a [T]>,
    values: &mut [Lanes],
) -> bool {
    let mut all = [&rows.next().expect("there is a row")[..values.len()]; LANES];
    all[1..].iter_mut().zip(rows).for_each(|(slot, row)| *slot = &row[..values.len()]);
    let (squares, rest) = values.as_chunks_mut::<SIDE>();
    vectorized!(|simd| for (rows, first) in all.as_chunks::<SIDE>().0.iter().zip([0, SIDE]) {
        let [a, b, c, d] = rows.map(|row| row.as_chunks::<SIDE>().0);
        for (out, (((a, b), c), d)) in squares.iter_mut().zip(a.iter().zip(b).zip(c).zip(d)) {
            let square = [T::load(simd, a), T::load(simd, b), T::load(simd, c), T::load(simd, d)];
            for (out, column) in out.iter_mut().zip(transpose(square)) {
                out.store(first, column);
            }
        }
    });
    for (out, index) in rest.iter_mut().zip(SIDE * squares.len()..) {
        *out = Lanes(all.map(|row| row[index].to_f64()));
    }
    crate::first_non_finite(Lanes::flatten_mut(values)).is_none()
}

/// Sets `rows[lane][i]` to `values[i].0[lane]`, and tells whether all that it wrote is finite.
///
/// There may be fewer rows than lanes, and a row may be shorter than `values`.
pub fn lanes_to_rows<T: Real>(values: &[Lanes], rows: &mut [&mut [T]]) -> bool {
    let mut finite = true;
    for (rows, first) in rows.chunks_mut(SIDE).zip((0..LANES).step_by(SIDE)) {
        let mut done = 0;
        if let [a, b, c, d] = rows {
            done = values.len().min(a.len()).min(b.len()).min(c.len()).min(d.len()) / SIDE * SIDE;
            finite &= vectorized!(|simd| write_squares(simd, &values[..done], first, [a, b, c, d]));
        }
        for (row, lane) in rows.iter_mut().zip(first..) {
            for (out, lanes) in row[done..].iter_mut().zip(&values[done..]) {
                *out = T::from_f64(lanes.0[lane]);
                finite &= lanes.0[lane].abs() <= T::MAX;
            }
        }
    }
    finite
}

#[inline(always)]
fn write_squares<S: Simd, T: Real>(
    simd: S,
    values: &[Lanes],
    first: usize,
    [a, b, c, d]: [&mut [T]; SIDE],
) -> bool {
    let targets = (a.as_chunks_mut::<SIDE>().0.iter_mut())
        .zip(b.as_chunks_mut::<SIDE>().0)
        .zip(c.as_chunks_mut::<SIDE>().0)
        .zip(d.as_chunks_mut::<SIDE>().0);
    let limit = f64x4::splat(simd, T::MAX);
    let mut finite = limit.simd_le(limit);
    for ([p, q, r, s], (((a, b), c), d)) in values.as_chunks::<SIDE>().0.iter().zip(targets) {
        let square =
            [p.load(simd, first), q.load(simd, first), r.load(simd, first), s.load(simd, first)];
        for (out, row) in [a, b, c, d].into_iter().zip(transpose::<S>(square)) {
            finite &= row.abs().simd_le(limit);
            let [p, q, r, s] = row.to_array();
            *out = [T::from_f64(p), T::from_f64(q), T::from_f64(r), T::from_f64(s)];
        }
    }
    finite.all_true()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lanes_become_rows_at_every_length() {
        for len in 1..14 {
            let rows: Vec<f64> = (0..LANES * len).map(|i| i as f64).collect();
            let lanes: Vec<_> =
                (0..len).map(|i| Lanes(std::array::from_fn(|lane| rows[lane * len + i]))).collect();
            let mut back = vec![0.0; 7 * len];
            assert!(lanes_to_rows(&lanes, &mut back.chunks_mut(len).collect::<Vec<_>>()));
            assert_eq!(back, rows[..7 * len]);
        }
    }

    #[test]
    fn a_value_that_overflows_the_stored_type_is_reported() {
        let mut lanes = vec![Lanes::default(); 4];
        lanes[2].0[1] = 1e60;
        assert!(!lanes_to_rows(&lanes, &mut [0.0_f32; 32].chunks_mut(4).collect::<Vec<_>>()));
    }
}
