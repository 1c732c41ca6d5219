//! Jumps, against closed forms.

use roughfit_sde::{
    Boundary, Calculus, Definition, Jump, Policy, Sde, Settings, Simulator, Status,
};
use roughfit_test_support::{assert_mean, assert_refused};

use crate::{column, mapped, run};

fn with_jump(equation: &str, start: f64, jump: Jump) -> Result<Sde, roughfit_sde::Error> {
    Definition::new(&[equation], Calculus::Ito).start("Y", start).jump("N", jump).build()
}

#[test]
fn a_call_in_merton_s_model_has_the_value_of_his_series() {
    let compensator = 0.1 * ((-0.9_f64 + 0.45 * 0.45 / 2.0).exp() - 1.0);
    let sde = Definition::new(&["dS = m*S*dt + 0.15*S*dW + S*(exp(J) - 1)*dN"], Calculus::Ito)
        .start("S", 100.0)
        .parameter("m", 0.05 - compensator)
        .jump("N", Jump::new("0.1").size("J", "normal(-0.9, 0.45)"));
    let ends = run(&sde.build().unwrap(), &Settings::new(0.25, 25), 400_000).terminal;
    assert_mean(&mapped(&ends, |s| (-0.0125_f64).exp() * (s - 100.0).max(0.0)), 4.391_246, 5e-3);
}

#[test]
fn a_long_step_holds_a_poisson_number_of_jumps() {
    let counts =
        run(&with_jump("dY = dN", 0.0, Jump::new("3")).unwrap(), &Settings::new(1.0, 1), 50_000);
    for (count, chance) in [(0.0, 1.0), (1.0, 3.0), (4.0, 81.0 / 24.0)] {
        assert_mean(
            &mapped(&counts.terminal, |n| f64::from(n == count)),
            chance * (-3_f64).exp(),
            0.0,
        );
    }
}

#[test]
fn each_law_of_sizes_has_its_moments() {
    for (law, mean, square) in [
        ("normal(1, 2)", 1.0, 5.0),
        ("uniform(1, 3)", 2.0, 13.0 / 3.0),
        ("exponential(0.5)", 0.5, 0.5),
    ] {
        let sde = with_jump("dY = J*dN", 0.0, Jump::new("2").size("J", law)).unwrap();
        let sums = run(&sde, &Settings::new(1.0, 3), 50_000).terminal;
        assert_mean(&sums, 2.0 * mean, 0.0);
        assert_mean(&mapped(&sums, |y| (y - 2.0 * mean).powi(2)), 2.0 * square, 0.0);
    }
}

#[test]
fn births_and_deaths_follow_the_state_even_within_one_step() {
    let sde = Definition::new(&["dY = dB - dD"], Calculus::Ito)
        .start("Y", 3.0)
        .jump("B", Jump::new("2*Y"))
        .jump("D", Jump::new("Y"));
    let sde = sde.build().unwrap();
    // Kendall's chance that one line has died out.
    let extinct = (1_f64.exp() - 1.0) / (2.0 * 1_f64.exp() - 1.0);
    for steps in [1, 20] {
        let sizes = run(&sde, &Settings::new(1.0, steps), 50_000).terminal;
        assert_mean(&sizes, 3.0 * 1_f64.exp(), 0.0);
        assert_mean(&mapped(&sizes, |y| f64::from(y == 0.0)), extinct.powi(3), 0.0);
    }
}

#[test]
fn a_hawkes_process_has_its_mean_count_on_long_steps_and_short() {
    let sde = Definition::new(&["dL = 8*(1 - L)*dt + 4*dN", "dC = dN"], Calculus::Ito)
        .start("L", 2.0)
        .start("C", 0.0)
        .jump("N", Jump::new("L"));
    let sde = sde.build().unwrap();
    // The rate starts at its stationary mean.
    for (steps, bias) in [(2, 0.1), (400, 0.03)] {
        let ends = run(&sde, &Settings::new(2.0, steps), 40_000).terminal;
        assert_mean(&column(&ends, 1, 2), 4.0, bias);
    }
}

#[test]
fn a_jump_decays_from_when_it_fell() {
    let sde = with_jump("dY = -2*Y*dt + 0.1*dW + dN", 0.0, Jump::new("6")).unwrap();
    let ends = run(&sde, &Settings::new(2.0, 16), 100_000).terminal;
    // Made at the ends of steps and left there, the jumps would give 0.38 more.
    assert_mean(&ends, 3.0 * (1.0 - (-4_f64).exp()), 0.03);
}

#[test]
fn a_jump_into_a_stiff_drift_is_not_thrown_back() {
    let sde = with_jump("dY = -Y^3*dt + 100*dN", 0.0, Jump::new("1")).unwrap();
    let ends = run(&sde, &Settings::new(1.0, 20), 2_000).terminal;
    assert!(ends.iter().all(|y| (0.0..=210.0).contains(y)));
}

#[test]
fn a_rate_may_switch_with_time() {
    let sde = with_jump("dY = dN", 0.0, Jump::new("4*(t < 0.5)")).unwrap();
    assert_mean(&run(&sde, &Settings::new(1.0, 4), 50_000).terminal, 2.0, 0.0);
}

