//! What each mention of a variable would do to a buffer or a stream.
//!
//! It reads only the tokens beside the mention. So it needs no parse, sees into macros, and gives
//! the same answer for code that is half typed.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

use super::conditions::{Around, ends_statement};
use crate::tokens::{ends_in_member_dot, is_capitalised, is_punct, is_word};

/// Methods that only read, or that give the same result when they are repeated.
const HARMLESS_METHODS: &str = "as_bytes as_deref as_ref as_slice as_str back binary_search capacity \
    chars chunks clone concat contains copy_from_slice ends_with fill find first front get is_empty \
    is_none is_some iter join last len lines parse read_at reserve sort sort_by sort_by_key \
    sort_unstable starts_with to_owned to_string to_vec trim windows write_at";
/// Methods that can change the elements, and not their number.
const ELEMENT_METHODS: &str =
    "as_mut_slice chunks_mut first_mut get_mut iter_mut last_mut split_at_mut";
/// Methods that take their argument as a slice, and so cannot change its length.
const SLICE_TAKING_METHODS: &str = "extend_from_slice push_str read_exact write_all";
/// The same on a socket or a file. These names are common elsewhere too, so they are trusted only
/// in the usual form, `socket.read(&mut buffer)`.
const SLICE_FILLING_METHODS: &str = "peek read recv recv_from";
/// Macros that take their arguments by shared reference.
const READING_MACROS: &str = "anyhow assert assert_eq assert_ne bail debug debug_assert_eq \
    ensure eprint eprintln error format info json panic print println trace warn";

/// `variable`, or `variable.a.b`, at one place in the code.
pub struct Mention {
    pub variable: Ident,
    /// The tokens of `.a.b`.
    pub fields: Vec<TokenTree>,
    pub change: Change,
    /// Whether this could be a pattern, which declares another variable of the same name.
    pub may_declare: bool,
    /// The `#[cfg(..)]`s that it is under. Where they fail, the place may not exist.
    pub conditions: TokenStream,
}

/// From the most harmless to the least.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Change {
    Nothing,
    /// `*buffer = ..`
    Overwrites,
    /// `buffer[0].write(..)`, or `buffer.iter_mut()`
    Elements,
    /// Anything that is not listed here, such as passing it to a function.
    Unknown,
    /// `buffer.clear()`, or `stream.rewind()`
    Resets,
    /// `buffer.pop()`, or `stream.read(..)`
    Takes,
    /// `buffer.push(..)`
    Pushes,
    /// `buffer.extend(..)`, `write!(buffer, ..)`, or `fill(&mut buffer)`
    Appends,
}

/// What the brackets around a mention belong to.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Enclosure {
    Call,
    ReadingCall,
    FillingCall,
    WriteMacro,
    Other,
}

/// Every mention of a variable whose name passes `is_wanted`, in the order of the source.
pub fn find(code: TokenStream, is_wanted: &dyn Fn(&Ident) -> bool) -> Vec<Mention> {
    let mut found = Vec::new();
    scan(code, Enclosure::Other, &Around::default(), is_wanted, &mut found);
    found
}

fn scan(
    tokens: TokenStream,
    enclosure: Enclosure,
    outside: &Around,
    is_wanted: &dyn Fn(&Ident) -> bool,
    found: &mut Vec<Mention>,
) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut around = outside.clone();
    for (at, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..at], &tokens[at + 1..]);
        match token {
            TokenTree::Group(group) if is_punct(before.last(), '#') => around.add(group, before),
            TokenTree::Group(group) => {
                let inner = Enclosure::after(before, group.delimiter());
                let is_unsafe = around.is_unsafe || is_word(before.last(), "unsafe");
                scan(
                    group.stream(),
                    inner,
                    &Around { is_unsafe, ..around.clone() },
                    is_wanted,
                    found,
                );
            }
            TokenTree::Ident(word) if is_wanted(word) && can_precede_variable(before) => {
                let mention = Mention::new(word, before, after, enclosure);
                found.push(Mention {
                    conditions: around.conditions_for(&mention.fields),
                    ..mention
                });
            }
            _ => {}
        }
        if !around.conditions.is_empty() && ends_statement(token, after.first()) {
            around = outside.clone();
        }
    }
}

/// False before a field, a later part of a path, a label or a macro's own variable.
fn can_precede_variable(before: &[TokenTree]) -> bool {
    let ends_with = |back: usize, mark| is_punct(before.iter().nth_back(back), mark);
    let is_in_path = ends_with(0, ':') && ends_with(1, ':');
    let has_sigil = ['\'', '$', '#'].into_iter().any(|mark| ends_with(0, mark));
    !(ends_in_member_dot(before) || is_in_path || has_sigil)
}

impl Enclosure {
    fn after(before: &[TokenTree], delimiter: Delimiter) -> Self {
        match before {
            _ if delimiter != Delimiter::Parenthesis => Self::Other,
            [.., TokenTree::Ident(name), bang] if is_punct(Some(bang), '!') => match name {
                _ if is_among(name, "write writeln") => Self::WriteMacro,
                _ if is_among(name, READING_MACROS) => Self::ReadingCall,
                _ => Self::Other,
            },
            [rest @ .., TokenTree::Ident(name)] => match name {
                _ if is_capitalised(name) || is_among(name, "fn for let") => Self::Other,
                _ if ends_in_member_dot(rest) && is_among(name, SLICE_TAKING_METHODS) => {
                    Self::ReadingCall
                }
                _ if is_among(name, SLICE_FILLING_METHODS) => Self::FillingCall,
                _ => Self::Call,
            },
            _ => Self::Other,
        }
    }
}

