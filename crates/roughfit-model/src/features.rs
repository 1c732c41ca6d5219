//! Feature maps, which models, forecasts and experiments share.

pub(crate) mod groups;
pub(crate) mod increments;
pub(crate) mod kernel;
pub(crate) mod map;
pub(crate) mod pooled;
pub(crate) mod preparation;
pub(crate) mod recent;
pub(crate) mod signature;
