//! Choosing how paths go into lanes, by a model of cycles per eight lanes.
//!
//! The choice depends on the sizes alone, never on the number of threads, so results do not either.

use roughfit_compute::{LANES, Lanes, for_each};

use super::Engine;
use super::recovery::{LaneSet, MIN_STEPS};
use crate::{Error, Shape};

/// Longer runs are cut into pieces, which bounds rounding errors and feeds all cores.
const MAX_LANE_STEPS: usize = 4096;
/// The most coefficients for which a thread keeps eight whole tensors.
const MAX_LANE_SLOTS: usize = (256 << 20) / size_of::<Lanes>();
/// Past this many coefficients, eight tensors no longer fit in cache.
const CACHED_SLOTS: f64 = 1.5e5;
/// Cycles to recover a word from others, and (amortised over calls) to find its rule.
const RECOVERY: f64 = 25.0;
const RULE_SEARCH: f64 = 60.0;
/// Up to this many words, finding the rules takes under a millisecond, once.
const FREE_SEARCH: f64 = 1500.0;
/// Cycles to set up the buffers of one group of pieces for a gradient.
const GRADIENT_BUFFERS: f64 = 1e4;
/// A gradient keeps each piece's signature, so it makes no more groups than this.
const MAX_GRADIENT_GROUPS: usize = 16;

/// Which words are carried along a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Carry {
    Everything,
    /// Little more than the Lyndon words. The others are recovered from them.
    Few,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Task {
    /// Up to eight whole paths.
    Lanes { paths: usize, carry: Carry },
    /// One path, in eight pieces for each group.
    Pieces { groups: usize, carry: Carry },
    /// One path, with a lane for each prefix of this length.
    Spread { prefix: usize },
    /// One path at depth 2, by matrix products.
    Product,
}

impl Task {
    pub fn carry(self) -> Carry {
        match self {
            Self::Lanes { carry, .. } | Self::Pieces { carry, .. } => carry,
            Self::Spread { .. } | Self::Product => Carry::Everything,
        }
    }

    fn paths(self) -> usize {
        if let Self::Lanes { paths, .. } = self { paths } else { 1 }
    }
}

pub(super) struct Schedule {
    /// The paths, longest first, so that those sharing lanes are alike. None if already so.
    order: Option<Vec<usize>>,
    tasks: Vec<Task>,
    cycles: f64,
    /// Whether some task recovers words.
    pub recovers: bool,
}

impl Schedule {
    /// Finds the cheapest split of the sorted paths into groups and single paths.
    fn new(
        steps: &[usize],
        together: impl Fn(usize) -> (f64, Carry),
        alone: impl Fn(usize) -> (f64, Task),
    ) -> Self {
        let order = (!steps.is_sorted_by(|a, b| a >= b)).then(|| {
            let mut order: Vec<usize> = (0..steps.len()).collect();
            order.sort_by_key(|&path| std::cmp::Reverse(steps[path]));
            order
        });
        let count = steps.len();
        let length = |rank: usize| steps[order.as_ref().map_or(rank, |order| order[rank])];
        let mut tasks = Vec::with_capacity(count.div_ceil(LANES));
        let mut options = None;
        let mut options = |steps: usize| {
            let known = options.filter(|&(known, _, _)| known == steps);
            *options.insert(known.unwrap_or_else(|| (steps, together(steps), alone(steps))))
        };
        // Full groups of equal paths need no search.
        let (mut first, mut cycles) = (0, 0.0);
        while first + LANES <= count && length(first) == length(first + LANES - 1) {
            let (_, (shared, carry), (single, _)) = options(length(first));
            if shared > LANES as f64 * single {
                break;
            }
            tasks.push(Task::Lanes { paths: LANES, carry });
            (first, cycles) = (first + LANES, cycles + shared);
        }
        let count = count - first;
        let mut best = vec![(0.0, Task::Spread { prefix: 0 }); count + 1];
        for rank in (0..count).rev() {
            let (_, (shared, carry), (single, task)) = options(length(first + rank));
            let paths = LANES.min(count - rank);
            let (shared, single) = (shared + best[rank + paths].0, single + best[rank + 1].0);
            best[rank] = if shared <= single {
                (shared, Task::Lanes { paths, carry })
            } else {
                (single, task)
            };
        }
        let mut rank = 0;
        while rank < count {
            tasks.push(best[rank].1);
            rank += best[rank].1.paths();
        }
        let recovers = tasks.iter().any(|task| task.carry() == Carry::Few);
        Self { order, tasks, cycles: cycles + best[0].0, recovers }
    }

