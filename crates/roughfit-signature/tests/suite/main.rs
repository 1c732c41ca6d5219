//! Signatures against closed forms, exact arithmetic and other libraries.

mod accuracy;
mod gradients;
mod signatures;
mod windows;

use roughfit_signature::{Accumulator, PathView, Shape, Signature};

/// The signature by the plain recurrence, which shares no kernel with the engine.
fn stepwise(path: PathView<'_>, depth: usize) -> Signature {
    let mut stream = Accumulator::new(Shape::new(path.channels(), depth).unwrap()).unwrap();
    path.values().chunks(path.channels()).for_each(|point| stream.push(point).unwrap());
    stream.signature().unwrap()
}
