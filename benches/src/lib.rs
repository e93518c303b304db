//! Our side of a side-by-side benchmark: reads the arrays that a suite wrote, times a call on them,
//! and prints the time and the values for `peers/harness.py`.
//!
//! ```no_run
//! use ndarray::Array1;
//! use perf_benches::Case;
//!
//! let case = Case::from_args()?;
//! let values: Array1<f64> = case.array("values")?;
//! match case.name() {
//!     "sum" => case.time(|| anyhow::Ok(values.sum()))?,
//!     other => anyhow::bail!("no case is called {other}"),
//! }
//! # anyhow::Ok(())
//! ```

use std::collections::HashMap;
use std::fs;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use ndarray::{Array, ArrayD, Dimension};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// What a suite asks its binary to time.
#[derive(Deserialize)]
pub struct Case {
    name: String,
    arrays: HashMap<String, StoredArray>,
    settings: HashMap<String, serde_json::Value>,
    method: Method,
}

#[derive(Deserialize)]
struct StoredArray {
    path: PathBuf,
    dtype: String,
    shape: Vec<usize>,
}

/// Sent by the harness, so that both sides are timed alike.
#[derive(Deserialize)]
struct Method {
    least_samples: usize,
    least_seconds: f64,
    sample_seconds: f64,
}

impl Case {
    /// Reads the file that the harness names in the first argument.
    pub fn from_args() -> Result<Self> {
        let path = std::env::args_os().nth(1);
        let path = path.context("run this through `cargo xtask bench --peers`")?;
        Ok(serde_json::from_slice(&fs::read(path)?)?)
    }

    /// Which of the binary's cases to time.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// An argument that was a numpy array, in row-major order. `T` must match its dtype.
    pub fn array<T: Element, D: Dimension>(&self, name: &str) -> Result<Array<T, D>> {
        let stored = self.arrays.get(name);
        let StoredArray { path, dtype, shape } =
            stored.with_context(|| format!("no array {name}"))?;
        ensure!(dtype == T::DTYPE, "{name} holds {dtype}, not {}", T::DTYPE);
        let bytes = fs::read(path)?;
        let values = bytes.chunks_exact(size_of::<T>()).map(T::from_bytes);
        let array = ArrayD::from_shape_vec(shape.clone(), values.collect())?;
        (array.into_dimensionality()).with_context(|| format!("{name} has the shape {shape:?}"))
    }

    /// An argument that was not an array: a number, a string, a list or a path.
    pub fn setting<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let value = self.settings.get(name);
        let value = value.with_context(|| format!("no setting {name}"))?;
        T::deserialize(value).with_context(|| format!("the setting {name}"))
    }

    /// Times `call`, and prints its best time with its result: a number, a boolean or lists of them.
    pub fn time<T: Serialize, E>(&self, mut call: impl FnMut() -> Result<T, E>) -> Result<()>
    where
        anyhow::Error: From<E>,
    {
        let value = call()?;
        let (started, mut samples) = (Instant::now(), 0);
        let (mut calls, mut best) = (1, f64::INFINITY);
        while samples < self.method.least_samples
            || started.elapsed().as_secs_f64() < self.method.least_seconds
        {
            let sample = Instant::now();
            for _ in 0..calls {
                black_box(black_box(&mut call)()?);
            }
            let seconds = sample.elapsed().as_secs_f64();
            if seconds < self.method.sample_seconds {
                calls *= 2;
            } else {
                samples += 1;
                best = best.min(seconds / f64::from(calls));
            }
        }
        println!("{}", serde_json::json!({ "seconds": best, "value": value }));
        Ok(())
    }
}

/// A number that numpy can store.
pub trait Element: Sized {
    /// numpy's name for it.
    const DTYPE: &str;

    /// Reads one from exactly its size in bytes, in this machine's order.
    fn from_bytes(bytes: &[u8]) -> Self;
}

macro_rules! elements {
    ($($type:ty: $dtype:literal),*) => {$(
        impl Element for $type {
            const DTYPE: &str = $dtype;

            fn from_bytes(bytes: &[u8]) -> Self {
                Self::from_ne_bytes(bytes.try_into().expect("one element's bytes"))
            }
        }
    )*};
}

elements!(f64: "float64", i64: "int64", u64: "uint64", usize: "uint64", i32: "int32", u32: "uint32", u8: "uint8");

impl Element for bool {
    const DTYPE: &str = "bool";

    fn from_bytes(bytes: &[u8]) -> Self {
        bytes[0] != 0
    }
}

// The manual's Rust example runs from here, since a published crate cannot reach the page.
#[cfg(doctest)]
#[doc = include_str!("../../docs/scoring-rules.md")]
struct ScoringRules;
