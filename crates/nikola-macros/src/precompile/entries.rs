//! The functions of a module that become programs.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{
    Attribute, Error, FnArg, GenericParam, Item, ItemFn, ItemMod, Result, ReturnType, Type,
    Visibility,
};

pub struct Entry {
    pub name: Ident,
    /// The type parameter that stands for the target, unless it is written for one alone.
    pub parameter: Option<Ident>,
    /// Its `cfg` attributes, which all that names it needs too.
    pub conditions: Vec<Attribute>,
    pub params: Vec<Type>,
    pub result: Type,
}

const ADVICE: &str = "each `pub fn` of this module is compiled, so take `pub` from a helper, or make it `pub(crate)`";

/// The entries that are well formed, and what is wrong with the rest.
pub fn find(module: &ItemMod) -> (Vec<Entry>, Option<Error>) {
    let (mut entries, mut errors) = (Vec::new(), Vec::new());
    for item in module.content.iter().flat_map(|(_, items)| items) {
        if let Item::Fn(function @ ItemFn { vis: Visibility::Public(_), .. }) = item {
            Entry::of(function)
                .map_or_else(|error| errors.push(error), |entry| entries.push(entry));
        }
    }
    if entries.is_empty() && errors.is_empty() {
        let message = "this module has no `pub fn` of its own, so there is nothing to compile";
        errors.push(Error::new(module.ident.span(), message));
    }
    let combine = |mut all: Error, next| {
        all.combine(next);
        all
    };
    (entries, errors.into_iter().reduce(combine))
}

impl Entry {
    fn of(ItemFn { attrs, sig, .. }: &ItemFn) -> Result<Self> {
        let refuse =
            |tokens: &dyn ToTokens, why| Error::new_spanned(tokens, format!("{why}; {ADVICE}"));
        let mut parameter = None;
        for generic in &sig.generics.params {
            match generic {
                GenericParam::Type(ty) if parameter.is_none() => parameter = Some(ty.ident.clone()),
                _ => return Err(refuse(generic, "an entry may be generic over its target alone")),
            }
        }
        let param = |input: &FnArg| match input {
            FnArg::Typed(typed)
                if !matches!(*typed.ty, Type::ImplTrait(_) | Type::Reference(_)) =>
            {
                Ok((*typed.ty).clone())
            }
            _ => Err(refuse(
                input,
                "an entry's parameters are staged values, such as `Vector<B, f32>`",
            )),
        };
        let result = match &sig.output {
            ReturnType::Type(_, ty) if !matches!(**ty, Type::ImplTrait(_)) => (**ty).clone(),
            _ => {
                return Err(refuse(
                    &sig.ident,
                    "an entry returns a staged value, and names its type",
                ));
            }
        };
        Ok(Self {
            name: sig.ident.clone(),
            parameter,
            conditions: attrs
                .iter()
                .filter(|attribute| attribute.path().is_ident("cfg"))
                .cloned()
                .collect(),
            params: sig.inputs.iter().map(param).collect::<Result<_>>()?,
            result,
        })
    }

    /// The function, for the target `tag`.
    pub fn instance(&self, tag: &Ident) -> TokenStream {
        let name = &self.name;
        match self.parameter {
            Some(_) => quote_spanned!(name.span()=> #name::<::nikola::#tag>),
            None => quote!(#name),
        }
    }
}
