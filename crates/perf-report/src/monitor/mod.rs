//! The report of `performative monitor`.
