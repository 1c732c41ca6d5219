//! The benchmarks' work as a Rust program would call it.

use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use roughfit_experiment::Experiment;
use roughfit_io::{Options, read, read_text};
use roughfit_kernel::Comparison;
use roughfit_model::{Model, ModelKind, Targets};
use roughfit_regression::{LeastSquares, Matrix, Ridge, RidgeClassifier};
use roughfit_sde::{Keep, Settings, Simulator};
use roughfit_signature::{Accumulator, Basis, Plan, Shape, Windows};

const DEPTH: usize = 4;

/// The least seconds that some work takes.
fn least<T, E: Into<anyhow::Error>>(work: impl Fn() -> Result<T, E>) -> Result<f64> {
    let (began, mut best) = (Instant::now(), Duration::MAX);
    while began.elapsed() < Duration::from_millis(400) {
        let start = Instant::now();
        black_box(work().map_err(Into::into)?);
        best = best.min(start.elapsed());
    }
    Ok(best.as_secs_f64())
}

/// The names and the inputs are those of `bench/interfaces.py`.
pub fn time(work: &str, file: &Path, experiment: &Path) -> Result<f64> {
    let series = read(file, &Options::default())?.series;
    let experiment = Experiment::from_toml(&read_text(experiment)?)?;
    let paths = series.paths();
    let shape = Shape::new(paths.channels(), DEPTH)?;
    let plan = || Plan::signature(paths.channels(), DEPTH);
    let rows = plan()?.apply(paths)?;
    let ends: Vec<f64> = paths.iter().map(|path| path.point(path.points() / 2)[0]).collect();
    let (x, y) = (Matrix::new(rows.values(), shape.size())?, Matrix::column(&ends));
    let few = paths.slice(0..paths.len().min(100));
    match work {
        "Signature" => least(|| plan()?.apply(paths)),
        "Log signature" => least(|| shape.plan(Some(Basis::Words))?.apply(paths)),
        "Dyadic windows" => least(|| plan()?.along(paths, Windows::Dyadic { levels: 3 })),
        "Gradient" => least(|| plan()?.vjp(paths, rows.values())),
        "Simulation" => least(|| {
            let settings = Settings { keep: Keep::Every(1), ..experiment.simulation.settings() };
            anyhow::Ok(Simulator::new(&experiment.sde.build()?, &settings)?.run(0..paths.len())?)
        }),
        "Experiment" => least(|| experiment.run()),
        "Least squares" => least(|| LeastSquares::default().fit(x, y)),
        "Ridge" => least(|| Ridge::default().fit(x, y)),
        "Two-sample test" => least(|| Comparison::default().test(few, few)),
        "Default model" => {
            let targets = Targets::of_numbers(ends.clone());
            least(|| Model::fit(&series, &targets, &ModelKind::Auto))
        }
        "`Accumulator`" => least(|| {
            let mut stream = Accumulator::new(shape)?;
            paths.iter().try_for_each(|path| stream.push(path.values()))?;
            stream.signature::<f64>()
        }),
        "`Signature::join_vjp`" => {
            let all =
                (0..paths.len()).map(|row| rows.signature(row)).collect::<Result<Vec<_>, _>>()?;
            least(|| {
                all.iter().map(|own| own.join_vjp(own, own.values())).collect::<Result<Vec<_>, _>>()
            })
        }
        "`RidgeClassifier`" => {
            let classes: Vec<usize> = ends.iter().map(|&end| usize::from(end > 0.0)).collect();
            least(|| RidgeClassifier::fit(&Ridge::default(), x, &classes))
        }
        _ => bail!("there is no benchmark `{work}`"),
    }
}
