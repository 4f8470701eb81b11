// Is compiled by the tests, which find lines by the marks in their comments. Never run.
use std::hint::black_box;

struct Grid(u64);

#[inline(always)]
fn scale(value: u64) -> u64 {
    black_box(value * 7919) // [scale]
}

impl Grid {
    #[inline(never)]
    fn fill(&self) {
        for i in 0..self.0 {
            scale(i); // [call scale]
        }
    }
}

fn main() {
    Grid(black_box(5)).fill();
}
