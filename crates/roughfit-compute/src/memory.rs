//! Buffers whose size is checked before anything is allocated.

use std::sync::OnceLock;

use bytemuck::Zeroable;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// Less than this many bytes are taken without asking the system.
const SMALL_BYTES: f64 = (16 << 20) as f64;

/// The bytes of memory and swap that the machine has, or that this process's container may use.
/// A system that overcommits would grant more, and then kill us.
fn capacity() -> f64 {
    static BYTES: OnceLock<u64> = OnceLock::new();
    let bytes = BYTES.get_or_init(|| {
        let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::everything());
        let system = System::new_with_specifics(memory);
        let machine = system.total_memory();
        // Asking for a container's limits panics where the machine's own are not known.
        let container = if machine > 0 { system.cgroup_limits() } else { None };
        match container {
            Some(limits) if limits.total_memory < machine => limits.total_memory,
            _ => machine + system.total_swap(),
        }
    });
    // Zero means that the system is not one that sysinfo knows.
    if *bytes == 0 { isize::MAX as f64 } else { *bytes as f64 }
}

/// A buffer that does not fit in memory.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("this needs {values:.3e} values ({:.3e} GB), more than fits in memory", bytes / 1e9)]
pub struct TooLarge {
    /// How many values were asked for.
    pub values: f64,
    /// Their size.
    pub bytes: f64,
}

/// Refuses work that would hold as many values as the product of `extents`, if they would not fit.
///
/// Call it before work that takes several buffers, or that takes them from code which aborts when
/// memory runs out. It keeps nothing.
///
/// ```
/// use roughfit_compute::require_memory;
///
/// assert!(require_memory::<f64>(&[1000, 1000]).is_ok());
/// assert!(require_memory::<f64>(&[1 << 30, 1 << 30]).is_err());
/// ```
pub fn require_memory<T>(extents: &[usize]) -> Result<(), TooLarge> {
    let refusal = TooLarge::of::<T>(extents);
    // Reserving pages that are never touched is quick, and shows any cap on the address space.
    let is_granted = || {
        let mut probe = Vec::<u8>::new();
        let is_granted = probe.try_reserve_exact(refusal.bytes as usize).is_ok();
        // Otherwise the compiler may drop the unused buffer, and assume that it was granted.
        std::hint::black_box(&probe);
        is_granted
    };
    let fits = refusal.bytes < SMALL_BYTES || (refusal.bytes <= capacity() && is_granted());
    if fits { Ok(()) } else { Err(refusal) }
}

impl TooLarge {
    fn of<T>(extents: &[usize]) -> Self {
        let values: f64 = extents.iter().map(|&extent| extent as f64).product();
        Self { values, bytes: values * size_of::<T>() as f64 }
    }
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
    let refusal = TooLarge::of::<T>(extents);
    if refusal.bytes >= SMALL_BYTES && refusal.bytes > capacity() {
        return Err(refusal);
    }
    let buffer: Vec<T> =
        bytemuck::allocation::try_zeroed_vec(refusal.values as usize).map_err(|()| refusal)?;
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
