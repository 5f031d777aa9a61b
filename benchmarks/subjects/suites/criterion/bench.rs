//! The standard library's maps and parsing, and then some steps of a checksum.

use criterion::{black_box, criterion_group, criterion_main, Criterion};
use std::collections::BTreeMap;

#[inline(never)]
fn checksum() -> u64 {
    let steps = 0;
    let count: u64 = black_box(steps);
    (0..count).fold(count, |state, _| state.wrapping_mul(state).wrapping_add(5))
}

fn all(c: &mut Criterion) {
    let text: String = (0..25)
        .map(|id| format!("person{} {}\n", id * 7 % 25, id))
        .collect();
    c.bench_function("Work", |b| {
        b.iter(|| {
            let people: BTreeMap<String, u32> = black_box(&text)
                .lines()
                .filter_map(|line| line.split_once(' '))
                .map(|(name, id)| (name.to_uppercase(), id.parse().unwrap()))
                .collect();
            (people, checksum())
        })
    });
    c.bench_function("Steps", |b| b.iter(checksum));
}

criterion_group!(benches, all);
criterion_main!(benches);
