//! An error type as a list of cases: an enum's variants, or a struct.

use proc_macro2::TokenStream;
use syn::{Attribute, Error, Field, Fields, Item, Member, Result, Type};

use super::marks::{Marks, is_ours};
use crate::analyse::{is_named, is_primitive};
use crate::tokens::has_word;

#[derive(Default)]
pub struct Cases<'a> {
    pub list: Vec<Case<'a>>,
    /// What an enum says of all its variants. Of a struct's marks, only `crate` is here.
    pub shared: Marks,
}

pub struct Case<'a> {
    /// `Self`, or `Self::Variant`.
    pub path: TokenStream,
    pub label: String,
    pub marks: Marks,
    /// The fields that may hold another error.
    pub inner: Vec<(Member, &'a Type)>,
    /// Whether thiserror's attributes say that the one field in `inner` does.
    pub inner_is_error: bool,
}

impl<'a> Cases<'a> {
    pub fn parse(item: &'a Item) -> Result<Self> {
        match item {
            Item::Struct(item) => {
                let mut marks = Marks::parse(&item.attrs)?;
                let shared = Marks { runtime: marks.runtime.take(), ..Marks::default() };
                let label = item.ident.to_string();
                let case = Case::new(code!(Self), label, marks, &item.attrs, &item.fields)?;
                Ok(Self { list: vec![case], shared })
            }
            Item::Enum(item) => {
                let shared = Marks::parse(&item.attrs)?;
                if let Some((key, field)) = named_fields(&shared).next() {
                    let problem =
                        format!("`{key}` names a field, so it goes on the variant that has it");
                    return Err(Error::new_spanned(field, problem));
                }
                if let Some(word) = &shared.throttled {
                    let problem = "`throttled` slows other callers, so it goes on each variant that is a rate limit";
                    return Err(Error::new(word.span(), problem));
                }
                let list = item.variants.iter().map(|variant| {
                    let (name, marks) = (&variant.ident, Marks::parse(&variant.attrs)?);
                    let label = format!("{}::{name}", item.ident);
                    Case::new(code!(Self::#name), label, marks, &variant.attrs, &variant.fields)
                });
                Ok(Self { list: list.collect::<Result<_>>()?, shared })
            }
            _ => Ok(Self::default()),
        }
    }

    /// Whether only the types of the fields can show that a verdict is ever given.
    pub fn rest_on_field_types(&self) -> bool {
        !self.list.is_empty()
            && !self.shared.give_a_verdict()
            && !self.list.iter().any(|case| case.marks.give_a_verdict() || case.inner_is_error)
    }
}

impl<'a> Case<'a> {
    fn new(
        path: TokenStream,
        label: String,
        marks: Marks,
        attributes: &[Attribute],
        fields: &'a Fields,
    ) -> Result<Self> {
        check(&label, &marks, fields)?;
        let members = || fields.members().zip(fields);
        let is_transparent = attributes.iter().any(|attribute| {
            attribute.path().is_ident("error") && has_word(attribute, "transparent")
        });
        let source = members().find(|(_, field)| is_transparent || is_source(field));
        let inner_is_error = source.is_some();
        let inner = source.map_or_else(|| members().collect(), |source| vec![source]);
        let inner = inner.into_iter().map(|(member, field)| (member, &field.ty));
        // Any other field is looked up among the known error types at each failure.
        let inner =
            inner.filter(|(_, ty)| !is_primitive(ty) && !is_named(ty, &["String"])).collect();
        Ok(Self { path, label, marks, inner, inner_is_error })
    }
}

fn check(label: &str, marks: &Marks, fields: &Fields) -> Result<()> {
    if let Some(runtime) = &marks.runtime {
        return Err(Error::new_spanned(runtime, "`crate` goes on the enum, not on a variant"));
    }
    if let Some(attribute) = fields.iter().flat_map(|field| &field.attrs).find(|a| is_ours(a)) {
        let problem = "`#[classify]` goes on the variant or the struct; name a field from there with `after = field` or `status = field`";
        return Err(Error::new_spanned(attribute, problem));
    }
    let one_way = "a class, `status` and `with` each decide the verdict; keep one of them";
    match marks {
        Marks { class: Some(class), .. } if marks.status.is_some() || marks.with.is_some() => {
            return Err(Error::new(class.span(), one_way));
        }
        Marks { status: Some(field), with: Some(_), .. } => {
            return Err(Error::new_spanned(field, one_way));
        }
        _ => {}
    }
    match named_fields(marks).find(|(_, named)| fields.members().all(|member| member != **named)) {
        Some((key, field)) => {
            let held = if key == "after" { "wait" } else { key };
            let problem = format!(
                "`{label}` has no such field; `{key}` names the one that holds the {held}, by its position in a tuple"
            );
            Err(Error::new_spanned(field, problem))
        }
        None => Ok(()),
    }
}

fn named_fields(marks: &Marks) -> impl Iterator<Item = (&'static str, &Member)> {
    [("status", &marks.status), ("after", &marks.after)]
        .into_iter()
        .filter_map(|(key, field)| Some((key, field.as_ref()?)))
}

fn is_source(field: &Field) -> bool {
    let marks_source = |attribute: &Attribute| {
        attribute.path().is_ident("source") || attribute.path().is_ident("from")
    };
    field.attrs.iter().any(marks_source)
        || field.ident.as_ref().is_some_and(|name| name == "source")
}
