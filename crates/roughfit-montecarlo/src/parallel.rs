//! Work on all cores, with its results in order.

use roughfit_compute::for_each;

use crate::Error;

/// The result of some work on each item.
pub(crate) fn in_parallel<Item: Send, Out: Send>(
    items: impl IntoIterator<Item = Item>,
    work: impl Fn(Item) -> Result<Out, Error> + Sync,
) -> Result<Vec<Out>, Error> {
    in_parallel_if_worth(items, f64::INFINITY, work)
}

/// The same, but on the calling thread if the `cycles` of all the work are few.
pub(crate) fn in_parallel_if_worth<Item: Send, Out: Send>(
    items: impl IntoIterator<Item = Item>,
    cycles: f64,
    work: impl Fn(Item) -> Result<Out, Error> + Sync,
) -> Result<Vec<Out>, Error> {
    let items: Vec<Item> = items.into_iter().collect();
    let mut results: Vec<Option<Out>> = items.iter().map(|_| None).collect();
    for_each(items.into_iter().zip(&mut results), cycles, |(): &mut (), (item, result)| {
        work(item).map(|own| *result = Some(own))
    })?;
    Ok(results.into_iter().flatten().collect())
}
