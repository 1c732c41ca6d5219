//! The kinds of model, and the options that choose one.

use roughfit_path::Transform;

use crate::error::{Error, ModelOption};

const DEFAULT_DEPTH: usize = 4;

/// What kind of model to fit. [`ModelOptions`] makes the kinds that have settings.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum ModelKind {
    /// Ridge on pooled sliding log signatures, dyadic signatures and a coarse profile of each
    /// series. Simpler models compete with it by their leave-one-out errors.
    #[default]
    Auto,
    /// The signature of each whole path.
    #[non_exhaustive]
    Signature {
        /// The depth.
        depth: usize,
        /// Whether to take the log signature.
        log: bool,
        /// Applied first.
        transforms: Vec<Transform>,
        /// Whether to fit by plain least squares, as the paper does, instead of ridge.
        least_squares: bool,
    },
    /// Kernel ridge with the normalised signature kernel, on paths scaled to unit size. It takes
    /// at most 10,000 paths.
    #[non_exhaustive]
    Kernel {
        /// Applied first.
        transforms: Vec<Transform>,
        /// That of an RBF static kernel on the scaled paths. Without it, the static kernel is linear.
        bandwidth: Option<f64>,
    },
}

/// A kind of model as users give it, with whatever they leave out implied.
///
/// ```
/// use roughfit_model::{ModelKind, ModelOptions};
///
/// let mut options = ModelOptions::default();
/// options.depth = Some(3);
/// assert!(matches!(options.kind()?, ModelKind::Signature { depth: 3, log: false, .. }));
/// # Ok::<(), roughfit_model::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ModelOptions {
    /// `auto`, `signature`, `log-signature` or `kernel`. By default, the first that takes all the
    /// options given.
    pub model: Option<String>,
    /// For signatures. By default, 4.
    pub depth: Option<usize>,
    /// By default time and, for the kernel, a base point too.
    pub transforms: Option<Vec<Transform>>,
    /// For signatures.
    pub least_squares: bool,
    /// For the kernel.
    pub bandwidth: Option<f64>,
}

impl ModelOptions {
    /// Refuses an option that the kind would ignore.
    pub fn kind(self) -> Result<ModelKind, Error> {
        let Self { model, depth, transforms, least_squares, bandwidth } = self;
        let implied = match bandwidth {
            Some(_) => "kernel",
            None if depth.is_some() || transforms.is_some() || least_squares => "signature",
            None => "auto",
        };
        let name = model.map_or(implied.to_owned(), |name| name.to_lowercase().replace('_', "-"));
        let given = [
            (ModelOption::Depth, depth.is_some()),
            (ModelOption::LeastSquares, least_squares),
            (ModelOption::Bandwidth, bandwidth.is_some()),
            (ModelOption::Transforms, transforms.is_some()),
        ];
        let kind = match name.as_str() {
            "auto" => ModelKind::Auto,
            "signature" | "log-signature" => ModelKind::Signature {
                depth: depth.unwrap_or(DEFAULT_DEPTH),
                log: name == "log-signature",
                transforms: transforms.unwrap_or(vec![Transform::Time]),
                least_squares,
            },
            "kernel" => ModelKind::Kernel {
                transforms: transforms.unwrap_or(vec![Transform::Time, Transform::BasePoint]),
                bandwidth,
            },
            _ => return Err(Error::UnknownModel { name }),
        };
        match given.into_iter().find(|&(option, is_given)| is_given && !kind.takes(option)) {
            Some((option, _)) => Err(Error::Inapplicable { option }),
            None => Ok(kind),
        }
    }
}

impl ModelKind {
    fn takes(&self, option: ModelOption) -> bool {
        match self {
            Self::Auto => false,
            Self::Signature { .. } => option != ModelOption::Bandwidth,
            Self::Kernel { .. } => {
                matches!(option, ModelOption::Transforms | ModelOption::Bandwidth)
            }
        }
    }
}
