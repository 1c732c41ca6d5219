//! What several tests do alike.

use roughfit_model::{Batch, Evaluation, ForecastOptions, Model, ModelKind, ModelOptions, Series};

/// Paths whose channels are called `c0`, `c1` and so on.
pub fn series(batch: &Batch) -> Series {
    let names = (0..batch.view().channels()).map(|channel| format!("c{channel}"));
    Series::new(batch.clone()).with_channels(names).unwrap()
}

/// The kind of model that some options choose.
pub fn kind(choose: impl FnOnce(&mut ModelOptions)) -> ModelKind {
    let mut options = ModelOptions::default();
    choose(&mut options);
    options.kind().unwrap()
}

/// One of each kind.
pub fn kinds() -> Vec<ModelKind> {
    let named = |name: &str| kind(|options| options.model = Some(name.to_owned()));
    let mut kinds = ["auto", "signature", "log-signature", "kernel"].map(named).to_vec();
    kinds.push(kind(|options| {
        options.depth = Some(3);
        options.least_squares = true;
    }));
    kinds
}

/// The default forecast of a channel, with its held-out evaluation.
pub fn forecast(series: &Series, channel: &str, horizon: usize) -> (Model, Evaluation) {
    let mut options = ForecastOptions::new(horizon);
    options.channel = Some(channel.to_owned());
    Model::fit_forecast(series, &options).unwrap()
}

pub fn mse(evaluation: &Evaluation) -> f64 {
    evaluation.scores().unwrap()[0].model
}
