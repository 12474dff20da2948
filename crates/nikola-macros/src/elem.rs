//! `#[derive(Elem)]`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Field, Fields, Generics, Result, parse_quote};

fn named_fields(input: &DeriveInput) -> Result<Vec<&Field>> {
    if let Some(lifetime) = input.generics.lifetimes().next() {
        return Err(Error::new_spanned(lifetime, "an `Elem` is plain data, and cannot borrow"));
    }
    match &input.data {
        Data::Struct(data)
            if matches!(data.fields, Fields::Named(_)) && !data.fields.is_empty() =>
        {
            Ok(data.fields.iter().collect())
        }
        _ => Err(Error::new_spanned(
            &input.ident,
            "`Elem` needs a struct with at least one named field",
        )),
    }
}

/// `B`, unless the struct already uses that name.
fn target_parameter(input: &DeriveInput) -> Ident {
    let source = quote!(#input).to_string();
    let is_taken = |name: &str| {
        source.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
    };
    let mut name = String::from("B");
    while is_taken(&name) {
        name.push('_');
    }
    format_ident!("{name}")
}

/// The struct's own parameters, each of which must be an element.
fn element_generics(input: &DeriveInput) -> Generics {
    let mut generics = input.generics.clone();
    // A bound on a parameter that is a scalar already would stop its staged form from normalising.
    let scalar_classes = ["Scalar", "Num", "Float", "Int"];
    let names_a_class = |bound: &syn::TypeParamBound| match bound {
        syn::TypeParamBound::Trait(bound) => bound
            .path
            .segments
            .last()
            .is_some_and(|last| scalar_classes.iter().any(|class| last.ident == class)),
        _ => false,
    };
    let predicates = input.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    for parameter in input.generics.type_params() {
        let name = &parameter.ident;
        let own_type: syn::Type = parse_quote!(#name);
        let in_where = predicates.clone().flat_map(|predicate| match predicate {
            syn::WherePredicate::Type(predicate)
                if same_tokens(&predicate.bounded_ty, &own_type) =>
            {
                predicate.bounds.iter().collect()
            }
            _ => Vec::new(),
        });
        if !parameter.bounds.iter().chain(in_where).any(names_a_class) {
            generics.make_where_clause().predicates.push(parse_quote!(#name: ::nikola::Elem));
        }
    }
    generics
}

fn same_tokens(a: &syn::Type, b: &syn::Type) -> bool {
    quote!(#a).to_string() == quote!(#b).to_string()
}

pub fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let fields = named_fields(input)?;
    let (visibility, host_name) = (&input.vis, &input.ident);
    let staged_name = format_ident!("{host_name}Exp");
    let target = target_parameter(input);

    let host_generics = element_generics(input);
    let mut staged_generics = host_generics.clone();
    staged_generics.params.insert(0, parse_quote!(#target: ::nikola::Target));
    let (for_host, host_arguments, bounds) = host_generics.split_for_impl();
    let (for_staged, staged_arguments, _) = staged_generics.split_for_impl();
    let (host, staged) =
        (quote!(#host_name #host_arguments), quote!(#staged_name #staged_arguments));

    let names: Vec<_> = fields.iter().map(|field| &field.ident).collect();
    let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
    let staged_fields = fields.iter().map(|Field { attrs, vis, ident, ty, .. }| {
        let docs = attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
        quote_spanned!(ty.span()=> #(#docs)* #vis #ident: <#ty as ::nikola::Ty>::Val<#target>)
    });
    let doc = format!("The staged form of [`{host_name}`].");
    let private = quote!(::nikola::__private);
    let values = quote!(&mut ::std::vec::Vec<#private::Value>);

    Ok(quote! {
        #[doc = #doc]
        #visibility struct #staged_name #staged_generics #bounds { #(#staged_fields),* }

        impl #for_staged ::core::marker::Copy for #staged #bounds {}

        #[automatically_derived]
        impl #for_staged ::core::clone::Clone for #staged #bounds {
            fn clone(&self) -> Self { *self }
        }

        impl #for_host ::nikola::Ty for #host #bounds {
            type Val<#target: ::nikola::Target> = #staged;
            const VALUES: usize = 0 #(+ <#types as ::nikola::Ty>::VALUES)*;

            fn append_types(rank: usize, types: &mut ::std::vec::Vec<#private::Type>) {
                #(<#types as ::nikola::Ty>::append_types(rank, types);)*
            }
        }

        impl #for_host ::nikola::Elem for #host #bounds {
            #[inline]
            fn split(self, field: &mut impl ::core::ops::FnMut(#private::ScalarType, u64)) {
                #(<#types as ::nikola::Elem>::split(self.#names, field);)*
            }

            #[inline]
            fn join(field: &mut impl ::core::ops::FnMut(#private::ScalarType) -> u64) -> Self {
                Self { #(#names: <#types as ::nikola::Elem>::join(field)),* }
            }
        }

        impl #for_host #private::Stack for #host #bounds {
            type Out = ::nikola::Array<Self, 1>;
        }

        impl #for_staged ::nikola::Staged<#target> for #staged #bounds {
            type Ty = #host;

            fn flatten(self, values: #values) -> #private::Traced<()> {
                #(::nikola::Staged::<#target>::flatten(self.#names, values)?;)*
                ::core::result::Result::Ok(())
            }

            fn assemble(values: &mut #private::Values) -> Self {
                Self { #(#names: ::nikola::Staged::<#target>::assemble(values)),* }
            }
        }

        impl #for_staged ::nikola::IntoExp<#target, #host> for #staged #bounds {
            fn append_to(self, values: #values) -> #private::Traced<()> {
                ::nikola::Staged::<#target>::flatten(self, values)
            }
        }

        impl #for_staged ::nikola::IntoExp<#target, #host> for #host #bounds {
            fn append_to(self, values: #values) -> #private::Traced<()> {
                #private::stage_host(self, values)
            }
        }

        impl #for_staged ::nikola::Input<#target, #host> for #host #bounds {
            fn lend<'lent>(self, arguments: &mut #private::Arguments<'lent>) -> ::nikola::Result<()>
            where
                Self: 'lent,
            {
                arguments.push_element(self);
                ::core::result::Result::Ok(())
            }
        }

        impl #for_staged ::nikola::Returns<#target> for #host #bounds {
            type Shape = ();
            type Host = Self;
            type Resident = Self;

            fn shape(results: &mut #private::Results) {
                results.take_element::<Self>();
            }

            fn host(results: &mut #private::Results) -> ::nikola::Result<Self> {
                ::core::result::Result::Ok(results.take_element())
            }

            fn resident(results: &mut #private::Results) -> Self {
                results.take_element()
            }
        }
    })
}
