//! A row's numbers as the law of a vector, laid out as [`Shape::width`](crate::log::Shape::width) says.

use ndarray::Array2;
use perf_models::Result;
use perf_models::law::{Normal, VectorEnsemble};

pub fn normals(forecast: &[f64], dimensions: usize) -> Result<Vec<Normal>> {
    let (locs, scales) = forecast.split_at(dimensions);
    (locs.iter().zip(scales))
        .map(|(&loc, &scale)| Normal::new(loc, scale))
        .collect()
}

pub fn ensemble(forecast: &[f64], dimensions: usize) -> Result<VectorEnsemble> {
    let size = (forecast.len() / dimensions, dimensions);
    VectorEnsemble::new(Array2::from_shape_fn(size, |(member, axis)| {
        forecast[member * dimensions + axis]
    }))
}
