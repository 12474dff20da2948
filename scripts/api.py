"""Compares nikola's public API and features with their snapshot, tests/compatibility/api.txt.

It reads the pages that the `cargo doc` of scripts/test has written, so it sees what users see: all
that the inner crates re-export, and nothing hidden. Every item there must have documentation.
"""

import argparse
import difflib
import html
import os
import re
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
SNAPSHOT = ROOT / "tests/compatibility/api.txt"
ADVICE = """\
The public API differs from its snapshot. A line that is removed or changed breaks users' programs,
unless only a parameter's name changed: put it back. A new line must keep working for good. If it is
meant, run `python3 scripts/api.py --refresh`."""

# The other auto traits come and go with the toolchain and with dependencies.
PROMISED_AUTO_TRAIT = re.compile(r"\b(Send|Sync) for ")
LINK = re.compile(r'<a [^>]*title="\w+ (\w+)::[^"]*"[^>]*>([^<]*)</a>')
MEMBER = re.compile(
    r'<section id="(?P<id>[^"]*)" class="(?P<classes>[^"]*)">(?:(?!</section>).)*?'
    r'<h[34] class="code-header">(?P<code>.*?)</h[34]>'
    r'(?P<docs></section>(</summary>)?(<span class="item-info">.*?</span>)?'
    r'<div class="docblock">)?',
    re.DOTALL,
)


class Member(NamedTuple):
    line: str
    lacks_docs: bool = False


@dataclass
class Api:
    """What has been read so far."""

    lines: set[tuple[str, str]] = field(default_factory=set)
    traits: set[str] = field(default_factory=set)
    undocumented: list[str] = field(default_factory=list)
    first_paths: dict[tuple[str, ...], str] = field(default_factory=dict)


def name_with_its_crate(link: re.Match[str]) -> str:
    """Marks another crate's types, since their version is then part of ours."""
    crate, name = link.groups()
    is_plain = crate in ("alloc", "core", "std") or crate.startswith("nikola")
    return name if is_plain else f"{crate}::{name}"


def code(markup: str) -> str:
    """A declaration as one line of Rust, however rustdoc wrapped it."""
    markup = re.sub(r"<summary.*?</summary>|<a [^>]*tooltip.*?</a>", "", markup)
    markup = re.sub(r"</?div[^>]*>", " ", LINK.sub(name_with_its_crate, markup))
    text = " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())
    text = re.sub(r"#\[must_use[^]]*\] |\bpub ", "", text)
    return re.sub(r",? \)", ")", text).replace("( ", "(").rstrip(",;")


def trait_impls(part: str) -> Iterator[str]:
    """Each impl of a trait, with the types that it chooses. The trait decides its methods."""
    impls: list[list[str]] = []
    for member in MEMBER.finditer(part):
        classes = member["classes"].split()
        if "impl" in classes:
            impls.append([code(member["code"])])
        elif "associatedtype" in classes:
            impls[-1].append(f"{{ {code(member['code'])} }}")
    return (" ".join(impl) for impl in impls if "StructuralPartialEq" not in impl[0])


def own_members(part: str) -> Iterator[Member]:
    """The fields, variants, methods or associated items that a type or trait declares."""
    for markup in re.findall(r'<span id="structfield\..*?<code>(.*?)</code>', part):
        yield Member(f"field {code(markup)}")
    impl = ""
    for member in MEMBER.finditer(part):
        text, kind = code(member["code"]), member["id"].split(".")[0]
        if "impl" in member["classes"].split():
            impl = text
        else:
            line = f"{text}  [{impl}]" if impl else f"{kind.replace('tymethod', 'required')} {text}"
            yield Member(line, lacks_docs=not member["docs"])


def members(page: str) -> Iterator[Member]:
    for part in page.split('<h2 id="')[1:]:
        heading = part[: part.index('"')]
        if heading == "synthetic-implementations":
            yield from map(Member, filter(PROMISED_AUTO_TRAIT.search, trait_impls(part)))
        elif heading in ("trait-implementations", "implementors", "foreign-impls"):
            yield from map(Member, trait_impls(part))
        elif heading != "blanket-implementations" and not heading.startswith("deref-methods"):
            yield from own_members(part)


