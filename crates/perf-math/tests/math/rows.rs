//! Kernels that take one row in each lane, and the sums over rows.

use perf_math::simd::{dispatch_up_to, load_and_check_rows};
use perf_math::{Kernel, Mask, Real, distance, sort, sum};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::WIDTHS;

/// Loads rows, then returns each lane's sum of distances and its sorted values.
struct Lanewise<'a> {
    rows: &'a [f64],
    width: usize,
    dimension: usize,
}

impl Kernel for Lanewise<'_> {
    type Output = Vec<(f64, Vec<f64>)>;

    #[inline(always)]
    fn run<R: Real>(self, zero: R) -> Self::Output {
        let mut columns = vec![zero; self.width];
        assert!(load_and_check_rows(self.rows, &mut columns).all());
        let distances = distance::within(zero, &columns, self.dimension);
        sort::each_lane(columns.as_chunks_mut::<1>().0);
        let lane = |lane: usize| columns.iter().map(|column| column.lanes()[lane]).collect();
        (0..R::LANES)
            .map(|index| (distances.lanes()[index], lane(index)))
            .collect()
    }
}

#[test]
fn sorting_and_distances_match_plain_loops_at_every_size() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let shapes =
        (1..140)
            .map(|points| (points, 1))
            .chain([(1025, 1), (1000, 3), (37, 33), (9, 200)]);
    for (points, dimension) in shapes {
        let width = points * dimension;
        let count = rng.random_range(1..12);
        let rows: Vec<f64> = (0..count * width)
            .map(|_| f64::from(rng.random_range(-99..99)))
            .collect();
        for lanes in WIDTHS {
            let results = dispatch_up_to(
                lanes,
                Lanewise {
                    rows: &rows,
                    width,
                    dimension,
                },
            );
            for (row, (total, sorted)) in rows.chunks(width).zip(results) {
                let mut expected = 0.0;
                for (index, x) in row.chunks(dimension).enumerate() {
                    for y in row.chunks(dimension).take(index) {
                        expected += x
                            .iter()
                            .zip(y)
                            .map(|(a, b)| (a - b) * (a - b))
                            .sum::<f64>()
                            .sqrt();
                    }
                }
                assert!(
                    (total - expected).abs() <= 1e-12 * expected,
                    "{points} × {dimension}"
                );
                let mut row = row.to_vec();
                row.sort_by(f64::total_cmp);
                assert_eq!(sorted, row, "{lanes} lanes");
            }
        }
    }
}

#[test]
fn the_number_of_threads_never_changes_a_sum() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let values: Vec<f64> = (0..100_003).map(|_| rng.random::<f64>().powi(-3)).collect();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| {
            sum::chunked(
                values.len(),
                1000,
                |rows| sum::pairwise(&values[rows]),
                |a, b| a + b,
            )
        })
    };
    assert_eq!(on(1), on(3));
    assert!((on(1) / values.iter().sum::<f64>() - 1.0).abs() < 1e-11);
}
