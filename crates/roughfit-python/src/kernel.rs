//! Signature kernels.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use roughfit_kernel::{BatchView, Comparison, StaticKernel};

use crate::arrays::{Paths, TransformArgument, transforms};
use crate::error::Result;
use crate::threads::{run, run_sized};

type Vector<'py> = Bound<'py, PyArray1<f64>>;

/// Roughly the multiply-adds for all pairs.
fn work(x: BatchView<'_>, y: BatchView<'_>) -> f64 {
    (100 / x.channels() + 1) as f64
        * x.values().len() as f64
        * (y.values().len() / y.channels()) as f64
}

#[pyclass(frozen, module = "roughfit._native")]
pub struct Kernel(roughfit_kernel::Kernel);

#[pymethods]
impl Kernel {
    #[new]
    fn new(
        tolerance: f64,
        bandwidth: Option<f64>,
        steps: Vec<TransformArgument>,
        normalize: bool,
        depth: Option<usize>,
    ) -> Result<Self> {
        let static_kernel = StaticKernel::rbf_or_linear(bandwidth);
        Ok(Self(roughfit_kernel::Kernel {
            tolerance,
            static_kernel,
            transforms: transforms(steps)?,
            normalize,
            depth,
        }))
    }

    fn gram<'py>(
        &self,
        py: Python<'py>,
        x: Paths<'_>,
        y: Option<Paths<'_>>,
    ) -> Result<Vector<'py>> {
        let (x, y) = (x.view()?, y.as_ref().map(Paths::view).transpose()?);
        let size = work(x, y.unwrap_or(x));
        Ok(run_sized(py, size, || Ok(y.map_or_else(|| self.0.gram(x), |y| self.0.cross(x, y))?))?
            .into_pyarray(py))
    }

    fn pairs<'py>(&self, py: Python<'py>, x: Paths<'_>, y: Paths<'_>) -> Result<Vector<'py>> {
        let (x, y) = (x.view()?, y.view()?);
        Ok(run_sized(py, work(x, y), || Ok(self.0.pairs(x, y)?))?.into_pyarray(py))
    }

    fn mmd(&self, py: Python<'_>, x: Paths<'_>, y: Paths<'_>) -> Result<f64> {
        let (x, y) = (x.view()?, y.view()?);
        run(py, || Ok(self.0.mmd(x, y)?))
    }

    fn mmd_with_gradient<'py>(
        &self,
        py: Python<'py>,
        x: Paths<'_>,
        y: Paths<'_>,
    ) -> Result<(f64, Vector<'py>, Vector<'py>)> {
        let (x, y) = (x.view()?, y.view()?);
        let (mmd, [x, y]) = run(py, || Ok(self.0.mmd_with_gradient(x, y)?))?;
        Ok((mmd, x.into_values().into_pyarray(py), y.into_values().into_pyarray(py)))
    }
}

/// The fields of a [`Comparison`], by name. Those that are None keep their defaults.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct ComparisonArgument {
    permutations: Option<usize>,
    seed: Option<u64>,
    tolerance: Option<f64>,
    scale: bool,
    transforms: Option<Vec<TransformArgument>>,
    bandwidth: Option<f64>,
    normalize: Option<bool>,
    depth: Option<usize>,
}

/// The squared MMD and the p-value.
#[pyfunction]
pub fn two_sample_test(
    py: Python<'_>,
    x: Paths<'_>,
    y: Paths<'_>,
    options: ComparisonArgument,
) -> Result<(f64, f64)> {
    let usual = Comparison::default();
    let comparison = Comparison {
        permutations: options.permutations.unwrap_or(usual.permutations),
        seed: options.seed.unwrap_or(usual.seed),
        tolerance: options.tolerance.unwrap_or(usual.tolerance),
        scale: options.scale,
        transforms: options.transforms.map(transforms).transpose()?,
        bandwidth: options.bandwidth,
        normalize: options.normalize,
        depth: options.depth,
    };
    let x = x.view()?;
    let y = y.view()?;
    let test = run(py, || Ok(comparison.test(x, y)?))?;
    Ok((test.mmd, test.p_value))
}
