//! What to do about an error, in words that each front can spell its own way.

use std::fmt;

/// How a front writes an option, given its name and any value: `--dates day-first` on a command
/// line, or `dates="day-first"` in Python. Names have underscores between their words.
pub type Spelling = fn(name: &str, value: Option<&str>) -> String;

/// The part of an error's message that names options.
///
/// It is made from text in which `{name}` or `{name=value}` stands for an option.
///
/// ```
/// use roughfit_path::Advice;
///
/// let advice = Advice::new("say which with {layout=long} or {time}");
/// assert_eq!(advice.options().collect::<Vec<_>>(), ["layout", "time"]);
///
/// let message = format!("the file is ambiguous; {advice}");
/// assert!(message.ends_with("with `layout = long` or `time`"));
/// let flag = |name: &str, _: Option<&str>| format!("--{name}");
/// assert!(advice.respell(&message, flag).ends_with("with --layout or --time"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Advice(&'static str);

/// An option within an advice, and the words that follow it.
struct Mention {
    name: &'static str,
    value: Option<&'static str>,
    after: &'static str,
}

fn in_rust(name: &str, value: Option<&str>) -> String {
    match value {
        Some(value) => format!("`{name} = {value}`"),
        None => format!("`{name}`"),
    }
}

impl Advice {
    /// Takes the text with its options in braces.
    pub const fn new(text: &'static str) -> Self {
        Self(text)
    }

    /// The names of the options that it mentions.
    pub fn options(self) -> impl Iterator<Item = &'static str> {
        self.mentions().map(|mention| mention.name)
    }

    /// A message that holds this advice, with the options in another spelling.
    pub fn respell(self, message: &str, spelling: Spelling) -> String {
        message.replace(&self.to_string(), &self.spelled(spelling))
    }

    fn mentions(self) -> impl Iterator<Item = Mention> {
        self.0.split('{').skip(1).map(|piece| {
            let (option, after) = piece.split_once('}').unwrap_or((piece, ""));
            match option.split_once('=') {
                Some((name, value)) => Mention { name, value: Some(value), after },
                None => Mention { name: option, value: None, after },
            }
        })
    }

    fn spelled(self, spelling: Spelling) -> String {
        let mut text = self.0.split('{').next().unwrap_or_default().to_owned();
        for mention in self.mentions() {
            text += &spelling(mention.name, mention.value);
            text += mention.after;
        }
        text
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(in_rust))
    }
}