    /// Puts one item for each path into the tasks' order.
    fn arrange<Item>(&self, items: Vec<Item>) -> Vec<Item> {
        let Some(order) = &self.order else { return items };
        let mut items: Vec<_> = items.into_iter().map(Some).collect();
        order.iter().filter_map(|&path| items[path].take()).collect()
    }

    /// Runs each task on its share of the `inputs` and `outputs`, of which each path has one.
    /// Returns those of the paths that their tasks left in doubt.
    pub fn execute<Input: Copy + Sync, Output: Send, Scratch: Default>(
        &self,
        inputs: Vec<Input>,
        outputs: Vec<Output>,
        run: impl Fn(&mut Scratch, Task, &[Input], &mut [Output]) -> Result<LaneSet, Error> + Sync,
    ) -> Result<(Vec<Input>, Vec<Output>), Error> {
        let inputs = self.arrange(inputs);
        let mut outputs = self.arrange(outputs);
        let mut doubts = vec![LaneSet::default(); self.tasks.len()];
        let mut later_inputs = inputs.as_slice();
        let mut later_outputs = outputs.as_mut_slice();
        let shares = self.tasks.iter().zip(&mut doubts).map(|(&task, doubt)| {
            let inputs = later_inputs.split_off(..task.paths()).unwrap_or_default();
            let outputs = later_outputs.split_off_mut(..task.paths()).unwrap_or_default();
            (task, inputs, outputs, doubt)
        });
        for_each(shares, self.cycles, |scratch, (task, inputs, outputs, doubt)| {
            run(scratch, task, inputs, outputs).map(|lanes| *doubt = lanes)
        })?;
        if doubts.iter().all(|doubt| doubt.is_empty()) {
            return Ok(Default::default());
        }
        let in_doubt = (self.tasks.iter().zip(doubts))
            .flat_map(|(task, doubt)| (0..task.paths()).map(move |lane| doubt.contains(lane)));
        let paths = inputs.into_iter().zip(outputs).zip(in_doubt);
        Ok(paths.filter_map(|(path, in_doubt)| in_doubt.then_some(path)).unzip())
    }

    /// The same kind of task for all of so many paths, whatever it costs.
    #[cfg(test)]
    pub fn forced(task: Task, paths: usize) -> Self {
        let own_task = |first: usize| match task {
            Task::Lanes { carry, .. } => Task::Lanes { paths: LANES.min(paths - first), carry },
            Task::Pieces { .. } | Task::Spread { .. } | Task::Product => task,
        };
        let tasks = (0..paths).step_by(task.paths()).map(own_task).collect();
        Self { order: None, tasks, cycles: 0.0, recovers: task.carry() == Carry::Few }
    }
}

/// A step of a whole tensor: each word costs one multiply-add more than its height.
fn dense_step_cycles(channels: usize, depth: usize) -> f64 {
    let words = |length: usize| (channels as f64).powi(length as i32);
    // With many channels, even a short block of increments leaves the first-level cache.
    let rate = if channels > 48 { 2.5 } else { 1.3 };
    (1..=depth).map(|length| rate * words(length) * (depth - length + 1) as f64).sum()
}

/// A step with no word recovered.
pub(super) fn step_cycles(engine: &Engine) -> f64 {
    let loading = 4.0 * engine.channels as f64;
    loading
        + match &engine.algebra {
            Some(algebra) => dense_step_cycles(engine.channels, algebra.shape.depth()),
            None => engine
                .trie()
                .jobs
                .iter()
                .map(|job| f64::from(3 + 2 * job.height + job.leaves))
                .sum(),
        }
}

pub(super) fn spread_cycles(shape: Shape, prefix: usize, steps: usize) -> f64 {
    let (d, rest) = (shape.channels(), shape.depth() - prefix);
    let stem = 2.0 * (prefix * (shape.depth() + rest + 4)) as f64;
    let step = dense_step_cycles(d, rest) + stem + 3.0 * d as f64;
    let fixed = 1000.0 + 2.0 * per_group(shape.level(rest).end);
    shape.level(prefix).len().div_ceil(LANES) as f64 * (steps as f64 * step + fixed)
}

pub(super) fn product_cycles(channels: usize, steps: usize) -> f64 {
    let d = channels as f64;
    2000.0 + d * d + steps as f64 * d * (4.0 + d / 6.0)
}

