//! Fits against closed forms and scikit-learn.

mod nonlinear;
mod penalties;
mod regression;
mod scales;
