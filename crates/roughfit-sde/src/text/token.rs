//! Splitting text into tokens.

use winnow::ascii::digit0;
use winnow::combinator::{alt, opt};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{one_of, take_while};

use super::TextError;

const MAX_BYTES: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'t> {
    Number(f64),
    Name(&'t str),
    Symbol(&'t str),
    End,
}

fn token<'t>(input: &mut &'t str) -> Result<Token<'t>, EmptyError> {
    let digits = || take_while(1.., '0'..='9');
    let mantissa = alt(((digits(), opt(('.', digit0))).void(), ('.', digits()).void()));
    let number = (mantissa, opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digits())));
    let letter = |c: char| c.is_alphabetic() || c == '_';
    let name = (one_of(letter), take_while(0.., move |c: char| letter(c) || c.is_ascii_digit()));
    let symbol = alt((
        "**".value("^"),
        one_of(['·', '×']).value("*"),
        '−'.value("-"),
        '≤'.value("<="),
        '≥'.value(">="),
        (one_of(['<', '>']), opt('=')).take(),
        one_of(['+', '-', '*', '/', '^', '(', ')', ',', '=']).take(),
    ));
    alt((
        number.take().parse_to().map(Token::Number),
        name.take().map(Token::Name),
        symbol.map(Token::Symbol),
    ))
    .parse_next(input)
}

/// The tokens with their byte offsets, closed by [`Token::End`].
pub(super) fn tokens(text: &str) -> Result<Vec<(usize, Token<'_>)>, Box<TextError>> {
    if text.len() > MAX_BYTES {
        return Err(TextError::at(
            text,
            0,
            "the text is longer than 100,000 bytes",
            "write it as Rust code",
        ));
    }
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(next) = rest.chars().next() {
        let offset = text.len() - rest.len();
        let Ok(token) = token(&mut rest) else {
            let hint = match next {
                '∘' | '○' => "write `*`, and declare the calculus as stratonovich",
                '[' | ']' | '{' | '}' => "group with round brackets",
                _ => "use numbers, names, + - * / ^ and round brackets",
            };
            return Err(TextError::at(text, offset, format!("unexpected {next:?}"), hint));
        };
        tokens.push((offset, token));
        rest = rest.trim_start();
    }
    tokens.push((text.len(), Token::End));
    Ok(tokens)
}