#[test]
fn a_jump_may_cross_an_edge_of_the_diffusion_but_not_a_root() {
    let size = || Jump::new("1").size("J", "normal(-1, 1)");
    let crossing = run(
        &with_jump("dY = 0.3*Y*dW + J*dN", 1.0, size()).unwrap(),
        &Settings::new(1.0, 20),
        20_000,
    );
    assert_mean(&crossing.terminal, 0.0, 0.0);

    let root = with_jump("dY = 0.1*sqrt(Y)*dW - 5*dN", 1.0, Jump::new("1")).unwrap();
    let left = |status: &Status| f64::from(matches!(status, Status::LeftDomain { .. }));
    let left: Vec<f64> =
        run(&root, &Settings::new(1.0, 20), 20_000).status.iter().map(left).collect();
    assert_mean(&left, 1.0 - (-1_f64).exp(), 0.0);

    let absorbed = root.with_boundary("Y", Boundary::above(0.0, Policy::Absorb)).unwrap();
    let ends = run(&absorbed, &Settings::new(1.0, 20), 20_000).terminal;
    assert_mean(&mapped(&ends, |y| f64::from(y == 0.0)), 1.0 - (-1_f64).exp(), 0.0);
}

#[test]
fn a_path_s_jumps_are_its_own() {
    let sde = with_jump("dY = -40*Y*dt + dW + J*dN", 0.0, Jump::new("9").size("J", "normal(0, 1)"));
    let simulator = Simulator::new(&sde.unwrap(), &Settings::new(1.0, 10)).unwrap();
    let many = simulator.run(0..70).unwrap().terminal;
    assert_eq!(simulator.run([69, 3]).unwrap().terminal, [many[69], many[3]]);
}

#[test]
fn bad_jumps_are_refused_by_name() {
    assert_refused(with_jump("dY = dN", 0.0, Jump::new("-1")), "in the jump `N`: the rate must be");
    assert_refused(with_jump("dY = dt", 0.0, Jump::new("1")), "no equation has its differential");
    let sized = |equation: &str, law: &str| with_jump(equation, 0.0, Jump::new("1").size("J", law));
    assert_refused(sized("dY = J*dN", "normal(0, -1)"), "spread is negative");
    assert_refused(sized("dY = J*dN", "normal(0)"), "write normal(mean, deviation)");
    assert_refused(sized("dY = J*dt + dN", "normal(0, 1)"), "`J` is the size of a jump");
    assert_refused(sized("dY = normal(0, 1)*dN", "1"), "a random draw cannot stand here");

    let endless = with_jump("dY = dN", 0.0, Jump::new("1e300")).unwrap();
    assert_refused(
        Simulator::new(&endless, &Settings::new(1.0, 1)).unwrap().run(0..1),
        "lower the rate",
    );
    let turning = with_jump("dY = -dt + dN*1e-9", 0.5, Jump::new("Y")).unwrap();
    assert_eq!(run(&turning, &Settings::new(1.0, 10), 3).tally().left_domain, 3);
}

#[test]
fn a_pulse_of_the_rate_within_a_step_is_seen() {
    let sde = with_jump("dY = dN", 0.0, Jump::new("365*(t > 0.3)*(t < 0.3 + 1/365)")).unwrap();
    assert_mean(&run(&sde, &Settings::new(1.0, 100), 20_000).terminal, 1.0, 0.005);
}

#[test]
fn a_hawkes_process_near_its_critical_point_has_its_mean_count() {
    let sde = Definition::new(&["dC = dN", "dL = 10*(1 - L)*dt + 8*dN"], Calculus::Ito);
    let sde = sde.start("C", 0.0).start("L", 1.0).jump("N", Jump::new("L")).build().unwrap();
    let ends = run(&sde, &Settings::new(10.0, 100), 10_000).terminal;
    assert_mean(&column(&ends, 0, 2), 48.0, 0.0);
}

#[test]
fn ruin_has_the_chance_of_cramer_and_lundberg_on_long_steps() {
    let claims = Jump::new("1").size("J", "exponential(1)");
    let sde = with_jump("dY = 1.5*dt - J*dN", 1.0, claims).unwrap();
    let sde = sde.with_boundary("Y", Boundary::above(0.0, Policy::Stop)).unwrap();
    let ends = run(&sde, &Settings::new(100.0, 10), 10_000).terminal;
    assert_mean(&mapped(&ends, |y| f64::from(y.is_nan())), (-1.0_f64 / 3.0).exp() / 1.5, 0.01);
}

#[test]
fn given_paths_hold_no_jumps() {
    let sde = with_jump("dY = dW + dN", 0.0, Jump::new("1")).unwrap();
    let kept = Settings { keep: roughfit_sde::Keep::Every(1), ..Settings::new(1.0, 4) };
    let along = Settings::along(run(&sde, &kept, 1).driver.unwrap(), true);
    assert!(Simulator::new(&sde, &along).unwrap_err().to_string().starts_with("jumps cannot"));
}

#[test]
fn a_jump_s_coefficient_switches_on_the_grid() {
    let sde = with_jump("dY = (t < 1)*dN", 0.0, Jump::new("3")).unwrap();
    assert_mean(&run(&sde, &Settings::new(1.0, 2), 20_000).terminal, 3.0, 0.0);
}

#[test]
fn a_size_need_exist_only_when_its_own_process_jumps() {
    let sde = Definition::new(&["dY = J*dN - dM"], Calculus::Ito)
        .start("Y", -1.0)
        .jump("N", Jump::new("Y > 0").size("J", "exponential(Y)"))
        .jump("M", Jump::new("2"));
    assert_mean(&run(&sde.build().unwrap(), &Settings::new(1.0, 4), 5_000).terminal, -3.0, 0.0);
}