/// Clearing the state and writing it out.
fn per_group(slots: usize) -> f64 {
    let slots = slots as f64;
    if slots > MAX_LANE_SLOTS as f64 {
        return f64::MAX.sqrt();
    }
    100.0 + slots * if slots > CACHED_SLOTS { 40.0 } else { 8.0 }
}

/// Multiplying the tensors of eight pieces.
fn joining(shape: Shape) -> f64 {
    let depth = shape.depth() as f64;
    LANES as f64 * (0.5 * depth * shape.size() as f64 + 15.0 * depth * depth)
}

/// Enough groups to keep pieces short. When paths are too few to fill the cores, more groups
/// follow for as long as each does more work than `overhead`.
fn groups(steps: usize, paths: usize, step: f64, overhead: f64) -> usize {
    let needed = steps.div_ceil(LANES * MAX_LANE_STEPS).max(1);
    let affordable = (steps as f64 * step / LANES as f64 / (overhead + 5e4)) as usize;
    let groups = needed.max((affordable / 2).max(affordable.min(2)).min(16 / paths));
    if groups > 1 { groups.next_multiple_of(2) } else { 1 }
}

/// What a schedule is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Work {
    Values,
    Gradients,
}

/// The cheapest tasks for paths of so many `steps`. They may carry as little as `least` says.
pub(super) fn plan(engine: &Engine, steps: &[usize], work: Work, least: Carry) -> Schedule {
    let gradient = work == Work::Gradients;
    let passes = if gradient { 6.0 } else { 1.0 };
    let (step, fixed) = (passes * step_cycles(engine), passes.min(3.0) * per_group(engine.slots()));
    let Some(shape) = engine.algebra.as_ref().map(|algebra| algebra.shape) else {
        return whole_paths(steps, step, fixed);
    };
    let (d, depth, size) = (shape.channels() as f64, shape.depth() as f64, shape.size() as f64);
    let recovered = if engine.readout.lyndon_top().is_some() { size / d } else { size };
    let recovery = passes.min(2.5) * RECOVERY * recovered;
    let joining = passes.min(4.0) * joining(shape) + if gradient { GRADIENT_BUFFERS } else { 0.0 };
    // Roughly one word in `depth` is a Lyndon word, and their prefixes are carried too.
    let saving = if d == 1.0 {
        0.0
    } else if !gradient && super::unrolled::kernel(shape).is_some() {
        0.75 * step
    } else {
        (recovered / size) * step * (1.0 - 1.1 / depth - 0.25 / d).max(0.0)
    };
    let total = steps.iter().map(|&steps| steps as f64).sum::<f64>() / LANES as f64;
    let may_recover =
        least == Carry::Few && (size <= FREE_SEARCH || total * saving > RULE_SEARCH * size);
    let run = |steps: usize| {
        let gain = steps as f64 * saving - recovery;
        let in_full = steps as f64 * step + fixed;
        if may_recover && gain > 0.0 && steps >= MIN_STEPS {
            (in_full - gain, Carry::Few)
        } else {
            (in_full, Carry::Everything)
        }
    };
    let together = |steps| {
        if steps > MAX_LANE_STEPS { (f64::INFINITY, Carry::Everything) } else { run(steps) }
    };
    let paths = steps.len();
    Schedule::new(steps, together, |steps| {
        let groups = groups(steps, paths, step - saving, fixed + joining + recovery);
        let groups = if gradient { groups.min(MAX_GRADIENT_GROUPS) } else { groups };
        let (cycles, carry) = run(steps.div_ceil(groups * LANES));
        let pieces = (groups as f64 * (cycles + joining), Task::Pieces { groups, carry });
        let product = (passes.min(2.5) * product_cycles(shape.channels(), steps), Task::Product);
        (1..shape.depth())
            .map(|prefix| (passes * spread_cycles(shape, prefix, steps), Task::Spread { prefix }))
            .chain((shape.depth() == 2 && steps > 0).then_some(product))
            .fold(pieces, |best, option| if option.0 < best.0 { option } else { best })
    })
}

/// Without the whole tensor, pieces cannot be joined.
fn whole_paths(steps: &[usize], step: f64, fixed: f64) -> Schedule {
    let never = (f64::INFINITY, Task::Spread { prefix: 0 });
    Schedule::new(steps, |steps| (steps as f64 * step + fixed, Carry::Everything), |_| never)
}
