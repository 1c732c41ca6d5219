//! The products of Hermite polynomials of some independent standard normals.
//!
//! Each has mean 0 and variance 1, and they are uncorrelated.

use super::scenarios::{BLOCK, Column};

/// The degree is the highest, up to this, that gives no more than so many products.
const MAX_DEGREE: usize = 4;
const MAX_PRODUCTS: usize = 24;

pub(super) struct Hermite {
    /// For each product, the position of each of its normals, as often as its degree in that one.
    products: Vec<Vec<usize>>,
}

impl Hermite {
    pub fn new(normals: usize) -> Self {
        let mut latest: Vec<Vec<usize>> = (0..normals).map(|normal| vec![normal]).collect();
        let mut products = latest.clone();
        for _ in 1..MAX_DEGREE {
            let longer = |stem: &Vec<usize>| {
                let stem = stem.clone();
                (stem[stem.len() - 1]..normals).map(move |normal| [&stem[..], &[normal]].concat())
            };
            latest = latest.iter().flat_map(longer).take(MAX_PRODUCTS).collect();
            if products.len() + latest.len() > MAX_PRODUCTS {
                break;
            }
            products.extend(latest.clone());
        }
        Self { products }
    }

    pub fn count(&self) -> usize {
        self.products.len()
    }

    /// How many, which come first, are of degree 1.
    pub fn linear(&self) -> usize {
        self.products.partition_point(|product| product.len() == 1)
    }

    /// A column for each product.
    pub fn of(&self, normals: &[Column]) -> Vec<Column> {
        let of_product = |product: &Vec<usize>| {
            let mut column = [1.0; BLOCK];
            for factor in product.chunk_by(usize::eq) {
                for (value, own) in
                    column.iter_mut().zip(polynomial(factor.len(), &normals[factor[0]]))
                {
                    *value *= own;
                }
            }
            column
        };
        self.products.iter().map(of_product).collect()
    }
}

/// `He_n(x) / sqrt(n!)`, by its recurrence.
fn polynomial(degree: usize, x: &Column) -> Column {
    let mut before = [1.0; BLOCK];
    let mut own = *x;
    for n in 1..degree {
        let back = (n as f64).sqrt();
        let scale = ((n + 1) as f64).sqrt().recip();
        let next = std::array::from_fn(|path| (x[path] * own[path] - back * before[path]) * scale);
        before = std::mem::replace(&mut own, next);
    }
    own
}
