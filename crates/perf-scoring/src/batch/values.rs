//! Borrowed numbers of any element type, rank and layout.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use ndarray::{
    ArrayBase, ArrayView, ArrayViewD, ArrayViewMut, Axis, Data, Dimension, Ix3, Slice, aview1,
};
use perf_math::{Kernel, Real, dispatch};

/// The outcomes or one parameter of a batch: a number, a slice, or an array of any layout.
///
/// Make one with `.into()`. Elements may be floats, integers or `bool`. Nothing is copied up front;
/// what is not `f64` stored by rows or by columns is converted a few rows at a time.
#[derive(Clone)]
pub struct Values<'a>(Arc<dyn Source + 'a>);

/// A type of number that a batch can read.
pub trait Element: Copy + Send + Sync + 'static {
    /// The nearest `f64`.
    fn to_f64(self) -> f64;

    /// The same slice, if its elements are `f64` already.
    fn as_f64(_values: &[Self]) -> Option<&[f64]> {
        None
    }
}

impl Element for f64 {
    #[inline(always)]
    fn to_f64(self) -> f64 {
        self
    }

    fn as_f64(values: &[f64]) -> Option<&[f64]> {
        Some(values)
    }
}

impl Element for bool {
    #[inline(always)]
    fn to_f64(self) -> f64 {
        f64::from(self)
    }
}

macro_rules! by_cast {
    ($($number:ty),*) => {$(
        impl Element for $number {
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
}

by_cast!(f32, i8, i16, i32, i64, u8, u16, u32, u64, usize);

impl Values<'_> {
    pub(super) fn shape(&self) -> &[usize] {
        self.0.shape()
    }

    /// All the numbers, if they are `f64` in row-major order.
    pub(super) fn as_slice(&self) -> Option<&[f64]> {
        self.0.as_slice()
    }

    /// One slice for each place in a row, in row-major order, if those are `f64` stored by columns.
    pub(super) fn columns(&self) -> Option<Vec<&[f64]>> {
        self.0.columns()
    }

    /// Writes some rows, or else everything, in row-major order. There may be at most three axes.
    pub(super) fn copy_to(&self, rows: Option<Range<usize>>, out: &mut [f64]) {
        self.0.copy_to(rows, out);
    }

    pub(super) fn to_vec(&self) -> Vec<f64> {
        let mut all = vec![0.0; self.shape().iter().product()];
        self.copy_to(None, &mut all);
        all
    }
}

impl fmt::Debug for Values<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Values of shape {:?}", self.shape())
    }
}

impl From<f64> for Values<'_> {
    fn from(value: f64) -> Self {
        Self(Arc::new(value))
    }
}

impl<'a, T: Element, D: Dimension> From<ArrayView<'a, T, D>> for Values<'a> {
    fn from(view: ArrayView<'a, T, D>) -> Self {
        Self(Arc::new(view.into_dyn()))
    }
}

impl<'a, T: Element, S: Data<Elem = T>, D: Dimension> From<&'a ArrayBase<S, D>> for Values<'a> {
    fn from(array: &'a ArrayBase<S, D>) -> Self {
        array.view().into()
    }
}

impl<'a, T: Element> From<&'a [T]> for Values<'a> {
    fn from(values: &'a [T]) -> Self {
        aview1(values).into()
    }
}

impl<'a, T: Element, const N: usize> From<&'a [T; N]> for Values<'a> {
    fn from(values: &'a [T; N]) -> Self {
        aview1(values).into()
    }
}

impl<'a, T: Element> From<&'a Vec<T>> for Values<'a> {
    fn from(values: &'a Vec<T>) -> Self {
        aview1(values).into()
    }
}

trait Source: Send + Sync {
    fn shape(&self) -> &[usize];
    fn as_slice(&self) -> Option<&[f64]>;
    fn columns(&self) -> Option<Vec<&[f64]>> {
        None
    }
    fn copy_to(&self, rows: Option<Range<usize>>, out: &mut [f64]);
}

impl Source for f64 {
    fn shape(&self) -> &[usize] {
        &[]
    }

    fn as_slice(&self) -> Option<&[f64]> {
        Some(std::slice::from_ref(self))
    }

    fn copy_to(&self, _rows: Option<Range<usize>>, out: &mut [f64]) {
        out.fill(*self);
    }
}

impl<T: Element> Source for ArrayViewD<'_, T> {
    fn shape(&self) -> &[usize] {
        ArrayViewD::shape(self)
    }

    fn as_slice(&self) -> Option<&[f64]> {
        self.to_slice().and_then(T::as_f64)
    }

    fn columns(&self) -> Option<Vec<&[f64]>> {
        let columns = (self.ndim() > 1).then(|| self.lanes(Axis(0)))?.into_iter();
        columns
            .map(|column| T::as_f64(column.to_slice()?))
            .collect()
    }

    fn copy_to(&self, rows: Option<Range<usize>>, out: &mut [f64]) {
        let mut block = rows.map_or_else(
            || self.view(),
            |rows| self.slice_axis(Axis(0), Slice::from(rows)),
        );
        if let Some(values) = block.to_slice() {
            return dispatch(Convert { values, out });
        }
        while block.ndim() < 3 {
            block.insert_axis_inplace(Axis(0));
        }
        let block = block
            .into_dimensionality::<Ix3>()
            .expect("inputs have at most three axes");
        let out =
            ArrayViewMut::from_shape(block.raw_dim(), out).expect("the buffer fits the block");
        // Read along the source's own grain; the scattered writes stay in cache.
        let mut order = [0, 1, 2];
        order.sort_by_key(|&axis| {
            (
                block.shape()[axis] > 1,
                std::cmp::Reverse(block.strides()[axis].abs()),
            )
        });
        out.permuted_axes(order)
            .zip_mut_with(&block.permuted_axes(order), |slot, value| {
                *slot = value.to_f64()
            });
    }
}

/// A plain loop, dispatched only so that the compiler may use the wide conversions.
struct Convert<'a, T> {
    values: &'a [T],
    out: &'a mut [f64],
}

impl<T: Element> Kernel for Convert<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<R: Real>(self, _zero: R) {
        for (slot, value) in self.out.iter_mut().zip(self.values) {
            *slot = value.to_f64();
        }
    }
}
