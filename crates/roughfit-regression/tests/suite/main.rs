//! Fits against closed forms and scikit-learn.

mod penalties;
mod regression;
mod scales;
