//! Errors' advice, with options spelled as flags.

use roughfit_path::Advice;

/// The whole message of an error.
pub fn message(error: &anyhow::Error) -> String {
    let message = format!("{error:#}");
    match error.chain().find_map(advice_of) {
        Some(advice) => advice.respell(&message, flag),
        None => message,
    }
}

fn advice_of(cause: &(dyn std::error::Error + 'static)) -> Option<Advice> {
    if let Some(error) = cause.downcast_ref::<roughfit_io::Error>() {
        return error.advice();
    }
    if let Some(error) = cause.downcast_ref::<roughfit_model::Error>() {
        return error.advice();
    }
    if let Some(error) = cause.downcast_ref::<roughfit_kernel::Error>() {
        return error.advice();
    }
    cause.downcast_ref::<roughfit_path::Error>()?.advice()
}

fn flag(option: &str, value: Option<&str>) -> String {
    // The channel to forecast is given as the target.
    let name = if option == "channel" { "target".to_owned() } else { option.replace('_', "-") };
    match value {
        Some(value) => format!("--{name} {value}"),
        None => format!("--{name}"),
    }
}
