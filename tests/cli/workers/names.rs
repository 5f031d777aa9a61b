#![no_std]

mod orbit {
    #[inline(never)]
    pub fn advance() {
        let mut state = 1u64;
        let mut left = 20000u32;
        while left != 0 {
            unsafe { core::ptr::write_volatile(&mut state, state.wrapping_mul(state) | 3) };
            left = left.wrapping_sub(1);
        }
    }
}

#[no_mangle]
pub extern "C" fn rust_entry() {
    orbit::advance();
}
