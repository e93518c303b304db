//! The parts of a parametric law that are the same for every family.

/// Defines a parametric law: its struct, constructor and getters, and through `Shape` and
/// `Family` its public traits.
macro_rules! family {
    ($(#[$doc:meta])* $law:ident { $($(#[$field_doc:meta])* $field:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $law {
            $($field: f64),*
        }

        impl $law {
            /// The law with these parameters, or an error that names the first one out of range.
            #[inline]
            pub fn new($($field: f64),*) -> $crate::Result<Self> {
                Self::check([$($field),*])?;
                Ok(Self { $($field),* })
            }

            $(
                $(#[$field_doc])*
                #[inline]
                pub fn $field(&self) -> f64 {
                    self.$field
                }
            )*
        }

        $crate::law::family::traits_from_shape! {
            $law,
            agree: |a, b| $($crate::Field::agrees_with(&a.$field, &b.$field))&&*,
            cramer: |law, y| Self::cramer([$(law.$field),*], y),
            ln_density: |law, y| Self::ln_density_at([$(law.$field),*], y)
        }
    };
}

/// Implements the public traits of a law that has a `Shape`.
macro_rules! traits_from_shape {
    (
        $law:ident,
        agree: |$a:ident, $b:ident| $agree:expr,
        cramer: |$cramer_law:ident, $cramer_y:ident| $cramer:expr,
        ln_density: |$density_law:ident, $density_y:ident| $ln_density:expr
    ) => {
        impl $crate::law::Law for $law {
            type Real = f64;
            type Outcome = f64;

            fn expect(&self, mut g: impl FnMut(&f64) -> f64) -> f64 {
                self.expectation(&[], &mut |y| g(&y))
            }

            fn agrees_with(&self, $b: &Self) -> bool {
                let $a = self;
                // Different parameters can give the same point mass.
                let (least, greatest) = self.support();
                $agree || (least == greatest && $b.support() == (least, greatest))
            }
        }

        impl $crate::law::Cdf for $law {
            fn cdf(&self, y: f64) -> f64 {
                self.tails(y).0
            }
        }

        impl $crate::law::Density for $law {
            fn ln_density(&self, $density_y: f64) -> f64 {
                let $density_law = self;
                if $density_y.is_infinite() {
                    f64::NEG_INFINITY
                } else {
                    $ln_density
                }
            }

            fn mean_ln_density(&self, truth: &Self) -> f64 {
                $crate::law::shape::mean_ln_density(self, truth)
            }
        }

        impl $crate::law::Univariate for $law {
            fn mean(&self) -> f64 {
                self.moments().0
            }

            fn sd(&self) -> f64 {
                self.moments().1
            }

            fn quantile(&self, level: f64) -> f64 {
                $crate::law::shape::quantile(self, level)
            }

            fn spread(&self) -> f64 {
                2.0 * self.half_spread()
            }

            fn cramer_to(&self, $cramer_y: f64) -> f64 {
                let $cramer_law = self;
                $cramer
            }

            fn cramer_distance(&self, other: &Self) -> f64 {
                $crate::law::shape::cramer_distance(self, other)
            }

            fn mean_cramer_to(&self, other: &Self) -> f64 {
                $crate::law::shape::mean_cramer_to(self, other)
            }

            fn shifted(&self, by: f64) -> Option<Self> {
                self.recentred(-by)
            }
        }
    };
}

pub(super) use {family, traits_from_shape};
