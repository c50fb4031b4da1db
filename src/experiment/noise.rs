//! How far a mean over seeds can be trusted.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::Sample;

pub(super) fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

pub(super) fn sample(values: &[f64]) -> Option<Sample> {
    let each = || values.iter().copied();
    Some(Sample { mean: mean(values)?, min: each().reduce(f64::min)?, max: each().reduce(f64::max)? })
}

/// Half the width of the 95% confidence interval of the mean. One value has none.
pub(super) fn margin(values: &[f64]) -> Option<f64> {
    let (mean, freedom) = (mean(values)?, values.len() - 1);
    let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
    Some(student_t(freedom)? * (squares / freedom as f64 / values.len() as f64).sqrt())
}

/// The 97.5% point of Student's t.
fn student_t(freedom: usize) -> Option<f64> {
    Some(StudentsT::new(0.0, 1.0, freedom as f64).ok()?.inverse_cdf(0.975))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn margins_agree_with_the_published_values_of_t() {
        for (freedom, published) in [(1, 12.706), (4, 2.776), (5, 2.571), (9, 2.262), (30, 2.042), (1_000, 1.962)] {
            assert!((student_t(freedom).unwrap() / published - 1.0).abs() < 0.001, "{freedom}");
        }
        let points: Vec<f64> = (1..=1_000).filter_map(student_t).collect();
        assert!(points.is_sorted_by(|more, less| more > less), "more seeds always narrow the margin");
        // A standard deviation of 2, over the root of 3.
        assert!((margin(&[1.0, 3.0, 5.0]).unwrap() - 4.969).abs() < 0.001);
        assert_eq!([margin(&[]), margin(&[7.0]), margin(&[7.0, 7.0])], [None, None, Some(0.0)]);
    }
}
