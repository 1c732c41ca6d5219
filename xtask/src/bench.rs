//! Setting up the benchmarks, which `bench/` holds, and measuring the machine's peak.

use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use roughfit_compute::simd::prelude::*;
use roughfit_compute::vectorized;
use roughfit_report::bar_chart;

use crate::files::Files;
use crate::root;

fn execute(command: &mut Command) -> Result<()> {
    let status = command
        .current_dir(root())
        .status()
        .with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

pub fn run(groups: &[String]) -> Result<()> {
    let environment = root().join("target/bench-env");
    let python = environment.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        execute(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
    }
    let install = |arguments: &[&str]| {
        execute(Command::new(&python).args(["-m", "pip", "install", "--quiet"]).args(arguments))
    };
    install(&["-r", "xtask/bench/requirements.txt"])?;
    // iisignature builds against the NumPy that is already there.
    install(&["--no-build-isolation", "iisignature==0.24"])?;
    install(&["--force-reinstall", "--no-deps", "./crates/roughfit-python"])?;
    execute(Command::new(env!("CARGO")).args([
        "build",
        "--release",
        "--quiet",
        "--package",
        "roughfit-cli",
    ]))?;
    let mut bench = Command::new(&python);
    // These would hold NumPy to a slower kernel than its users get.
    bench.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
    execute(bench.env("XTASK", std::env::current_exe()?).args(["-m", "xtask.bench"]).args(groups))?;
    if groups.is_empty() { draw_summary() } else { Ok(()) }
}

/// Draws the page's first table.
fn draw_summary() -> Result<()> {
    let docs = root().join("docs");
    let page = std::fs::read_to_string(docs.join("performance.md"))?;
    let table = page
        .lines()
        .skip_while(|line| !line.starts_with('|'))
        .take_while(|line| line.starts_with('|'));
    let bar = |line: &str| {
        let [_, feature, ratio, ..] = line.split('|').map(str::trim).collect::<Vec<_>>()[..] else {
            return None;
        };
        Some((format!("{feature}: {ratio}"), ratio.strip_suffix('x')?.parse().ok()?))
    };
    // Their ratio grows without limit as the tolerance falls, and would dwarf the other bars.
    let table = table.filter(|line| !line.starts_with("| Expectations |"));
    let mut files = Files::default();
    files.add(
        "performance.svg",
        bar_chart(&table.filter_map(bar).collect::<Vec<_>>(), "Times as fast as the peer"),
    );
    files.write(&docs)
}

/// `f64` multiply-adds a second on all cores, from independent sums that stay in registers.
pub fn peak() -> f64 {
    const SUMS: usize = 12;
    const ROUNDS: usize = 50_000_000;
    #[inline(always)]
    fn rate<S: Simd>(simd: S) -> f64 {
        let x = S::f64s::splat(simd, black_box(0.5));
        let (mut sums, start) = (black_box([x; SUMS]), Instant::now());
        for _ in 0..ROUNDS {
            for sum in &mut sums {
                *sum = sum.mul_add(x, x);
            }
        }
        black_box(sums.map(|sum| sum[0]));
        (SUMS * ROUNDS * S::f64s::LEN) as f64 / start.elapsed().as_secs_f64()
    }
    std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> =
            (0..cores).map(|_| scope.spawn(|| vectorized!(|simd| rate(simd)))).collect();
        workers.into_iter().filter_map(|worker| worker.join().ok()).sum()
    })
}
