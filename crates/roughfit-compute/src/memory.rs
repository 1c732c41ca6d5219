//! Buffers whose size is checked before anything is allocated.

use bytemuck::Zeroable;

/// The most that one buffer may take. A system that overcommits would grant more, then kill us.
const MAX_BYTES: f64 = 1e12;

/// A buffer that does not fit in memory.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("this needs {values:.3e} values ({:.3e} GB), more than fits in memory", bytes / 1e9)]
pub struct TooLarge {
    /// How many values were asked for.
    pub values: f64,
    /// Their size.
    pub bytes: f64,
}

/// A zeroed buffer as long as the product of `extents`, or the size that was refused.
///
/// ```
/// use roughfit_compute::zeroed;
///
/// assert_eq!(zeroed::<f64>(&[2, 3])?, [0.0; 6]);
/// assert!(zeroed::<f64>(&[usize::MAX, 2]).is_err());
/// # Ok::<(), roughfit_compute::TooLarge>(())
/// ```
pub fn zeroed<T: Zeroable>(extents: &[usize]) -> Result<Vec<T>, TooLarge> {
    let values: f64 = extents.iter().map(|&extent| extent as f64).product();
    let refusal = TooLarge { values, bytes: values * size_of::<T>() as f64 };
    if refusal.bytes > MAX_BYTES {
        return Err(refusal);
    }
    bytemuck::allocation::try_zeroed_vec(values as usize).map_err(|()| refusal)
}