def read_item(api: Api, file: Path, path: str) -> None:
    page = file.read_text(encoding="utf-8").split("<main>")[1]
    kind = file.name.split(".")[0]
    declaration = code(page.split('<pre class="rust item-decl">')[1].split("</pre>")[0])
    if kind in ("enum", "trait"):
        declaration = declaration.split(" {")[0].rstrip(",")
    elif kind == "struct":
        # Whether users can build it is all that its braces add to the list of its fields.
        declaration = re.sub(r"(\(| \{).*private fields.*(\)|\})", " { .. }", declaration)
    # The rest of an alias's page is that of the type it stands for.
    found = [] if kind == "type" else list(members(page))
    lines = (declaration, *(line for line, _ in found))
    first_path = api.first_paths.setdefault(lines, path)
    if first_path != path and kind != "type":
        api.lines.add((path, f"use {first_path}"))
        return
    if kind == "trait":
        api.traits.add(path)
    api.lines.update((path, line) for line in lines)
    api.undocumented += [f"{path}: {line}" for line, lacks_docs in found if lacks_docs]
    if "top-doc" not in page:
        api.undocumented.append(path)


def read_module(api: Api, folder: Path, path: str) -> None:
    """Follows the module's own list, because rustdoc leaves the pages of removed items behind."""
    page = (folder / "index.html").read_text(encoding="utf-8").split("<main>")[1]
    api.lines.add((path, "mod"))
    if "top-doc" not in page:
        api.undocumented.append(path)
    for markup in re.findall(r'<dt id="reexport\.[^>]*><code>(.*?)</code>', page):
        api.lines.add((path, code(markup)))
    links = re.findall(r'<dt><a class="\w+" href="([^"]*)"', page)
    for link in links:
        if "/" not in link:
            read_item(api, folder / link, f"{path}::{link.split('.')[1]}")
    for name in (link.split("/")[0] for link in links if "/" in link):
        read_module(api, folder / name, f"{path}::{name}")


def read_operators(api: Api, pages: Path) -> None:
    """Those with a host number on the left, which rustdoc leaves off a re-exported type's page."""
    page = (pages / "nikola_lang/struct.Exp.html").read_text(encoding="utf-8")
    for_number = re.compile(r"impl.* for ([fiu]\d+|bool)\b").match
    api.lines.update(("nikola::Exp", line) for line, _ in members(page) if for_number(line))


def read_features(api: Api) -> None:
    features = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["features"]
    for name, implied in features.items():
        api.lines.add(("feature", name))
        api.lines.update(("feature", f"{name} has {it}") for it in implied if it in features)


def as_text(api: Api) -> list[str]:
    """An impl is on the pages of its trait and of its types. Only the trait's is kept."""
    of_traits = {line for path, line in api.lines if path in api.traits and line.startswith("impl")}
    kept = ((path, line) for path, line in api.lines if path in api.traits or line not in of_traits)
    return [f"{path}: {line}\n" for path, line in sorted(kept)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--refresh", action="store_true", help="rewrite the snapshot")
    refresh = parser.parse_args().refresh
    pages = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "doc"
    if not pages.is_dir():
        sys.exit(f"{pages} is missing: run the `cargo doc` of scripts/test first")

    api = Api()
    read_module(api, pages / "nikola", "nikola")
    read_operators(api, pages)
    read_features(api)
    lines = as_text(api)
    if refresh:
        SNAPSHOT.write_text("".join(lines), encoding="utf-8")
    saved = SNAPSHOT.read_text(encoding="utf-8").splitlines(keepends=True)
    if saved != lines:
        sys.stdout.writelines(difflib.unified_diff(saved, lines, "snapshot", "now", n=0))
        print(f"\n{ADVICE}")
    for item in api.undocumented:
        print(f"No documentation: {item}")
    return 1 if saved != lines or api.undocumented else 0


if __name__ == "__main__":
    sys.exit(main())
