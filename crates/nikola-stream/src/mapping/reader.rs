//! Reads a mapping's files, in each of their forms, into its platform and its items.

use super::entry::{Entry, Item};
use super::platform::{self, Declarations};
use super::units;
use super::xml::{self, Element, Given, MAX_DEPTH, Source};
use nikola_lang::Result;
use std::mem::take;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The most bytes in a mapping, with the files that it names.
pub const MAX_BYTES: usize = 4 << 20;
/// The most times that a mapping may name a file.
const MAX_FILES: usize = 1024;
const STEPS: [&str; 5] = ["pipeline", "splitjoin", "filter", "split", "join"];

/// Reads the mapping in `main`, and the platform in each of `platforms`. It also lists the files.
pub fn read(
    main: &Arc<Source>,
    platforms: &[Arc<Source>],
) -> Result<(Declarations, Vec<Item>, Vec<PathBuf>)> {
    let mut reader = Reader { bytes: main.text.len(), ..Reader::default() };
    let items = reader.items(xml::parse(main)?, Context::default())?;
    for source in platforms {
        reader.items(xml::parse(source)?, Context::default())?;
    }
    for element in reader.spare.into_iter().chain(reader.implied) {
        reader.declarations.add_spare(element)?;
    }
    reader.files.extend([main].into_iter().chain(platforms).map(|source| source.path.clone()));
    Ok((reader.declarations, items, reader.files))
}

#[derive(Default)]
struct Reader {
    declarations: Declarations,
    /// The platforms of reused mappings, which count only where the main one is silent.
    spare: Vec<Element>,
    /// The nodes that a bare `<xpe>` stands for if nothing else describes them.
    implied: Vec<Element>,
    bytes: usize,
    files: Vec<PathBuf>,
}

/// What the elements round one say of it.
#[derive(Clone, Copy, Default)]
struct Context<'a> {
    node: Option<&'a Given<String>>,
    strict: bool,
    reused: bool,
    depth: usize,
}

impl Reader {
    fn items(&mut self, elements: Vec<Element>, context: Context) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for element in elements {
            items.extend(self.element(element, Context { depth: context.depth + 1, ..context })?);
        }
        Ok(items)
    }

    fn element(&mut self, element: Element, mut context: Context) -> Result<Vec<Item>> {
        if context.depth > MAX_DEPTH {
            let message = format!(
                "elements and files nest more than {MAX_DEPTH} deep; does a file name itself?"
            );
            return Err(element.place.past_limit(message));
        }
        if matches!(&*element.tag, "mapping" | "pipeline" | "splitjoin") {
            context.strict = element.value("merge", units::strictness)?.unwrap_or(context.strict);
        }
        let top = || [&STEPS[..], &platform::TAGS, &["platform", "xpe"]].concat();
        match &*element.tag {
            "filter" | "split" | "join" => {
                Ok(vec![Item::Actor(Entry::read(element, context.node, context.strict)?.into())])
            }
            "mapping" => {
                element.check_version()?;
                element.allow(&["version", "name", "merge"], &top())?;
                // A mapping inside another was pasted there as it stood.
                self.items(element.children, Context { reused: context.depth > 1, ..context })
            }
            "platform" => {
                element.check_version()?;
                element.allow(&["version", "name", "file"], &platform::TAGS)?;
                let named = self.named_file(&element)?;
                let inner = named.into_iter().flat_map(|top| match &*top.tag {
                    "mapping" => top.children,
                    _ => vec![top],
                });
                self.items(inner.chain(element.children).collect(), context)?;
                Ok(Vec::new())
            }
            "pipeline" => {
                element.allow(
                    &["name", "merge", "file"],
                    &[&STEPS[..], &["xpe", "mapping"]].concat(),
                )?;
                let named = self.named_file(&element)?;
                let mut items = self.items(named, Context { reused: true, ..context })?;
                let name = element.value("name", units::text)?;
                // The name here replaces that of the file's own pipeline.
                if let (Some(_), [Item::Pipeline(own, _)]) = (&name, &mut items[..]) {
                    *own = None;
                }
                items.extend(self.items(element.children, context)?);
                Ok(vec![Item::Pipeline(name, items)])
            }
            "splitjoin" => {
                element.allow(&["name", "merge"], &[&STEPS[..], &["mapping"]].concat())?;
                Ok(vec![Item::SplitJoin(element.place, self.items(element.children, context)?)])
            }
            "xpe" => self.xpe(element, context),
            tag if platform::TAGS.contains(&tag) => {
                self.declare(element, context).map(|()| Vec::new())
            }
            _ => Err(element.misplaced("a mapping file", &[&["mapping"], &top()[..]].concat())),
        }
    }

    /// A node, with its filters inside it.
    fn xpe(&mut self, mut element: Element, context: Context) -> Result<Vec<Item>> {
        let mut attributes = platform::node_attributes();
        attributes.retain(|&name| name != "id");
        element
            .allow(&[&["name"], &attributes[..]].concat(), &[&STEPS[..], &["queue"]].concat())?;
        let node = element.required("name", units::text)?;
        let steps;
        (element.children, steps) =
            take(&mut element.children).into_iter().partition(|child| child.tag == "queue");
        element.tag = "node".into();
        element
            .attributes
            .iter_mut()
            .filter(|it| it.name == "name")
            .for_each(|it| it.name = "id".into());
        match (&element.attributes[..], &element.children[..]) {
            ([_], []) => self.implied.push(element),
            _ => self.declare(element, context)?,
        }
        self.items(steps, Context { node: Some(&node), ..context })
    }

    fn declare(&mut self, element: Element, context: Context) -> Result<()> {
        if context.reused {
            self.spare.push(element);
            return Ok(());
        }
        self.declarations.add(element)
    }

    /// The elements of the file that `element` names, which lies beside the one that it is in.
    fn named_file(&mut self, element: &Element) -> Result<Vec<Element>> {
        let Some(Given { value, place }) = element.given("file", units::text)? else {
            return Ok(Vec::new());
        };
        let path = place.source.path.parent().unwrap_or(Path::new("")).join(value);
        // A pipe or a terminal could keep us waiting for ever.
        if path.exists() && !path.is_file() {
            return Err(place.error(format!("{} is not a plain file", path.display())));
        }
        let source = Source::open(&path, MAX_BYTES).map_err(|error| error.at(place.site()))?;
        self.bytes += source.text.len();
        self.files.push(path);
        if self.bytes > MAX_BYTES || self.files.len() > MAX_FILES {
            let most = MAX_BYTES >> 20;
            return Err(place.past_limit(format!(
                "the mapping reads more than {MAX_FILES} files, or {most} MiB in all"
            )));
        }
        xml::parse(&source)
    }
}
