//! Simulating paths that have their own parameters and starts.

use std::ops::Range;

use crate::expression::Interval;
use crate::{Error, Input, Run, Sde, Settings, Simulator};

/// Some paths of an equation, with other values of its parameters and starts. The step is compiled
/// once, unless the values move the edges of the states.
///
/// ```
/// use roughfit_sde::{Calculus, Sde, Settings, Sweep};
///
/// let sde = Sde::parse(&["dY = k*dt"], Calculus::Ito, &[("Y", 0.0)], &[("k", 1.0)])?;
/// let sweep = Sweep::new(&sde, &Settings::new(1.0, 4), 0..3, &[("k", &[2.0, 3.0, 4.0])])?;
/// assert_eq!(sweep.run(1..3)?.terminal, [3.0, 4.0]);
/// # Ok::<(), roughfit_sde::Error>(())
/// ```
#[derive(Debug)]
pub struct Sweep<'a> {
    paths: Range<usize>,
    /// The names that have a value for each path.
    varied: Vec<(&'a str, &'a [f64])>,
    route: Route,
}

#[derive(Debug)]
enum Route {
    /// One step serves all of the values.
    Together(Box<Simulator>),
    /// A step is compiled for each stretch of paths that share their values.
    Apart(Box<Sde>, Settings),
}

impl<'a> Sweep<'a> {
    /// Each name among the `values` has one value, or one for each of the `paths`.
    pub fn new(
        sde: &Sde,
        settings: &Settings,
        paths: Range<usize>,
        values: &[(&'a str, &'a [f64])],
    ) -> Result<Self, Error> {
        let mut shared = Vec::new();
        let mut varied = Vec::new();
        for (index, &(name, own)) in values.iter().enumerate() {
            sde.value(name)?;
            if values[..index].iter().any(|&(earlier, _)| earlier == name) {
                return Err(Error::name(name, "is given twice"));
            }
            match *own {
                [value] => shared.push((name, value)),
                _ if own.len() != paths.len() => {
                    let name = name.to_owned();
                    return Err(Error::Values { name, found: own.len(), paths: paths.len() });
                }
                [] => {}
                _ => varied.push((name, own)),
            }
        }
        let changed = if shared.is_empty() { None } else { Some(sde.with_values(&shared)?) };
        let sde = changed.as_ref().unwrap_or(sde);

        let input = |&(name, values): &(&str, &[f64])| Input {
            name: name.to_owned(),
            range: Interval::spanning(values),
        };
        let at_once = Settings { inputs: varied.iter().map(input).collect(), ..settings.clone() };
        let route = match Simulator::new(sde, &at_once) {
            Err(Error::EdgesVary { .. }) => Route::Apart(Box::new(sde.clone()), settings.clone()),
            simulator => Route::Together(Box::new(simulator?)),
        };
        Ok(Self { paths, varied, route })
    }

    /// Simulates some of its paths. With none, the run still tells its scheme and its number of points.
    ///
    /// Panics if they are not among its own.
    pub fn run(&self, paths: Range<usize>) -> Result<Run, Error> {
        let first = self.paths.start;
        assert!(first <= paths.start && paths.end <= self.paths.end, "the paths are the sweep's");
        match &self.route {
            Route::Together(simulator) => {
                let own = paths.start - first..paths.end - first;
                let columns = self.varied.iter().map(|&(_, values)| &values[own.clone()]);
                simulator.run_with(paths, &columns.collect::<Vec<_>>())
            }
            Route::Apart(sde, settings) => self.run_apart(sde, settings, paths),
        }
    }

    fn run_apart(&self, sde: &Sde, settings: &Settings, paths: Range<usize>) -> Result<Run, Error> {
        let values_of = |path: usize| -> Vec<(&str, f64)> {
            let own = path - self.paths.start;
            self.varied.iter().map(|&(name, values)| (name, values[own])).collect()
        };
        let simulator_of = |path| Simulator::new(&sde.with_values(&values_of(path))?, settings);
        let mut all = simulator_of(self.paths.start)?.run([])?;
        let indices: Vec<usize> = paths.collect();
        for stretch in indices.chunk_by(|&a, &b| values_of(a) == values_of(b)) {
            all.append(simulator_of(stretch[0])?.run(stretch.iter().copied())?)?;
        }
        Ok(all)
    }
}

impl Sde {
    /// Simulates all of a [`Sweep`].
    ///
    /// ```
    /// use roughfit_sde::{Calculus, Sde, Settings};
    ///
    /// let sde = Sde::parse(&["dY = k*dt"], Calculus::Ito, &[("Y", 0.0)], &[("k", 1.0)])?;
    /// let run = sde.simulate(&Settings::new(1.0, 4), 0..2, &[("Y", &[10.0]), ("k", &[2.0, 3.0])])?;
    /// assert_eq!(run.terminal, [12.0, 13.0]);
    /// # Ok::<(), roughfit_sde::Error>(())
    /// ```
    pub fn simulate(
        &self,
        settings: &Settings,
        paths: Range<usize>,
        values: &[(&str, &[f64])],
    ) -> Result<Run, Error> {
        Sweep::new(self, settings, paths.clone(), values)?.run(paths)
    }
}
