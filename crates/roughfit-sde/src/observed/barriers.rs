//! Replacing "the extreme passed the level" by its chance, given the path at the grid's points.
//!
//! The formula's mean is unchanged. But it is now continuous in the path, so Sobol points work well on
//! it and it can be differentiated (Glasserman, 2004, section 6.4).

use roughfit_compute::Function;

use super::{Barrier, Measure, Reader};
use crate::domain::{Domains, Side};
use crate::expression::{Expr, Node, Unary};

/// A formula is evaluated for each way in which its barriers may turn out.
const MAX_BARRIERS: usize = 4;

/// A comparison that is 1 if and only if a path has, or has not, passed a barrier.
struct Test<'g> {
    comparison: Expr<'g>,
    /// The slot of the extreme.
    slot: usize,
    barrier: Barrier,
    holds_if_passed: bool,
}

/// The mean of a formula over what its path does between the points of the grid, for the extremes that
/// it only compares with one fixed level. `parameters` is the number of slots that hold those.
pub(crate) fn condition_on_the_grid<'g>(
    formula: Expr<'g>,
    reader: &mut Reader<'g>,
    domains: &Domains,
    parameters: usize,
) -> Expr<'g> {
    let graph = formula.graph;
    let mut tests: Vec<Test<'g>> = (graph.comparisons(&[formula]).into_iter())
        .filter_map(|comparison| as_test(comparison, reader, parameters))
        .collect();
    tests.retain(|test| {
        let without = settle(formula, test, true);
        !graph.slots_of(&[without]).contains(&test.slot)
            && can_be_crossed(test, domains)
            && reader.has_noise(test.barrier.extreme.of)
    });
    tests.truncate(MAX_BARRIERS);
    mean_over(formula, &tests, reader)
}

fn mean_over<'g>(formula: Expr<'g>, tests: &[Test<'g>], reader: &mut Reader<'g>) -> Expr<'g> {
    let Some((test, others)) = tests.split_first() else { return formula };
    let survival = reader.observe(Measure::Survival(test.barrier));
    let if_clear = mean_over(settle(formula, test, false), others, reader);
    let if_passed = mean_over(settle(formula, test, true), others, reader);
    // What cannot happen may be undefined.
    let weighted = |chance: Expr<'g>, value: Expr<'g>| chance.gate(chance * value);
    weighted(survival, if_clear) + weighted(1.0 - survival, if_passed)
}

fn settle<'g>(formula: Expr<'g>, test: &Test<'g>, has_passed: bool) -> Expr<'g> {
    let outcome = formula.constant(f64::from(has_passed == test.holds_if_passed));
    formula.graph.replace(&[formula], |own| (own.id == test.comparison.id).then_some(outcome))[0]
}

fn as_test<'g>(comparison: Expr<'g>, reader: &Reader<'g>, parameters: usize) -> Option<Test<'g>> {
    let graph = comparison.graph;
    let Node::Binary(_, lesser, greater) = comparison.node() else { return None };
    let orders = [(lesser, greater, Side::Lower), (greater, lesser, Side::Upper)];
    orders.into_iter().find_map(|(own, level, place)| {
        let (own, level) = match graph.get(own).node() {
            Node::Unary(Unary::Function(Function::Exp), inner) => (inner, graph.get(level).ln().id),
            _ => (own, level),
        };
        let Node::Slot(slot) = graph.get(own).node() else { return None };
        let observation = reader.found.iter().find(|known| known.slot == slot)?;
        let Measure::Extreme(extreme) = observation.measure else { return None };
        let is_fixed = graph.variables(&[graph.get(level)]).is_empty()
            && graph.slots_of(&[graph.get(level)]).iter().all(|&slot| slot < parameters);
        // `min < level` holds once the level is passed, and `level < min` until it is touched.
        let holds_if_passed = extreme.side == place;
        let barrier = Barrier { extreme, level, touch_counts: !holds_if_passed };
        is_fixed.then_some(Test { comparison, slot, barrier, holds_if_passed })
    })
}

/// A Brownian bridge would cross a level that lies on the edge of the domain, where the path cannot.
fn can_be_crossed(test: &Test<'_>, domains: &Domains) -> bool {
    let graph = test.comparison.graph;
    let Barrier { extreme, level, .. } = test.barrier;
    let both = [graph.get(extreme.of), graph.get(level)];
    let bounds = graph.bounds(&both).over(|variable| domains.of_variable(variable));
    bounds[0].low < bounds[1].low && bounds[1].high < bounds[0].high
}