impl Mention {
    fn new(name: &Ident, before: &[TokenTree], after: &[TokenTree], enclosure: Enclosure) -> Self {
        let (fields, after) = after.split_at(length_of_fields(after));
        let is_operator = |token: &&TokenTree| {
            is_punct(Some(token), '&') || is_punct(Some(token), '*') || is_word(Some(token), "mut")
        };
        let operators = before.iter().rev().take_while(is_operator).count();
        let (earlier, operators) = before.split_at(before.len() - operators);
        let is_borrowed = is_punct(operators.first(), '&');
        let is_mut = is_word(operators.get(1), "mut");
        let is_comma_or_end = |token: Option<&TokenTree>| token.is_none() || is_punct(token, ',');
        // After a `|`, it may be a closure's parameter.
        let is_argument = enclosure != Enclosure::Other
            && is_comma_or_end(earlier.last())
            && is_comma_or_end(after.first())
            && !earlier.iter().any(|token| is_punct(Some(token), '|'));
        let is_place = !fields.is_empty() || is_punct(operators.last(), '*');

        let by_suffix = change_by_suffix(after, is_place);
        let change = by_suffix.unwrap_or(match enclosure {
            Enclosure::WriteMacro if earlier.is_empty() => Change::Appends,
            Enclosure::WriteMacro | Enclosure::ReadingCall => Change::Nothing,
            Enclosure::FillingCall if is_mut => Change::Nothing,
            Enclosure::Call if is_argument && is_borrowed && is_mut => Change::Appends,
            // Before a `:`, it names a field or declares a variable.
            _ if (is_borrowed && !is_mut) || is_punct(after.first(), ':') => Change::Nothing,
            _ if is_word(earlier.last(), "in") => Change::Elements,
            _ => Change::Unknown,
        });
        let may_declare = !(by_suffix.is_some() || is_place || is_argument);
        Self {
            variable: name.clone(),
            fields: fields.to_vec(),
            change,
            may_declare,
            conditions: TokenStream::new(),
        }
    }

    pub fn is_same_place(&self, other: &Self) -> bool {
        let (own, others) = (self.fields.iter(), other.fields.iter());
        self.variable == other.variable
            && own.map(ToString::to_string).eq(others.map(ToString::to_string))
    }
}

/// How many of `tokens` spell `.a.b`, up to any method call or `.await`.
fn length_of_fields(tokens: &[TokenTree]) -> usize {
    let is_field = match tokens {
        [dot, ..] if !is_punct(Some(dot), '.') => false,
        [_, TokenTree::Ident(_), TokenTree::Group(group), ..] => {
            group.delimiter() != Delimiter::Parenthesis
        }
        [_, TokenTree::Ident(name), rest @ ..] => name != "await" && !is_punct(rest.first(), ':'),
        [_, TokenTree::Literal(_), ..] => true,
        _ => false,
    };
    if is_field { 2 + length_of_fields(&tokens[2..]) } else { 0 }
}

/// The change made by the method, index or operator that follows a mention, if one does.
fn change_by_suffix(after: &[TokenTree], is_place: bool) -> Option<Change> {
    match after {
        [TokenTree::Group(index), rest @ ..] if index.delimiter() == Delimiter::Bracket => {
            Some(match change_by_suffix(rest, true) {
                Some(Change::Nothing | Change::Overwrites) => Change::Nothing,
                _ => Change::Elements,
            })
        }
        [dot, TokenTree::Ident(method), ..] if is_punct(Some(dot), '.') => {
            Some(change_by_method(method))
        }
        [TokenTree::Punct(first), rest @ ..] => {
            match (first.as_char(), is_punct(rest.first(), '=')) {
                ('=' | '!', true) => Some(Change::Nothing),
                ('+', true) if is_text(rest.get(1)) => Some(Change::Appends),
                ('+', true) => Some(Change::Unknown),
                ('=', false) if is_place && !is_punct(rest.first(), '>') => {
                    Some(Change::Overwrites)
                }
                _ => None,
            }
        }
        _ => None,
    }
}

fn is_text(start: Option<&TokenTree>) -> bool {
    is_punct(start, '&') || start.is_some_and(|token| token.to_string().starts_with('"'))
}

fn change_by_method(method: &Ident) -> Change {
    let name = method.to_string();
    match name.split('_').next().unwrap_or_default() {
        _ if is_among(method, HARMLESS_METHODS) => Change::Nothing,
        _ if is_among(method, ELEMENT_METHODS) => Change::Elements,
        "clear" | "rewind" | "seek" => Change::Resets,
        "drain" | "next" | "pop" | "read" | "remove" => Change::Takes,
        "push" if name != "push_str" => Change::Pushes,
        "append" | "extend" | "push" | "put" | "write" => Change::Appends,
        _ => Change::Unknown,
    }
}

fn is_among(word: &Ident, list: &str) -> bool {
    let word = word.to_string();
    list.split(' ').any(|listed| listed == word)
}
