//! The forms that a batch of forecasts can take.

use super::Values;

/// The forecasts of a batch of n rows, as one array for each parameter.
///
/// A parameter holds n numbers unless it says otherwise. Without its axis of rows (a single number
/// for n, or K numbers for n × K) it applies to every row. Nothing else is broadcast.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Forecasts<'a> {
    /// An event; the outcomes are 0 or 1.
    Bernoulli {
        /// The probability of outcome 1.
        p: Values<'a>,
    },
    /// One of K classes; the outcomes are 0 to K − 1.
    Categorical {
        /// n × K probabilities. Each row sums to 1.
        probs: Values<'a>,
    },
    /// See [`Normal`](perf_models::law::Normal).
    Normal {
        /// The mean.
        loc: Values<'a>,
        /// The standard deviation; 0 is a point mass.
        scale: Values<'a>,
    },
    /// See [`Logistic`](perf_models::law::Logistic).
    Logistic {
        /// The centre.
        loc: Values<'a>,
        /// The scale; 0 is a point mass.
        scale: Values<'a>,
    },
    /// See [`Laplace`](perf_models::law::Laplace).
    Laplace {
        /// The centre.
        loc: Values<'a>,
        /// The scale; 0 is a point mass.
        scale: Values<'a>,
    },
    /// See [`StudentT`](perf_models::law::StudentT).
    StudentT {
        /// The centre.
        loc: Values<'a>,
        /// The scale; 0 is a point mass.
        scale: Values<'a>,
        /// The degrees of freedom, which may be infinite.
        df: Values<'a>,
    },
    /// See [`LogNormal`](perf_models::law::LogNormal).
    LogNormal {
        /// The mean of the logarithm.
        meanlog: Values<'a>,
        /// The standard deviation of the logarithm.
        sdlog: Values<'a>,
    },
    /// See [`Exponential`](perf_models::law::Exponential).
    Exponential {
        /// One over the mean.
        rate: Values<'a>,
    },
    /// See [`Gamma`](perf_models::law::Gamma).
    Gamma {
        /// The shape.
        shape: Values<'a>,
        /// One over the scale.
        rate: Values<'a>,
    },
    /// See [`Beta`](perf_models::law::Beta).
    Beta {
        /// The shape at 0.
        a: Values<'a>,
        /// The shape at 1.
        b: Values<'a>,
    },
    /// See [`Uniform`](perf_models::law::Uniform).
    Uniform {
        /// The least outcome.
        lower: Values<'a>,
        /// The greatest outcome.
        upper: Values<'a>,
    },
    /// See [`NormalMixture`](perf_models::law::NormalMixture).
    NormalMixture {
        /// n × K weights. Each row sums to 1.
        weights: Values<'a>,
        /// n × K means.
        locs: Values<'a>,
        /// n × K standard deviations.
        scales: Values<'a>,
    },
    /// See [`Poisson`](perf_models::law::Poisson).
    Poisson {
        /// The mean.
        mean: Values<'a>,
    },
    /// See [`NegativeBinomial`](perf_models::law::NegativeBinomial).
    NegativeBinomial {
        /// The number of successes.
        size: Values<'a>,
        /// The probability of success.
        prob: Values<'a>,
    },
    /// See [`Binomial`](perf_models::law::Binomial).
    Binomial {
        /// The number of trials.
        size: Values<'a>,
        /// The probability of success.
        prob: Values<'a>,
    },
    /// The empirical law of m members.
    Ensemble {
        /// n × m numbers, or n × m × d coordinates against n × d outcomes. Members that are
        /// vectors always have their axis of rows.
        members: Values<'a>,
        /// n × m weights, which are divided by their sum in each row.
        weights: Option<Values<'a>>,
    },
    /// Quantiles at K levels. They are scored as given, even if they cross.
    Quantiles {
        /// K levels from 0 to 1, the same for every row.
        levels: Values<'a>,
        /// n × K quantiles.
        values: Values<'a>,
    },
    /// One quantile.
    Quantile {
        /// The quantile.
        value: Values<'a>,
        /// Its level, from 0 to 1.
        level: Values<'a>,
    },
    /// A central interval.
    Interval {
        /// Its lower end.
        lower: Values<'a>,
        /// Its upper end.
        upper: Values<'a>,
        /// The probability that it claims to leave out.
        alpha: Values<'a>,
    },
    /// A mean and a standard deviation.
    Moments {
        /// The mean.
        mean: Values<'a>,
        /// The standard deviation, above 0.
        sd: Values<'a>,
    },
}
