//! The `#[classify(..)]` attribute.

use proc_macro2::Ident;
use syn::{Attribute, Error, Member, Path, Result};

use crate::parse::crate_path;
use crate::suggest::nearest;

const CLASSES: [&str; 3] = ["transient", "not_applied", "permanent"];

#[derive(Default)]
pub struct Marks {
    /// One of [`CLASSES`], which are also the names of `Verdict`'s constructors.
    pub class: Option<Ident>,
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
        match (&marks.after, &marks.class) {
            (Some(field), class) if class.as_ref().is_none_or(|class| class == "permanent") => {
                Err(Error::new_spanned(
                    field,
                    "`after` gives the wait before a retry, so it goes with `transient` or `not_applied`",
                ))
            }
            _ => Ok(marks),
        }
    }

    fn parse_one(&mut self, meta: &syn::meta::ParseNestedMeta<'_>) -> Result<()> {
        let word = meta.path.require_ident()?;
        let is_repeated = if word == "after" {
            let field = meta.value().and_then(syn::parse::ParseBuffer::parse);
            let field = field.map_err(|error| Error::new(error.span(), "`after` names the field that holds the wait: `after = wait`, or `after = 0` in a tuple"))?;
            self.after.replace(field).is_some()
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

fn unknown(word: &Ident) -> Error {
    let text = word.to_string();
    let meant = match text.as_str() {
        "retry" | "retryable" | "temporary" => Some("transient"),
        "fatal" | "non_retryable" | "no_retry" => Some("permanent"),
        "retry_after" | "delay" => Some("after"),
        _ => nearest(&text, CLASSES.into_iter().chain(["after"])),
    };
    let help = meant.map_or_else(
        || format!("the classes are {}", CLASSES.join(", ")),
        |meant| format!("did you mean `{meant}`?"),
    );
    Error::new(word.span(), format!("unknown class `{word}`; {help}"))
}
