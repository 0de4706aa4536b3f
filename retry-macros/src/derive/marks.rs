//! The `#[classify(..)]` attribute.

use proc_macro2::Ident;
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, ParseBuffer};
use syn::{Attribute, Error, Expr, Member, Path, Result};

use crate::parse::crate_path;
use crate::suggest::nearest;

const CLASSES: [&str; 3] = ["transient", "not_applied", "permanent"];
const KEYS: [&str; 4] = ["after", "status", "throttled", "with"];

#[derive(Default)]
pub struct Marks {
    /// One of [`CLASSES`], which are also the names of `Verdict`'s constructors.
    pub class: Option<Ident>,
    /// The word `throttled`, which implies `transient` where no class is written.
    pub throttled: Option<Ident>,
    /// The field that holds an HTTP status.
    pub status: Option<Member>,
    /// A `fn(&Self) -> Verdict`.
    pub with: Option<Expr>,
    /// The field that holds the server's wait.
    pub after: Option<Member>,
    pub runtime: Option<Path>,
}

pub fn is_ours(attribute: &Attribute) -> bool {
    attribute.path().is_ident("classify")
}

impl Marks {
    pub fn parse(attributes: &[Attribute]) -> Result<Self> {
        let mut marks = Self::default();
        for attribute in attributes.iter().filter(|attribute| is_ours(attribute)) {
            if !attribute.meta.require_list().is_ok_and(|list| !list.tokens.is_empty()) {
                let problem = "write `#[classify(transient)]`, `#[classify(not_applied)]` or `#[classify(permanent)]`";
                return Err(Error::new_spanned(attribute, problem));
            }
            attribute.parse_nested_meta(|meta| marks.parse_one(&meta))?;
        }
        if let Some(word) = &marks.throttled {
            let class = marks.class.get_or_insert_with(|| Ident::new("transient", word.span()));
            if class == "permanent" {
                let problem = "`throttled` is transient, so it goes alone or with `not_applied`";
                return Err(Error::new(word.span(), problem));
            }
        }
        let may_be_retried = marks.status.is_some()
            || marks.class.as_ref().is_some_and(|class| class != "permanent");
        match &marks.after {
            Some(field) if !may_be_retried => Err(Error::new_spanned(
                field,
                "`after` gives the wait before a retry, so it goes with `transient`, `throttled`, `not_applied` or `status`",
            )),
            _ => Ok(marks),
        }
    }

    pub fn give_a_verdict(&self) -> bool {
        self.class.is_some() || self.status.is_some() || self.with.is_some()
    }

    fn parse_one(&mut self, meta: &ParseNestedMeta<'_>) -> Result<()> {
        let word = meta.path.require_ident()?;
        let is_repeated = if word == "after" {
            let usage = "`after` names the field that holds the wait: `after = wait`, or `after = 0` in a tuple";
            self.after.replace(value(meta, usage)?).is_some()
        } else if word == "status" {
            let usage = "`status` names the field that holds an HTTP status: `status = code`, or `status = 0` in a tuple";
            self.status.replace(value(meta, usage)?).is_some()
        } else if word == "with" {
            let usage =
                "`with` names a `fn(&Self) -> Verdict`, without quotes: `with = verdict_of`";
            match value(meta, usage)? {
                Expr::Lit(quoted) => return Err(Error::new_spanned(quoted, usage)),
                function => self.with.replace(function).is_some(),
            }
        } else if word == "throttled" {
            self.throttled.replace(word.clone()).is_some()
        } else if word == "crate" {
            self.runtime.replace(crate_path(meta.value()?)?).is_some()
        } else if CLASSES.iter().any(|class| word == class) {
            if let Some(earlier) = self.class.replace(word.clone()) {
                let problem = format!(
                    "an error has one class, and this one is `{earlier}` already; `not_applied` implies transient"
                );
                return Err(Error::new(word.span(), problem));
            }
            false
        } else {
            return Err(unknown(word));
        };
        if is_repeated {
            Err(Error::new(word.span(), format!("`{word}` is given twice; remove one")))
        } else {
            Ok(())
        }
    }
}

fn value<T: Parse>(meta: &ParseNestedMeta<'_>, usage: &str) -> Result<T> {
    meta.value().and_then(ParseBuffer::parse).map_err(|error| Error::new(error.span(), usage))
}

fn unknown(word: &Ident) -> Error {
    let text = word.to_string();
    let meant = match text.as_str() {
        "retry" | "retryable" | "temporary" => Some("transient"),
        "fatal" | "non_retryable" | "no_retry" => Some("permanent"),
        "rate_limit" | "rate_limited" | "throttling" => Some("throttled"),
        "retry_after" | "delay" => Some("after"),
        "code" | "http" | "status_code" => Some("status"),
        _ => nearest(&text, CLASSES.into_iter().chain(KEYS)),
    };
    let help = meant.map_or_else(
        || format!("the classes are {}", CLASSES.join(", ")),
        |meant| format!("did you mean `{meant}`?"),
    );
    Error::new(word.span(), format!("unknown class `{word}`; {help}"))
}
