//! Sensitivities, against closed forms and differences of paths.

use roughfit_sde::{Calculus, Definition, Jump, Keep, Scheme, Sde, Settings, Table, Volterra};
use roughfit_test_support::assert_close;

use crate::{column, run};

fn by(names: &[&str], settings: Settings) -> Settings {
    Settings { sensitivities: names.iter().map(|&name| name.to_owned()).collect(), ..settings }
}

#[test]
fn the_vega_of_a_geometric_path_is_its_closed_form() {
    let sde =
        Sde::parse(&["dS = v*S*dW"], Calculus::Stratonovich, &[("S", 2.0)], &[("v", 0.3)]).unwrap();
    let settings = Settings {
        scheme: Some(Scheme::WongZakai),
        keep: Keep::Every(100),
        ..Settings::new(1.0, 400)
    };
    let run = run(&sde, &by(&["v", "S"], settings), 9);
    let noise = column(run.driver.unwrap().view().values(), 1, 2);
    let expected: Vec<f64> =
        noise.iter().flat_map(|w| [2.0 * w * (0.3 * w).exp(), (0.3 * w).exp()]).collect();
    assert_close(run.sensitivities.solution.unwrap().view().values(), &expected, 1e-7);
}

#[test]
fn sensitivities_are_the_slopes_of_the_simulated_paths() {
    let table = Table::new(&[[0.0, 1.0], [0.0, 3.0]], &[0.2, 0.4, 0.3, 0.1]).unwrap();
    for equations in [
        ["dX = sqrt(Y)*X*dW1 + J*dN", "dY = a*(1 - Y)*dt + b*sqrt(Y)*dW2"],
        ["dX = vol(t, X)*X^a*dW1 + X*(exp(J) - 1)*dN", "dY = tanh(b*X*Y)*dt + 0*dW2"],
        ["dX = 200*a*(Y - X)*dt + dW1 + J*dN", "dY = b*exp(a*Z)*dW2"],
    ] {
        let sde = Definition::new(&equations, Calculus::Ito)
            .start("X", 1.0)
            .start("Y", 0.8)
            .parameter("a", 0.7)
            .parameter("b", 0.3)
            .table("vol", table.clone())
            .jump("N", Jump::new("2").size("J", "normal(b, a/9)"))
            .volterra("Z", Volterra::new("W2", 0.2));
        let sde = sde.build().unwrap();
        let names = ["a", "X", "b", "Y"];
        let settings = Settings::new(1.0, 50);
        let found = run(&sde, &by(&names, settings.clone()), 40).sensitivities.terminal;
        for (index, name) in names.into_iter().enumerate() {
            let [up, down] = [1e-6, -1e-6].map(|step| {
                let moved = sde.with_values(&[(name, sde.value(name).unwrap() + step)]).unwrap();
                run(&moved, &settings, 40).terminal
            });
            let slopes: Vec<f64> =
                up.iter().zip(down).map(|(up, down)| (up - down) / 2e-6).collect();
            let own: Vec<f64> = found.chunks(2).skip(index).step_by(4).flatten().copied().collect();
            assert_close(&own, &slopes, 1e-6);
        }
    }
}

#[test]
fn a_failed_path_has_no_sensitivities() {
    let sde = Sde::parse(&["dY = k*Y^2*dt"], Calculus::Ito, &[("Y", 2.0)], &[("k", 1.0)]).unwrap();
    assert!(run(&sde, &by(&["k"], Settings::new(1.0, 50)), 1).sensitivities.terminal[0].is_nan());
}

#[test]
fn a_state_that_rebounds_from_a_root_is_not_differentiated() {
    let heston = |noise: f64, name: &str| {
        let equations = ["dS = sqrt(V)*S*dW1", "dV = 2*(0.04 - V)*dt + s*sqrt(V)*dW2"];
        let starts = [("S", 1.0), ("V", 0.04)];
        let sde = Sde::parse(&equations, Calculus::Ito, &starts, &[("s", noise)]).unwrap();
        roughfit_sde::Simulator::new(&sde, &by(&[name], Settings::new(1.0, 50))).map(drop)
    };
    for name in ["V", "s"] {
        assert_eq!(heston(0.4, name), Ok(()));
        assert_eq!(heston(0.5, name), Err(roughfit_sde::Error::Rebounds { state: "V".into() }));
    }
    assert_eq!(heston(1.0, "S"), Ok(()));
}
