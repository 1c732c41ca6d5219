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
    let buffer: Vec<T> =
        bytemuck::allocation::try_zeroed_vec(values as usize).map_err(|()| refusal)?;
    prefer_huge_pages(buffer.as_ptr().addr(), size_of_val(buffer.as_slice()));
    Ok(buffer)
}

/// Makes room for `more` values, as [`Vec::reserve`] does, in huge pages if the buffer is large.
///
/// ```
/// let mut values = Vec::<f64>::new();
/// roughfit_compute::reserve(&mut values, 1 << 20);
/// assert!(values.capacity() >= 1 << 20);
/// ```
pub fn reserve<T>(buffer: &mut Vec<T>, more: usize) {
    if buffer.capacity() - buffer.len() < more {
        buffer.reserve(more);
        prefer_huge_pages(buffer.as_ptr().addr(), buffer.capacity() * size_of::<T>());
    }
}

/// Asks Linux for huge pages under a large buffer that has not been touched yet. Filling small
/// pages for the first time takes several times as long as the copy itself.
///
/// ```
/// let buffer = Vec::<u8>::with_capacity(1 << 24);
/// roughfit_compute::prefer_huge_pages(buffer.as_ptr().addr(), buffer.capacity());
/// ```
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
#[allow(unsafe_code, reason = "the standard library has no way to give this advice")]
pub fn prefer_huge_pages(address: usize, bytes: usize) {
    #[cfg(target_os = "linux")]
    if bytes >= 4 << 20 {
        // SAFETY: this advice changes no contents, and at worst is refused.
        unsafe {
            // From the start of its page, so that the mapping stays in one piece and can grow.
            let before = address % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            let start = std::ptr::without_provenance_mut(address - before);
            libc::madvise(start, bytes.saturating_add(before), libc::MADV_HUGEPAGE);
        }
    }
}
