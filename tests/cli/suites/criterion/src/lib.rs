//! Work that takes a known time.

use std::time::{Duration, Instant};

const EXTRA_US: u64 = 0;

#[inline(always)]
fn spin(us: u64) {
    let until = Instant::now() + Duration::from_micros(us);
    while Instant::now() < until {
        for count in 0..100 {
            unsafe { std::ptr::read_volatile(&count) };
        }
    }
}

#[inline(never)]
pub fn prepare(us: u64) {
    spin(us + 1);
}

#[inline(never)]
fn planted(us: u64) {
    for count in 0..us * 2000 {
        unsafe { std::ptr::read_volatile(&count) };
    }
}

#[inline(never)]
pub fn work(us: u64) {
    spin(us);
    planted(EXTRA_US);
}
