//! An equation as data.

use std::collections::BTreeMap;

use roughfit_sde::{Boundary, Calculus, Definition, Jump, Policy, Sde, Table, Volterra};
use serde::{Deserialize, Serialize};

use crate::Error;

/// The `[sde]` table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SdeSpec {
    /// One for each state; see [`Sde::parse`].
    pub equations: Vec<String>,
    /// The integral in which they are meant.
    pub calculus: Calculus,
    /// Each state's value at time 0.
    pub initial: BTreeMap<String, f64>,
    /// Named constants, which the target and the filter may use too.
    #[serde(default)]
    pub parameters: BTreeMap<String, f64>,
    /// The noises' correlation matrix.
    pub correlation: Option<Vec<Vec<f64>>>,
    /// The states that are confined.
    #[serde(default)]
    pub boundaries: BTreeMap<String, BoundarySpec>,
    /// Declares that the noise commutes.
    #[serde(default)]
    pub commutative: bool,
    /// Functions that are given by their values.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tables: BTreeMap<String, TableSpec>,
    /// Counting processes, such as `N` in `dN`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub jumps: BTreeMap<String, JumpSpec>,
    /// Gaussian Volterra processes.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub volterra: BTreeMap<String, VolterraSpec>,
}

/// A state's entry in `[sde.boundaries]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct BoundarySpec {
    /// The lower end, if any.
    pub lower: Option<f64>,
    /// The upper end, if any.
    pub upper: Option<f64>,
    /// What happens past an end.
    pub policy: Policy,
}

/// An entry in `[sde.tables]`; see [`Table`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TableSpec {
    /// The knots of each variable.
    pub axes: Numbers,
    /// With two variables, a row for each knot of the first.
    pub values: Numbers,
}

/// A list of numbers, or a list of such lists.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a table's axes and values are lists of numbers, or lists of those")]
pub enum Numbers {
    /// One list.
    List(Vec<f64>),
    /// Several.
    Rows(Vec<Vec<f64>>),
}

/// An entry in `[sde.jumps]`; see [`Jump`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct JumpSpec {
    /// The mean number of jumps in a unit of time.
    pub rate: Term,
    /// What each jump draws.
    #[serde(default)]
    pub sizes: BTreeMap<String, Term>,
}

/// A formula, which needs no quotes if it is a number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a jump's rate and sizes are numbers or formulas")]
pub enum Term {
    /// A constant.
    Number(f64),
    /// Its text.
    Formula(String),
}

/// An entry in `[sde.volterra]`; see [`Volterra`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct VolterraSpec {
    /// The noise that it integrates, such as `W2`.
    pub noise: String,
    /// Between 0 and 1.
    pub hurst: f64,
}

impl SdeSpec {
    /// The equation that this describes.
    pub fn build(&self) -> Result<Sde, Error> {
        let mut sde = self.definition()?.build()?;
        if let Some(matrix) = &self.correlation {
            sde = sde.with_correlation(matrix)?;
        }
        for (state, &BoundarySpec { lower, upper, policy }) in &self.boundaries {
            let lower = lower.unwrap_or(f64::NEG_INFINITY);
            let upper = upper.unwrap_or(f64::INFINITY);
            sde = sde.with_boundary(state, Boundary { lower, upper, policy })?;
        }
        Ok(if self.commutative { sde.with_commutative_noise() } else { sde })
    }

    fn definition(&self) -> Result<Definition, Error> {
        let mut definition = Definition::new(&self.equations, self.calculus);
        for (state, &value) in &self.initial {
            definition = definition.start(state, value);
        }
        for (name, &value) in &self.parameters {
            definition = definition.parameter(name, value);
        }
        for (name, table) in &self.tables {
            let table = Table::of_rows(table.axes.rows(), table.values.rows());
            let table = table.map_err(roughfit_sde::Error::within("table", name))?;
            definition = definition.table(name, table);
        }
        for (name, spec) in &self.jumps {
            let mut jump = Jump::new(&spec.rate.text()?);
            for (size, formula) in &spec.sizes {
                jump = jump.size(size, &formula.text()?);
            }
            definition = definition.jump(name, jump);
        }
        for (name, process) in &self.volterra {
            definition = definition.volterra(name, Volterra::new(&process.noise, process.hurst));
        }
        Ok(definition)
    }
}

impl Numbers {
    fn rows(&self) -> &[Vec<f64>] {
        match self {
            Self::List(list) => std::slice::from_ref(list),
            Self::Rows(rows) => rows,
        }
    }
}

impl Term {
    fn text(&self) -> Result<String, Error> {
        match self {
            Self::Number(number) => {
                Error::require(number.is_finite(), "jumps", "need finite rates and sizes")?;
                Ok(number.to_string())
            }
            Self::Formula(text) => Ok(text.clone()),
        }
    }
}
