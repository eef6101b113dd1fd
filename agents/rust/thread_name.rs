//! Tells the probe the whole name of a test's thread, of which the system keeps only 15 bytes.

/// # Safety
/// `buffer` must have room for `size` bytes.
#[no_mangle]
pub unsafe extern "C" fn faultline_thread_name(buffer: *mut u8, size: usize) -> usize {
    let thread = std::thread::current();
    let name = thread.name().unwrap_or("");
    let length = name.len().min(size);
    std::ptr::copy_nonoverlapping(name.as_ptr(), buffer, length);
    length
}
