//! An error type as a list of cases: an enum's variants, or a struct.

use proc_macro2::{Ident, TokenStream};
use syn::{Attribute, Error, Field, Fields, Item, Member, Path, Result, Type};

use super::marks::{Marks, is_ours};
use crate::tokens::has_word;

#[derive(Default)]
pub struct ErrorShape<'a> {
    pub cases: Vec<Case<'a>>,
    /// An enum's own mark: the class of a variant about which nothing else is known.
    pub default_class: Option<Ident>,
    pub runtime: Option<Path>,
}

pub struct Case<'a> {
    /// `Self`, or `Self::Variant`.
    pub path: TokenStream,
    pub label: String,
    pub class: Option<Ident>,
    pub after: Option<Member>,
    /// The fields that may hold another error.
    pub inner: Vec<(Member, &'a Type)>,
    /// Whether thiserror's attributes say that the one field in `inner` does.
    pub inner_is_error: bool,
}

impl<'a> ErrorShape<'a> {
    pub fn parse(item: &'a Item) -> Result<Self> {
        match item {
            Item::Struct(item) => {
                let mut marks = Marks::parse(&item.attrs)?;
                let runtime = marks.runtime.take();
                let case = Case::new(
                    code!(Self),
                    item.ident.to_string(),
                    marks,
                    &item.attrs,
                    &item.fields,
                )?;
                Ok(Self { cases: vec![case], default_class: None, runtime })
            }
            Item::Enum(item) => {
                let Marks { class, after, runtime } = Marks::parse(&item.attrs)?;
                if let Some(field) = after {
                    return Err(Error::new_spanned(
                        field,
                        "`after` names a field, so it goes on the variant that has it",
                    ));
                }
                let cases = item.variants.iter().map(|variant| {
                    let (name, marks) = (&variant.ident, Marks::parse(&variant.attrs)?);
                    Case::new(
                        code!(Self::#name),
                        format!("{}::{name}", item.ident),
                        marks,
                        &variant.attrs,
                        &variant.fields,
                    )
                });
                Ok(Self { cases: cases.collect::<Result<_>>()?, default_class: class, runtime })
            }
            _ => Ok(Self::default()),
        }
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
        if let Some(runtime) = marks.runtime {
            return Err(Error::new_spanned(runtime, "`crate` goes on the enum, not on a variant"));
        }
        if let Some(attribute) =
            fields.iter().flat_map(|field| &field.attrs).find(|attribute| is_ours(attribute))
        {
            let problem = "`#[classify]` goes on the variant or the struct; name a field from there with `after = field`";
            return Err(Error::new_spanned(attribute, problem));
        }
        let members = || fields.members().zip(fields);
        if let Some(after) =
            marks.after.as_ref().filter(|after| members().all(|(member, _)| member != **after))
        {
            let problem = format!(
                "`{label}` has no such field; `after` names the one that holds the wait, by its position in a tuple"
            );
            return Err(Error::new_spanned(after, problem));
        }
        let is_transparent = attributes.iter().any(|attribute| {
            attribute.path().is_ident("error") && has_word(attribute, "transparent")
        });
        let source = members().find(|(_, field)| is_transparent || is_source(field));
        let inner_is_error = source.is_some();
        let inner = source.map_or_else(|| members().collect(), |source| vec![source]);
        Ok(Self {
            inner: inner.into_iter().map(|(member, field)| (member, &field.ty)).collect(),
            inner_is_error,
            path,
            label,
            class: marks.class,
            after: marks.after,
        })
    }
}

fn is_source(field: &Field) -> bool {
    let marks_source = |attribute: &Attribute| {
        attribute.path().is_ident("source") || attribute.path().is_ident("from")
    };
    field.attrs.iter().any(marks_source)
        || field.ident.as_ref().is_some_and(|name| name == "source")
}
