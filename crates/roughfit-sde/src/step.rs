//! One step, with the checks on it, compiled for the machine.

mod events;
mod geometric;
mod leap;
mod matched;
mod measures;
mod strain;

use std::ops::Range;

use roughfit_compute::simd::{f64x8, prelude::*};
use roughfit_compute::{LANES, Lanes};

use self::geometric::Variation;
pub(crate) use self::leap::Leap;
use self::measures::Measures;
pub(crate) use self::measures::{Look, closed};
pub(crate) use self::strain::Care;
use crate::coefficients::{Coefficients, Vector, plus};
use crate::domain::Domains;
use crate::expression::{Expr, Interval, Paths, Program, Row};
use crate::jumps::Update;
use crate::noise::Clock;
use crate::scheme::{Roughness, Step};
use crate::sensitivity::Tangents;
use crate::{Error, Policy, Scheme};

/// A jump within this share of a step from its end is made there. No part of a step is a smaller share.
const JUMP_MARGIN: f64 = 1e-6;

/// What kind of step to compile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StepKind {
    pub scheme: Scheme,
    pub care: Care,
    pub roughness: Roughness,
    /// Its length, unless that varies and is read from the clock.
    pub dt: Option<f64>,
    /// The number of the scheme's extra values that the driver supplies.
    pub extras: usize,
    pub purpose: Purpose,
}

/// What paths are made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Paths,
    /// The means of formulas. A step then follows what those observe, and need only be right in law.
    Means(Look),
}

/// The machine's first rows are the states, the [`Clock`], the noise's inputs, and the slots.
///
/// Each check is a list of rows that must not be negative after the step.
#[derive(Clone, Debug)]
pub(crate) struct Stepper {
    pub program: Program,
    pub states: usize,
    pub inputs: Range<usize>,
    pub reads_time: bool,
    /// The rows in which the program leaves the new states.
    pub next: Vec<usize>,
    /// The slots that a step changes.
    pub carried: Vec<Carried>,
    /// The step is too long for the coefficients where it starts.
    pub strains: Vec<usize>,
    /// It starts so far out that the path has exploded.
    pub runaways: Vec<usize>,
    /// It has crossed an edge that the equation never crosses.
    pub edges: Vec<usize>,
    /// It has crossed a pole.
    pub poles: Vec<usize>,
    /// It has crossed a stopping boundary, or made a root or a logarithm undefined.
    pub margins: Vec<usize>,
    /// All of these together.
    checks: Vec<usize>,
    /// If steps are cut where jumps fall, the row of the share of the step before the first.
    jump_share: Option<usize>,
}

/// The row of a slot, and the one in which a program leaves its next value. That may be a state's
/// own row, so slots change before the states do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Carried {
    pub row: usize,
    pub next: usize,
}

impl Carried {
    /// Takes the rows of the updates' values, in a program that was compiled with them.
    fn all(program: &Program, updates: &[Update<'_>], rows: Vec<usize>) -> Vec<Self> {
        let slots = updates.iter().map(|&(slot, _)| program.first_slot + slot);
        slots.zip(rows).map(|(row, next)| Self { row, next }).collect()
    }
}

fn values_of<'g>(updates: &[Update<'g>]) -> Vec<Expr<'g>> {
    updates.iter().map(|&(_, value)| value).collect()
}

/// The states after a step, before any boundary acts.
fn propose<'g>(
    c: &Coefficients<'g>,
    domains: &Domains,
    step: &Step<'g>,
    kind: StepKind,
) -> Vector<'g> {
    if kind.purpose == Purpose::Paths {
        return plus(&step.y, &kind.scheme.change(c, step));
    }
    if domains.has_matched_states() {
        return matched::propose(c, domains, step);
    }
    // The extra values are not the scheme's.
    let changes = kind.scheme.change(c, &Step { extra: Vec::new(), ..step.clone() });
    let mut proposals = plus(&step.y, &changes);
    let variation = match kind.scheme {
        Scheme::Euler => Variation::Expected(step.dt),
        Scheme::Milstein => Variation::Realised(&step.dw),
        Scheme::TamedEuler | Scheme::Heun | Scheme::Sra1 | Scheme::WongZakai => return proposals,
    };
    for state in (0..c.states()).filter(|&state| domains.shuns_zero(state)) {
        let loadings = c.at(&c.loadings(state), step.t, &step.y);
        let in_logarithms =
            geometric::advance(c, step.y[state], changes[state], &loadings, variation);
        proposals[state] = in_logarithms.unwrap_or(proposals[state]);
    }
    proposals
}

