//! The kinds of model, and the options that choose one.

use roughfit_path::Transform;

use crate::Error;

/// What kind of model to fit.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum ModelKind {
    /// Ridge on pooled sliding log signatures, dyadic signatures and a coarse profile of each
    /// series. Simpler models compete with it by their leave-one-out errors.
    #[default]
    Auto,
    /// The signature of each whole path.
    Signature {
        /// The depth.
        depth: usize,
        /// Whether to take the log signature.
        log: bool,
        /// Applied first. A time transform at their head takes irregular times as they are.
        transforms: Vec<Transform>,
        /// Whether to fit by plain least squares, as the paper does, instead of ridge.
        least_squares: bool,
    },
    /// Kernel ridge with the normalised signature kernel, on paths scaled to unit size. It takes
    /// at most 10,000 paths.
    Kernel {
        /// Applied first, as above.
        transforms: Vec<Transform>,
        /// That of an RBF static kernel on the scaled paths. Without it, the static kernel is linear.
        bandwidth: Option<f64>,
    },
}

/// A kind of model as users give it, with whatever they leave out implied.
///
/// ```
/// use roughfit_experiment::{ModelKind, ModelOptions};
///
/// let options = ModelOptions { depth: Some(3), ..ModelOptions::default() };
/// assert!(matches!(options.kind()?, ModelKind::Signature { depth: 3, log: false, .. }));
/// # Ok::<(), roughfit_experiment::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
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
        let model = model.map_or(implied.to_owned(), |name| name.to_lowercase().replace('_', "-"));
        let (log, or_usual) =
            (model == "log-signature", |usual| transforms.clone().unwrap_or(usual));
        let kind = match model.as_str() {
            "auto" => ModelKind::Auto,
            "signature" | "log-signature" => {
                let (depth, transforms) = (depth.unwrap_or(4), or_usual(vec![Transform::Time]));
                ModelKind::Signature { depth, log, transforms, least_squares }
            }
            "kernel" => {
                let transforms = or_usual(vec![Transform::Time, Transform::BasePoint]);
                ModelKind::Kernel { transforms, bandwidth }
            }
            _ => {
                let problem = "must be auto, signature, log-signature or kernel";
                return Err(Error::Key { key: "model", problem });
            }
        };
        let (is_signature, only) = (log || model == "signature", "needs a signature model");
        Error::require(is_signature || depth.is_none(), "depth", only)?;
        Error::require(is_signature || !least_squares, "least_squares", only)?;
        Error::require(
            model == "kernel" || bandwidth.is_none(),
            "bandwidth",
            "needs a kernel model",
        )?;
        let problem = "need a signature or a kernel model";
        Error::require(model != "auto" || transforms.is_none(), "transforms", problem)?;
        Ok(kind)
    }
}
