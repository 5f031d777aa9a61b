//! A suite with one of each feature. An iteration spins for a known time.

use criterion::{criterion_group, criterion_main, BatchSize, BenchmarkId, Criterion};
use spins::{prepare, work};
use std::io::Write;
use std::time::Duration;

fn note(event: &str) {
    let mut options = std::fs::OpenOptions::new();
    let mut file = options.create(true).append(true).open("events").unwrap();
    writeln!(file, "{}", event).unwrap();
}

fn loops(c: &mut Criterion) {
    c.bench_function("plain", |b| {
        note("set-up");
        prepare(2000);
        b.iter(|| work(100));
        note("clean-up");
    });
    c.bench_function("batched", |b| {
        b.iter_batched(|| prepare(500), |()| work(100), BatchSize::SmallInput)
    });
    c.bench_function("custom", |b| {
        b.iter_custom(|count| {
            (0..count).for_each(|_| work(100));
            Duration::from_micros(700 * count)
        })
    });
    c.bench_function("twice", |b| {
        b.iter(|| work(1000));
        b.iter(|| work(100));
    });
}

fn names(c: &mut Criterion) {
    let mut group = c.benchmark_group("sizes [a|b]");
    group.measurement_time(Duration::from_secs(600));
    for us in &[100, 500] {
        group.bench_with_input(BenchmarkId::new("us", us), us, |b, us| b.iter(|| work(*us)));
    }
    group.bench_function("x".repeat(120), |b| b.iter(|| work(100)));
    group.finish();
    c.bench_function("panics", |b| b.iter(|| panic!("no such table")));
    c.bench_function("plain", |b| b.iter(|| work(1000)));
}

criterion_group!(all, loops, names);
criterion_main!(all);
