//! Finding the arguments that a failed attempt would leave part-way: streams (readers, writers and
//! iterators too), and buffers, to which a second attempt would append.
//!
//! The runtime decides by type wherever it can name the type or the trait. For those in crates that
//! it does not depend on, names are the only evidence.

mod whole;

use proc_macro2::{Group, Ident, TokenStream, TokenTree};

pub use self::whole::{may_be_stream, shared_handle};
use super::mentions::{Change, Mention};
use super::usage::Use;
use super::{Binding, Kind};
use crate::tokens::any_word;

/// Code for rustc to refuse if `variable.fields` is a stream or a buffer.
pub struct StreamCheck {
    /// The error points here.
    pub variable: Ident,
    pub fields: Vec<TokenTree>,
    pub subject: Subject,
    pub evidence: Evidence,
    /// The `#[cfg(..)]`s under which the place exists.
    pub conditions: TokenStream,
}

/// The type to check.
pub enum Subject {
    Itself,
    /// The `T` of a `&mut T`.
    Referent,
    /// The same, for a type that may wrap a `&mut T`, or be an alias of one.
    WrappedReferent,
    /// `&T`, for this `T`.
    SharedHandle(TokenStream),
}

pub enum Evidence {
    /// Its name or its use shows it to be a stream.
    KnownStream,
    /// Its name shows it to be a buffer, and the body changes it.
    KnownBuffer,
    /// Its type decides. If that is a collection, so does what the body may change in it.
    ByType(Change),
    /// It is appended to, and is refused only if its type is a buffer.
    IfBuffer,
}

impl StreamCheck {
    /// For an argument, and for the fields of it that the body changes.
    pub fn of_argument(binding: &Binding<'_>, used: Use, mentions: &[Mention]) -> Vec<Self> {
        if !may_be_stream(binding) {
            return Vec::new();
        }
        let own: Vec<_> = mentions.iter().filter(|it| it.variable == binding.name).collect();
        let whole = whole::check(binding, used, worst_change(&own)).map(|(subject, evidence)| {
            let (variable, conditions) = (binding.name.clone(), TokenStream::new());
            Self { variable, fields: Vec::new(), subject, evidence, conditions }
        });
        // An owned argument that is `mut` is cloned, with its fields.
        let is_cloned = binding.kind == Kind::Other && binding.declared_mut.is_some();
        let least = if binding.kind == Kind::Other { Change::Unknown } else { Change::Takes };
        let changed = first_changes(&own, |it| {
            !it.fields.is_empty()
                && it.change >= least
                && !is_cloned
                && binding.kind != Kind::Copied
        });
        let fields = changed.into_iter().map(|mention| {
            // An owned field that is passed on is cloned, so only a `&mut` one can be changed.
            let is_sure = mention.change >= Change::Takes;
            let subject = if is_sure { Subject::Itself } else { Subject::WrappedReferent };
            Self::at(mention, subject, Evidence::ByType(mention.change))
        });
        whole.into_iter().chain(fields).collect()
    }

    /// For the variables from outside that the code of a `retrying!` appends to. Its streams are
    /// left alone, since retrying one step on a stream is what `retrying!` is for. So is a `push`
    /// where there is no loop, which is how code keeps a record of its attempts.
    pub fn of_captures(mentions: &[Mention], body: &Group) -> Vec<Self> {
        let has_loop =
            || any_word(body, &|word| word == "for" || word == "while" || word == "loop");
        let mentions: Vec<_> = mentions.iter().collect();
        let appended = first_changes(&mentions, |it| {
            it.change == Change::Appends || (it.change == Change::Pushes && has_loop())
        });
        appended.into_iter().map(|it| Self::at(it, Subject::Itself, Evidence::IfBuffer)).collect()
    }

    fn at(mention: &Mention, subject: Subject, evidence: Evidence) -> Self {
        Self {
            variable: mention.variable.clone(),
            fields: mention.fields.clone(),
            subject,
            evidence,
            conditions: mention.conditions.clone(),
        }
    }
}

/// The first mention of each place that `counts`, unless the code has reset the place before it.
///
/// The checks come before the code, so each place must be one that can be named there.
fn first_changes<'a>(
    mentions: &[&'a Mention],
    counts: impl Fn(&Mention) -> bool,
) -> Vec<&'a Mention> {
    let is_first = |at: usize, mention: &Mention| {
        !mentions[..at].iter().any(|earlier| {
            let is_reset = matches!(earlier.change, Change::Overwrites | Change::Resets);
            (earlier.may_declare && earlier.variable == mention.variable)
                || (earlier.is_same_place(mention)
                    && (is_reset || (counts(earlier) && earlier.conditions.is_empty())))
        })
    };
    let changes = mentions.iter().enumerate().filter(|&(at, mention)| {
        mention.change != Change::Resets && counts(mention) && is_first(at, mention)
    });
    changes.map(|(_, mention)| *mention).collect()
}

/// What the body may do to the argument as a whole. A use that is not known to be harmless counts
/// as a change, since a missed one would double output with no error.
fn worst_change(mentions: &[&Mention]) -> Change {
    let mut changes = mentions.iter().map(|mention| mention.change).peekable();
    match changes.peek() {
        Some(Change::Overwrites | Change::Resets) => Change::Nothing,
        _ => changes.filter(|it| *it != Change::Overwrites).max().unwrap_or(Change::Nothing),
    }
}
