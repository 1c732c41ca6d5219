//! From tokens to expressions. Differentials are tracked as they are parsed, so that a term that
//! is not linear in them is reported where it stands.

use std::collections::BTreeMap;

use super::scope::{Differential, Scope};
use super::token::{Token, tokens};
use super::{TextError, nearest};
use crate::expression::{Expr, Graph};
use crate::jumps::{Draws, Law};
use crate::observed::{Misuse, Reader};

const MAX_NESTING: usize = 64;

type Parsed<T> = Result<T, Box<TextError>>;

type Function = for<'g> fn(Expr<'g>) -> Expr<'g>;
const FUNCTIONS: [(&str, Function); 13] = [
    ("abs", |x| x.abs()),
    ("sign", |x| x.sign()),
    ("sqrt", |x| x.sqrt()),
    ("exp", |x| x.exp()),
    ("log", |x| x.ln()),
    ("ln", |x| x.ln()),
    ("sin", |x| x.sin()),
    ("cos", |x| x.cos()),
    ("tan", |x| x.tan()),
    ("atan", |x| x.atan()),
    ("sinh", |x| x.sinh()),
    ("cosh", |x| x.cosh()),
    ("tanh", |x| x.tanh()),
];
type Pairwise = for<'g> fn(Expr<'g>, Expr<'g>) -> Expr<'g>;
const PAIRWISE: [(&str, Pairwise); 3] =
    [("min", |a, b| a.min(b)), ("max", |a, b| a.max(b)), ("pow", |a, b| a.pow(b))];

/// Whether a table may not have this name.
pub(crate) fn is_function(name: &str) -> bool {
    function_names().any(|known| known == name) || Law::named(name).is_some()
}

fn function_names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(|(name, _)| *name).chain(PAIRWISE.iter().map(|(name, _)| *name))
}

/// The coefficient of each differential.
pub(crate) type Form<'g> = BTreeMap<Differential, Expr<'g>>;

