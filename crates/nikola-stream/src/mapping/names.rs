//! Finds the actor that each entry of a mapping file means.

use super::entry::{Entry, Item};
use super::words::{listed, nearest, quoted};
use super::xml::Given;
use crate::outline::{Actor, ActorKind, Link, Outline, Part};
use nikola_lang::{Error, Result};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// The entry of each actor, if it has one.
pub fn match_entries<'a>(
    items: &'a [Item],
    outline: &'a Outline,
) -> Result<Vec<Option<&'a Entry>>> {
    let actors = outline.actors();
    let mut matcher = Matcher {
        outline,
        endings: HashMap::new(),
        scopes: HashSet::new(),
        entries: vec![None; actors.len()],
    };
    for (index, Actor { name, .. }) in actors.iter().enumerate() {
        let starts = name.match_indices('/').map(|(slash, _)| slash + 1);
        for start in starts.chain([0]) {
            matcher.endings.entry(&name[start..]).or_default().push(index);
        }
        matcher.scopes.extend(name.split('/').rev().skip(1));
    }
    let own_name = match outline.root() {
        Part::Pipeline { name, .. } => name.as_deref(),
        _ => None,
    };
    for item in items {
        match item {
            // The whole graph's name is in no actor's, though a pipeline inside may have it too.
            Item::Pipeline(name, inside) if name.as_deref() == own_name => {
                matcher.items(inside, &[], false)?
            }
            _ => matcher.items(std::slice::from_ref(item), &[], false)?,
        };
    }
    Ok(matcher.entries)
}

struct Matcher<'a> {
    outline: &'a Outline,
    /// The actors whose names end in each whole number of words.
    endings: HashMap<&'a str, Vec<usize>>,
    /// The names of the graph's nested pipelines.
    scopes: HashSet<&'a str>,
    entries: Vec<Option<&'a Entry>>,
}

impl<'a> Matcher<'a> {
    /// Matches `items`, which are inside pipelines called `scope`, and returns the span of their
    /// actors. With `in_split_join`, the splits and joins among them are left to the caller.
    fn items(
        &mut self,
        items: &'a [Item],
        scope: &[&'a str],
        in_split_join: bool,
    ) -> Result<Option<Range<usize>>> {
        let mut span: Option<Range<usize>> = None;
        for item in items {
            let found = match item {
                Item::Actor(entry) if in_split_join && entry.element.tag != "filter" => None,
                Item::Actor(entry) => {
                    let actor = self.find(entry, scope)?;
                    self.set(actor, entry)?;
                    Some(actor..actor + 1)
                }
                Item::Pipeline(name, inside) => {
                    let words = name.iter().flat_map(|name| name.split('/'));
                    self.items(
                        inside,
                        &scope.iter().copied().chain(words).collect::<Vec<_>>(),
                        false,
                    )?
                }
                Item::SplitJoin(place, inside) => {
                    let Some(filters) = self.items(inside, scope, true)? else {
                        return Err(
                            place.error("this <splitjoin> holds no filter, so it could be any")
                        );
                    };
                    let Some(actors) = enclosing(self.outline.chain(), &filters) else {
                        let ends = [filters.start, filters.end - 1]
                            .map(|end| &self.outline.actors()[end].name);
                        let names =
                            listed(ends.iter().take(filters.len()).map(|name| name.as_str()));
                        return Err(
                            place.error(format!("the graph has no split-join round {names}"))
                        );
                    };
                    for item in inside {
                        match item {
                            Item::Actor(entry) if entry.element.tag == "split" => {
                                self.set(actors.start, entry)?
                            }
                            Item::Actor(entry) if entry.element.tag == "join" => {
                                self.set(actors.end - 1, entry)?
                            }
                            _ => {}
                        }
                    }
                    Some(actors)
                }
            };
            span =
                span.into_iter().chain(found).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        }
        Ok(span)
    }

    /// The actor that `entry` names. Pipelines' names that the graph lacks are mere labels.
    fn find(&self, entry: &Entry, scope: &[&str]) -> Result<usize> {
        let (actors, tag) = (self.outline.actors(), &entry.element.tag);
        let Some(name) = &entry.name else {
            return Err(entry
                .element
                .place
                .error(format!("a <{tag}> needs a name, or to be in a <splitjoin>")));
        };
        let known: Vec<_> =
            scope.iter().copied().filter(|word| self.scopes.contains(word)).collect();
        let whole = [&known[..], &[&name.value]].concat().join("/");
        let alike = self.endings.get(&*name.value).into_iter().flatten().copied();
        let alike = alike.filter(|&actor| tag_of(&actors[actor]) == tag);
        if let Some(actor) = alike.clone().find(|&actor| actors[actor].name == whole) {
            return Ok(actor);
        }
        let in_scope = |&actor: &usize| {
            let mut words = actors[actor].name.split('/');
            known.iter().all(|wanted| words.any(|word| word == *wanted))
        };
        match alike.filter(in_scope).collect::<Vec<_>>()[..] {
            [actor] => Ok(actor),
            [] => Err(self.unknown(tag, name, &whole)),
            ref several => Err(name.place.error(format!(
                "{} could be any of {}: write the whole name, or put it in a <pipeline> of the right name",
                quoted(&name.value),
                listed(several.iter().map(|&actor| &*actors[actor].name)),
            ))),
        }
    }

    fn unknown(&self, tag: &str, name: &Given<String>, whole: &str) -> Error {
        let names = self
            .outline
            .actors()
            .iter()
            .filter(|actor| tag_of(actor) == tag)
            .map(|actor| &*actor.name);
        // A name may leave out its pipelines, so last words are compared first.
        let last = |name| str::rsplit(name, '/').next().unwrap_or_default();
        let word = nearest(last(whole), names.clone().map(last)).map(|(_, word)| word);
        let hint = nearest(whole, names.filter(|&name| Some(last(name)) == word));
        let hint = hint
            .map_or(String::new(), |(_, name)| format!("; the nearest name is {}", quoted(name)));
        name.place.error(format!("the graph has no {tag} {}{hint}", quoted(whole)))
    }

    fn set(&mut self, actor: usize, entry: &'a Entry) -> Result<()> {
        let Some(first) = self.entries[actor].replace(entry) else { return Ok(()) };
        let (name, first) =
            (quoted(&self.outline.actors()[actor].name), first.element.place.site());
        Err(entry
            .element
            .place
            .error(format!("{name} is mapped twice; the first time is at {first}")))
    }
}

/// The tag of an actor's entry.
pub fn tag_of(actor: &Actor) -> &'static str {
    match actor.kind {
        ActorKind::Filter(_) => "filter",
        ActorKind::Split(_) => "split",
        ActorKind::Join(_) => "join",
    }
}

/// The actors of the smallest split-join that has `inside` between its split and its join.
fn enclosing(chain: &[Link], inside: &Range<usize>) -> Option<Range<usize>> {
    let link = chain
        .iter()
        .find(|link| link.actors.start < inside.start && inside.end < link.actors.end)?;
    link.branches.iter().find_map(|branch| enclosing(branch, inside)).or(Some(link.actors.clone()))
}
