//! Joins the crate criterion, where patch.awk puts the calls to it.

use std::os::raw::c_char;
use std::time::Duration;

extern "C" {
    fn hot_path_is_driven() -> bool;
    fn hot_path_next() -> u64;
    fn hot_path_set_paused(is_paused: bool);
    fn hot_path_mark_span();
    fn hot_path_refuse(reason: *const c_char);
    fn hot_path_enter();
    fn hot_path_leave();
}

const SAMPLES: usize = 4;
const RESAMPLES: usize = 100;

/// How a method of `Bencher` is timed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Timing {
    Whole,
    /// It makes inputs or drops outputs between its readings of the clock.
    Parts,
    Custom,
}

/// The sizes of the runner's batches; or, with no runner, the one that criterion chose.
pub(crate) struct Batches {
    timing: Timing,
    is_driven: bool,
    own: Option<u64>,
}

pub(crate) fn batches(own: u64, timing: Timing) -> Batches {
    let is_driven = unsafe { hot_path_is_driven() };
    if is_driven && timing == Timing::Custom {
        unsafe { hot_path_refuse(b"it times itself, with iter_custom\0".as_ptr().cast()) }
    } else if is_driven {
        unsafe { hot_path_enter() }
    }
    Batches {
        timing,
        is_driven,
        own: Some(own),
    }
}

impl Iterator for Batches {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        if !self.is_driven {
            unsafe { hot_path_mark_span() };
            return self.own.take();
        }
        let size = unsafe { hot_path_next() };
        set_paused(size > 0 && self.timing == Timing::Parts);
        Some(size).filter(|size| *size > 0)
    }
}

pub(crate) fn set_paused(is_paused: bool) {
    unsafe { hot_path_set_paused(is_paused) }
}

/// The benchmark's closure has returned.
pub(crate) fn leave() {
    unsafe { hot_path_leave() }
}

/// No flag overrides the times that a benchmark's code asks for.
pub(crate) fn shorten(config: &mut crate::benchmark::BenchmarkConfig) {
    let given = std::env::var("HOT_PATH_SECONDS").ok();
    if let Some(seconds) = given.and_then(|text| text.parse::<f64>().ok()) {
        config.warm_up_time = Duration::from_secs_f64(seconds / 4.0);
        config.measurement_time = Duration::from_secs_f64(seconds);
        config.sample_size = SAMPLES;
        config.nresamples = RESAMPLES;
    }
}