enum Value<'g> {
    Plain(Expr<'g>),
    Form(Form<'g>),
}

impl<'g> Value<'g> {
    fn map(self, change: impl Fn(Expr<'g>) -> Expr<'g>) -> Self {
        match self {
            Self::Plain(value) => Self::Plain(change(value)),
            Self::Form(form) => {
                Self::Form(form.into_iter().map(|(key, c)| (key, change(c))).collect())
            }
        }
    }
}

pub(crate) struct Parser<'t, 'g> {
    text: &'t str,
    tokens: Vec<(usize, Token<'t>)>,
    next: usize,
    nesting: usize,
    graph: &'g Graph,
    scope: &'t Scope<'g>,
    /// Where to note calls such as `normal(0, 1)`, if the text is the size of a jump.
    pub draws: Option<Draws<'g>>,
    /// Where to note calls such as `mean(S)` and `S(0.5)`, if the text is a formula of a path.
    pub reader: Option<Reader<'g>>,
    /// The latest noise as it was typed, to catch `dW` beside `dW2`.
    pub noise: Option<&'t str>,
}

impl<'t, 'g> Parser<'t, 'g> {
    pub fn new(text: &'t str, graph: &'g Graph, scope: &'t Scope<'g>) -> Parsed<Self> {
        Ok(Self {
            text,
            tokens: tokens(text)?,
            next: 0,
            nesting: 0,
            graph,
            scope,
            draws: None,
            reader: None,
            noise: None,
        })
    }

    /// The state on the left of `dY = ...`.
    pub fn state(&mut self) -> Parsed<&'t str> {
        match self.tokens[..] {
            [(_, Token::Name(name)), (_, Token::Symbol("=")), ..]
                if name.len() > 1 && name.starts_with('d') =>
            {
                self.next = 2;
                Ok(&name[1..])
            }
            _ => self.fail(0, "expected a state's differential and `=`", "start like `dY = `"),
        }
    }

    /// The rest of the text, as the right side of an equation.
    pub fn form(&mut self) -> Parsed<Form<'g>> {
        let (start, value) = (self.next, self.finish()?);
        self.as_form(value, start)
    }

    /// The rest of the text, as a number.
    pub fn formula(&mut self) -> Parsed<Expr<'g>> {
        let (start, value) = (self.next, self.finish()?);
        self.as_plain(value, start)
    }

    fn fail<T>(
        &self,
        token: usize,
        problem: impl Into<String>,
        hint: impl Into<String>,
    ) -> Parsed<T> {
        Err(TextError::at(self.text, self.tokens[token].0, problem, hint))
    }

    fn peek(&self) -> Token<'t> {
        self.tokens[self.next].1
    }

    fn accept(&mut self, options: &[&str]) -> Option<&'t str> {
        let (Token::Symbol(found) | Token::Name(found)) = self.peek() else { return None };
        options.contains(&found).then(|| {
            self.next += 1;
            found
        })
    }

    fn unexpected<T>(&self, wanted: &str) -> Parsed<T> {
        let hint = match self.peek() {
            Token::Name("o") => "write `*`, and declare the calculus as stratonovich",
            Token::Name(_) | Token::Number(_) | Token::Symbol("(") => "write `*` between factors",
            Token::Symbol(",") => "decimals take a point, as in 0.5",
            _ => "check the brackets and operators",
        };
        self.fail(self.next, format!("expected {wanted}"), hint)
    }

    fn as_plain(&self, value: Value<'g>, start: usize) -> Parsed<Expr<'g>> {
        match value {
            Value::Plain(value) => Ok(value),
            Value::Form(_) => self.fail(
                start,
                "a differential cannot stand here",
                "each term of an equation is a coefficient times one of dt, dW, dW1, ...",
            ),
        }
    }

    fn as_form(&self, value: Value<'g>, start: usize) -> Parsed<Form<'g>> {
        match value {
            Value::Form(form) => Ok(form),
            Value::Plain(value) if value.is_zero() => Ok(Form::new()),
            Value::Plain(_) => self.fail(
                start,
                "this term has no differential",
                "multiply it by dt or dW; put brackets around a sum, as in `(1 - Y)*dt`",
            ),
        }
    }

    fn finish(&mut self) -> Parsed<Value<'g>> {
        let value = self.logic(0)?;
        if self.peek() == Token::End {
            Ok(value)
        } else {
            self.unexpected("an operator or the end")
        }
    }

    /// `or` binds loosest, then `and`, then one comparison.
    fn logic(&mut self, level: usize) -> Parsed<Value<'g>> {
        const OPERATORS: [&[&str]; 3] = [&["or"], &["and"], &["<", "<=", ">", ">="]];
        let Some(operators) = OPERATORS.get(level) else { return self.sum() };
        let (start, mut value) = (self.next, self.logic(level + 1)?);
        while let Some(operator) = self.accept(operators) {
            let a = self.as_plain(value, start)?;
            let (right, b) = (self.next, self.logic(level + 1)?);
            let b = self.as_plain(b, right)?;
            value = Value::Plain(match operator {
                "or" => a.truth().max(b.truth()),
                "and" => a.truth().min(b.truth()),
                "<" => a.less(b),
                ">" => b.less(a),
                "<=" => 1.0 - b.less(a),
                _ => 1.0 - a.less(b),
            });
            if level == 2 && self.accept(operators).is_some() {
                return self.fail(
                    self.next - 1,
                    "comparisons cannot be chained",
                    "join two with `and`",
                );
            }
        }
        Ok(value)
    }

    fn sum(&mut self) -> Parsed<Value<'g>> {
        let (start, mut sum) = (self.next, self.product()?);
        while let Some(operator) = self.accept(&["+", "-"]) {
            let combine = |a: Expr<'g>, b: Expr<'g>| if operator == "+" { a + b } else { a - b };
            let (right, term) = (self.next, self.product()?);
            sum = match (sum, term) {
                (Value::Plain(a), Value::Plain(b)) => Value::Plain(combine(a, b)),
                (a, b) => {
                    let mut form = self.as_form(a, start)?;
                    for (key, coefficient) in self.as_form(b, right)? {
                        let entry = form.entry(key).or_insert(self.graph.constant(0.0));
                        *entry = combine(*entry, coefficient);
                    }
                    Value::Form(form)
                }
            };
        }
        Ok(sum)
    }

    fn product(&mut self) -> Parsed<Value<'g>> {
        let mut product = self.signed()?;
        loop {
            // As on paper, a differential needs no `*` before it.
            let implied =
                matches!(self.peek(), Token::Name(name) if self.scope.differential(name).is_some());
            let Some(operator) = self.accept(&["*", "/"]).or(implied.then_some("*")) else {
                return Ok(product);
            };
            let (right, factor) = (self.next, self.signed()?);
            product = match (product, factor) {
                (Value::Plain(a), b) if operator == "*" => b.map(|b| a * b),
                (a, b) => {
                    let b = self.as_plain(b, right)?;
                    if operator == "/" && b.is_zero() {
                        return self.fail(right, "this divides by zero", "check the parameters");
                    }
                    a.map(|a| if operator == "*" { a * b } else { a / b })
                }
            };
        }
    }

    /// Every recursion passes through here. A power binds tighter than a sign, and to the right.
    fn signed(&mut self) -> Parsed<Value<'g>> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return self.fail(
                self.next,
                "this is nested more than 64 deep",
                "flatten the expression",
            );
        }
        let start = self.next;
        let value = match self.accept(&["+", "-"]) {
            Some("-") => self.signed()?.map(|value| -value),
            Some(_) => self.signed()?,
            None => match (self.atom()?, self.accept(&["^"])) {
                (base, None) => base,
                (base, Some(_)) => {
                    let (base, right, exponent) =
                        (self.as_plain(base, start)?, self.next, self.signed()?);
                    Value::Plain(base.pow(self.as_plain(exponent, right)?))
                }
            },
        };
        self.nesting -= 1;
        match value {
            Value::Plain(plain) if plain.value().is_some_and(|constant| !constant.is_finite()) => {
                self.fail(start, "this constant is not a finite number", "check the parameters")
            }
            value => Ok(value),
        }
    }

    fn atom(&mut self) -> Parsed<Value<'g>> {
        let (start, token) = (self.next, self.peek());
        self.next += 1;
        match token {
            Token::Number(value) => Ok(Value::Plain(self.graph.constant(value))),
            Token::Symbol("(") => {
                let value = self.logic(0)?;
                self.accept(&[")"]).map_or_else(|| self.unexpected("`)`"), |_| Ok(value))
            }
            Token::Name(name) if self.accept(&["("]).is_some() => {
                self.call(name, start).map(Value::Plain)
            }
            Token::Name(name) => self.name(name, start),
            _ => self.fail(start, "expected a number, a name or `(`", "an operand is missing"),
        }
    }

    fn name(&mut self, name: &'t str, start: usize) -> Parsed<Value<'g>> {
        if let Some(differential) = self.scope.differential(name) {
            if matches!(differential, Differential::Noise(_))
                && self.noise.replace(name).is_some_and(|last| (last == "dW") != (name == "dW"))
            {
                return self.fail(
                    start,
                    "`dW` is mixed with numbered noises",
                    "number them all: dW1, dW2, ...",
                );
            }
            return Ok(Value::Form(Form::from([(differential, self.graph.constant(1.0))])));
        }
        let pi = ["pi", "π"].contains(&name).then(|| self.graph.constant(std::f64::consts::PI));
        self.scope.value(name).or(pi).map(Value::Plain).map_or_else(
            || {
                let known = self.scope.values.iter().map(|(name, _)| name.as_str());
                let hint = match nearest(name, known) {
                    _ if name.starts_with('d') && name.len() <= 4 => {
                        "the differentials are dt and dW, or dW1, dW2, ...; declare any jumps"
                            .to_owned()
                    }
                    _ if self.scope.tables.iter().any(|table| table.name == name) => {
                        format!("it is a table; give its variables, as in `{name}(t)`")
                    }
                    Some(close) => format!("did you mean `{close}`?"),
                    None => "give it a value among the parameters".to_owned(),
                };
                self.fail(start, format!("unknown name `{name}`"), hint)
            },
            Ok,
        )
    }

    fn draw(&mut self, law: Law, arguments: &[Expr<'g>], start: usize) -> Parsed<Expr<'g>> {
        let Some(draws) = &mut self.draws else {
            let hint = "name it among the sizes of a jump, and use that name";
            return self.fail(start, "a random draw cannot stand here", hint);
        };
        match draws.add(law, arguments) {
            Ok(value) => Ok(value),
            Err(problem) => self.fail(start, problem, format!("write {}", law.usage())),
        }
    }

    fn call(&mut self, name: &str, start: usize) -> Parsed<Expr<'g>> {
        // A statistic of a path, such as `mean(Y)`, is a name of its own.
        if let [(_, Token::Name(state)), (_, Token::Symbol(")")), ..] = self.tokens[self.next..]
            && let Some(statistic) = self.scope.value(&format!("{name}({state})"))
        {
            self.next += 2;
            return Ok(statistic);
        }
        let mut arguments = Vec::new();
        while arguments.is_empty() || self.accept(&[","]).is_some() {
            let (position, argument) = (self.next, self.logic(0)?);
            arguments.push(self.as_plain(argument, position)?);
        }
        if self.accept(&[")"]).is_none() {
            return self.unexpected("`)`");
        }
        if let Some(law) = Law::named(name) {
            return self.draw(law, &arguments, start);
        }
        if let Some(table) = self.scope.tables.iter().find(|table| table.name == name) {
            return match (table.variables, &arguments[..]) {
                (1, &[x]) => Ok(self.graph.look_up(table.lookup, self.graph.constant(0.0), x)),
                (2, &[first, last]) => Ok(self.graph.look_up(table.lookup, first, last)),
                (axes, _) => self.fail(
                    start,
                    format!("the table `{name}` has {axes} axes"),
                    "give an argument for each",
                ),
            };
        }
        if let (Some(reader), &[argument]) = (&mut self.reader, &arguments[..]) {
            match reader.call(name, argument) {
                Some(Ok(value)) => return Ok(value),
                Some(Err(Misuse { problem, hint })) => return self.fail(start, problem, hint),
                None => {}
            }
        }
        let single = FUNCTIONS.iter().find(|(known, _)| *known == name);
        match (single, PAIRWISE.iter().find(|(known, _)| *known == name), &arguments[..]) {
            (Some((_, function)), _, &[x]) => Ok(function(x)),
            (_, Some((_, function)), &[a, b]) => Ok(function(a, b)),
            (Some(_), ..) => {
                self.fail(start, format!("`{name}` takes one argument"), "decimals take a point")
            }
            (_, Some(_), _) => self.fail(
                start,
                format!("`{name}` takes two arguments"),
                "separate them with a comma",
            ),
            _ => {
                let tables = || self.scope.tables.iter().map(|table| table.name.as_str());
                let known = || tables().chain(function_names().map(|name| name as &str));
                let hint = match nearest(name, known()) {
                    _ if self.scope.value(name).is_some() => "write `*` between factors".to_owned(),
                    Some(close) => format!("did you mean `{close}`?"),
                    None => format!("the functions are {}", known().collect::<Vec<_>>().join(", ")),
                };
                self.fail(start, format!("unknown function `{name}`"), hint)
            }
        }
    }
}