impl Stepper {
    pub fn new(
        c: &Coefficients<'_>,
        domains: &Domains,
        tangents: &Tangents,
        kind: StepKind,
    ) -> Result<Self, Error> {
        let graph = c.graph;
        let states = c.states();
        let noises = c.diffusion.len();
        let inputs = states + Clock::ROWS..states + Clock::ROWS + noises + kind.extras;
        let variables = |rows: Range<usize>| rows.map(|row| graph.variable(row)).collect();
        // As `end - t`, the length would shrink when a stage's time is put in for `t`.
        let dt_row = states + Clock::LENGTH;
        let step = Step {
            y: variables(0..states),
            t: graph.variable(states + Clock::START),
            end: graph.variable(states + Clock::END),
            dt: kind.dt.map_or_else(|| graph.variable(dt_row), |dt| graph.constant(dt)),
            dw: variables(inputs.start..inputs.start + noises),
            extra: variables(inputs.start + noises..inputs.end),
            roughness: kind.roughness,
        };

        let measures = match kind.purpose {
            Purpose::Paths => None,
            Purpose::Means(look) => Some(Measures { c, domains, step: &step, look }),
        };
        let proposals = propose(c, domains, &step, kind);
        let arrivals = measures.as_ref().map_or(proposals.clone(), |own| own.absorb(&proposals));
        let mut next = Vec::new();
        let mut edges = Vec::new();
        let mut stops = Vec::new();
        for (state, domain) in domains.states.iter().enumerate() {
            let y = domain.boundary.enforce(step.y[state], arrivals[state]);
            next.push(y);
            for edge in &domain.edges {
                if edge.declared && domain.boundary.policy == Policy::Stop {
                    stops.push(edge.margin(y));
                } else if !edge.declared && !edge.is_root {
                    edges.push(edge.margin(y));
                }
            }
        }

        let bound = |variable: usize| match variable {
            _ if variable == dt_row => Interval { low: 0.0, high: f64::INFINITY },
            _ if variable < inputs.start => domains.of_variable(variable),
            _ => Interval::ALL,
        };
        // A check that holds throughout the domains costs nothing at run time.
        let unproved = |checks: Vec<_>| -> Vec<Expr<'_>> {
            let bounds = graph.bounds(&checks).over(bound);
            let with_bounds = checks.into_iter().zip(bounds);
            with_bounds.filter(|(_, bound)| bound.low < 0.0).map(|(check, _)| check).collect()
        };
        let checks = strain::checks(c, domains, &step, &proposals, kind);
        let mut jump_shares = Vec::new();
        let mut strains = c.at(&unproved(checks.strains), step.t, &step.y);
        let runaways = c.at(&checks.runaways, step.t, &step.y);
        let divisors = domains.poles(c);
        let ends =
            c.at(&divisors, step.t, &step.y).into_iter().zip(c.at(&divisors, step.end, &next));
        let poles: Vec<_> = ends.map(|(before, after)| before * after).collect();
        let mut margins = c.at(&unproved(c.conditions()), step.end, &next);
        margins.extend(stops);
        let mut updates = tangents.after(graph, &next);
        updates.extend(measures.iter().flat_map(|own| own.updates(&next, tangents)));
        if let Some(jumps) = &c.sde.jumps {
            let of_jumps = jumps.after_step(c, &step, &next, kind.scheme.drift_order());
            let left = of_jumps.iter().find(|(slot, _)| *slot == jumps.allowance);
            if let Some(&(_, left)) = left.filter(|_| c.sde.observed.times_jumps) {
                let share = jumps.share_before_jump(left);
                strains.push(share - (1.0 - JUMP_MARGIN));
                jump_shares.push(share);
            }
            updates.extend(of_jumps);
            margins.extend(c.at(&unproved(jumps.rates(graph)), step.t, &step.y));
        }
        let values = values_of(&updates);

        let outputs =
            [&next[..], &values, &strains, &runaways, &edges, &poles, &margins, &jump_shares]
                .concat();
        graph.check_size()?;
        let program = graph.compile(inputs.end, &outputs);
        let mut rows = program.outputs.as_slice();
        let checks = rows[states + values.len()..rows.len() - jump_shares.len()].to_vec();
        let mut take = |own: &[Expr<'_>]| rows.split_off(..own.len()).unwrap_or_default().to_vec();
        Ok(Self {
            states,
            reads_time: graph
                .variables(&outputs)
                .iter()
                .any(|row| (states..inputs.start).contains(row)),
            next: take(&next),
            carried: Carried::all(&program, &updates, take(&values)),
            strains: take(&strains),
            runaways: take(&runaways),
            edges: take(&edges),
            poles: take(&poles),
            margins: take(&margins),
            jump_share: take(&jump_shares).pop(),
            checks,
            inputs,
            program,
        })
    }

    /// For each path, the share of the step that was just tried at which to cut it: a half, or just
    /// after a jump.
    pub fn cuts(&self, rows: &[Row]) -> Row {
        let mut cuts = Row::splat(0.5);
        if let Some(row) = self.jump_share {
            for (cut, &share) in cuts.values_mut().iter_mut().zip(rows[row].values()) {
                if share < 1.0 - JUMP_MARGIN {
                    *cut = (share * (1.0 + 0.5 * JUMP_MARGIN)).max(JUMP_MARGIN);
                }
            }
        }
        cuts
    }

    /// Among the first `PARTS` of a row, the paths that fail some check or pass the `bound`.
    #[inline(always)]
    pub fn unsound<S: Simd, const PARTS: usize>(&self, simd: S, rows: &[Row], bound: f64) -> Paths {
        let bound = f64x8::splat(simd, bound);
        let mut sound = [bound.simd_le(bound); PARTS];
        for &row in &self.next {
            for (sound, part) in sound.iter_mut().zip(&rows[row].0) {
                *sound &= part.vector(simd).abs().simd_le(bound);
            }
        }
        for &row in &self.checks {
            for (sound, part) in sound.iter_mut().zip(&rows[row].0) {
                *sound &= part.vector(simd).simd_ge(0.0);
            }
        }
        let mut bits = 0;
        for (part, sound) in sound.into_iter().enumerate() {
            bits |= (!sound).to_bitmask() << (part * LANES);
        }
        Paths::from_bits(bits)
    }

    /// Moves the first `PARTS` of each state, and of each slot that changes, to its new value.
    #[inline(always)]
    pub fn commit<const PARTS: usize>(&self, rows: &mut [Row]) {
        let mut take = |row: usize, next: usize| {
            let new: [Lanes; PARTS] = std::array::from_fn(|part| rows[next].0[part]);
            rows[row].0[..PARTS].copy_from_slice(&new);
        };
        for &Carried { row, next } in &self.carried {
            take(row, next);
        }
        for (state, &next) in self.next.iter().enumerate() {
            take(state, next);
        }
    }
}
