//! Signature kernels.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use roughfit_kernel::{BatchView, Comparison, StaticKernel};

use crate::arrays::Paths;
use crate::error::Result;
use crate::series::Series;
use crate::threads::{run, run_sized};
use crate::transform::Transforms;

type Vector<'py> = Bound<'py, PyArray1<f64>>;

/// Roughly the multiply-adds that a pair of points takes, beside one for each channel.
const CELL_COST: f64 = 100.0;

/// Roughly the multiply-adds for all pairs.
fn work(x: BatchView<'_>, y: BatchView<'_>) -> f64 {
    let points = |paths: BatchView<'_>| (paths.values().len() / paths.channels()) as f64;
    points(x) * points(y) * (CELL_COST + x.channels() as f64)
}

#[pyclass(frozen, module = "roughfit._native")]
pub struct Kernel(roughfit_kernel::Kernel);

/// The gradients are flat.
#[pyclass(frozen, get_all, module = "roughfit._native")]
pub struct MmdGradient {
    mmd: f64,
    of_x: Py<PyArray1<f64>>,
    of_y: Py<PyArray1<f64>>,
}

#[pymethods]
impl Kernel {
    #[new]
    #[pyo3(signature = (*, tolerance, bandwidth, normalize, depth))]
    fn new(tolerance: f64, bandwidth: Option<f64>, normalize: bool, depth: Option<usize>) -> Self {
        Self(roughfit_kernel::Kernel {
            tolerance,
            static_kernel: StaticKernel::rbf_or_linear(bandwidth),
            transforms: Vec::new(),
            normalize,
            depth,
        })
    }

    fn gram<'py>(&self, py: Python<'py>, x: Paths<'_>) -> Result<Vector<'py>> {
        let x = x.view()?;
        Ok(run_sized(py, work(x, x), || Ok(self.0.gram(x)?))?.into_pyarray(py))
    }

    fn cross<'py>(&self, py: Python<'py>, x: Paths<'_>, y: Paths<'_>) -> Result<Vector<'py>> {
        let x = x.view()?;
        let y = y.view()?;
        Ok(run_sized(py, work(x, y), || Ok(self.0.cross(x, y)?))?.into_pyarray(py))
    }

    fn pairs<'py>(&self, py: Python<'py>, x: Paths<'_>, y: Paths<'_>) -> Result<Vector<'py>> {
        let x = x.view()?;
        let y = y.view()?;
        Ok(run_sized(py, work(x, y), || Ok(self.0.pairs(x, y)?))?.into_pyarray(py))
    }

    fn mmd(&self, py: Python<'_>, x: Paths<'_>, y: Paths<'_>) -> Result<f64> {
        let x = x.view()?;
        let y = y.view()?;
        run(py, || Ok(self.0.mmd(x, y)?))
    }

    fn mmd_with_gradient(&self, py: Python<'_>, x: Paths<'_>, y: Paths<'_>) -> Result<MmdGradient> {
        let x = x.view()?;
        let y = y.view()?;
        let (mmd, gradients) = run(py, || Ok(self.0.mmd_with_gradient(x, y)?))?;
        let [of_x, of_y] = gradients.map(|own| own.into_values().into_pyarray(py).unbind());
        Ok(MmdGradient { mmd, of_x, of_y })
    }
}

/// The fields of a [`Comparison`], as a dict. Those that are None keep their defaults.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings<'py> {
    permutations: Option<usize>,
    seed: Option<u64>,
    tolerance: Option<f64>,
    scale: bool,
    transforms: Option<PyRef<'py, Transforms>>,
    bandwidth: Option<f64>,
    normalize: Option<bool>,
    depth: Option<usize>,
}

#[pyclass(frozen, get_all, module = "roughfit._native")]
pub struct TwoSampleTest {
    mmd: f64,
    p_value: f64,
}

#[pyfunction]
pub fn two_sample_test(
    py: Python<'_>,
    x: &Series,
    y: &Series,
    settings: Settings<'_>,
) -> Result<TwoSampleTest> {
    let mut comparison = Comparison::default();
    comparison.permutations = settings.permutations.unwrap_or(comparison.permutations);
    comparison.seed = settings.seed.unwrap_or(comparison.seed);
    comparison.tolerance = settings.tolerance.unwrap_or(comparison.tolerance);
    comparison.scale = settings.scale;
    comparison.transforms = settings.transforms.map(|transforms| transforms.0.clone());
    comparison.bandwidth = settings.bandwidth;
    comparison.normalize = settings.normalize;
    comparison.depth = settings.depth;
    let test = run(py, || Ok(comparison.test_series(&x.0, &y.0)?))?;
    Ok(TwoSampleTest { mmd: test.mmd, p_value: test.p_value })
}
