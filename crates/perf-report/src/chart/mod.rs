//! Charts as SVG, in one style: [`Plot`] for x against y, with or without a heat map, and `Rows`
//! for labelled bars and intervals. Only what the manual's figures need is public.
//!
//! Drawing never fails. NaN is left out, whatever lies beyond an axis is cut off at its end, and
//! an empty range is widened.

mod axis;
pub(crate) mod canvas;
mod heat;
mod legend;
mod palette;
mod plot;
mod rows;
mod series;
#[cfg(test)]
mod tests;

pub use axis::Axis;
pub(crate) use canvas::Marker;
pub(crate) use heat::Heat;
pub use palette::Colour;
pub use plot::Plot;
pub(crate) use rows::Rows;
pub use series::Series;

/// Something that a [`Document`](crate::Document) can show as a figure.
pub trait Chart: sealed::Sealed {
    /// The chart as a standalone SVG file, which can also stand inside a page.
    fn to_svg(&self) -> String;
}

/// A page takes a chart's SVG unescaped, so only this crate may make one.
pub(crate) mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Plot {}
    impl Sealed for super::Rows {}
}
