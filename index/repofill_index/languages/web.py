"""HTML, XML, CSS, and the components of Vue and Svelte."""

import re
from dataclasses import replace

from repofill_index.languages.language import Language
from repofill_index.languages.lexicon import (
    BLOCK_COMMENT,
    QUOTES,
    Region,
    RegionKind,
    code,
    line_comment,
    string,
)
from repofill_index.languages.tags import blank, end_tag, markup
from repofill_index.languages.typescript import TYPESCRIPT

_VOID = "area base br col embed hr img input link meta param source track wbr"
_OPTIONAL_END = "body colgroup dd dt head html li optgroup option p tbody td tfoot th thead tr"

_ELEMENT = Region(RegionKind.BLOCK, "", end_tag)
_CONTENTS: dict[str, Region | None] = {
    **dict.fromkeys(_VOID.split()),
    **dict.fromkeys(_OPTIONAL_END.split(), replace(_ELEMENT, is_optional=True)),
    "script": Region(RegionKind.EMBEDDED, "", end_tag, language=lambda _: "typescript"),
    "style": Region(RegionKind.EMBEDDED, "", end_tag, language=lambda _: "scss"),
}


def _content(opener: str) -> Region | None:
    """The region inside an HTML tag. A mixed-case name, such as `<Link>`, is a component."""
    return _CONTENTS.get(opener[1:].lower() if opener.isupper() else opener[1:], _ELEMENT)


_VUE_EXPRESSION = Region(RegionKind.EMBEDDED, r"\{\{", "}}", language=lambda _: "typescript")
_SVELTE_EXPRESSION = Region(
    RegionKind.BRACKET, r"\{(?:[#:/@]\w+)?", "}", language=lambda _: "typescript"
)
_URL = string(")", r"""(?<=url)\((?!\s*["'$@#])""", starts="(")

HTML = Language("html", (".html", ".htm", ".xhtml"), markup(_content), "#", block_opener=r"[{(\[]$")
XML = replace(
    HTML,
    name="xml",
    suffixes=(".xml", ".xsl", ".xsd", ".xaml", ".csproj", ".props", ".plist"),
    lexicon=markup(lambda _: _ELEMENT),
)
_SVELTE_LEXICON = markup(_content, _SVELTE_EXPRESSION)
_SCRIPT_TAG = re.compile(rb"""<(/?)script\b(?:[^>"']|"[^"]*"|'[^']*')*+>""")


def _only_scripts(source: bytes) -> bytes:
    """Blanks everything outside `<script>` tags. The text may start or end inside a script."""
    pieces, copied, is_inside = [], 0, False
    for tag in _SCRIPT_TAG.finditer(source):
        between, is_inside = source[copied : tag.start()], not tag[1]
        pieces += [blank(between) if is_inside else between, blank(tag[0])]
        copied = tag.end()
    return b"".join(pieces) + (source[copied:] if is_inside else blank(source[copied:]))


_COMPONENT = replace(
    TYPESCRIPT,
    block_opener=HTML.block_opener,
    finished_line=HTML.finished_line,
    rewrite=_only_scripts,
    script=TYPESCRIPT,
)

LANGUAGES = (
    HTML,
    XML,
    replace(XML, name="svg", suffixes=(".svg",), is_code=False),
    replace(_COMPONENT, name="svelte", suffixes=(".svelte",), lexicon=_SVELTE_LEXICON),
    replace(HTML, name="astro", suffixes=(".astro",), lexicon=_SVELTE_LEXICON, line_comment="//"),
    replace(_COMPONENT, name="vue", suffixes=(".vue",), lexicon=markup(_content, _VUE_EXPRESSION)),
    Language("css", (".css",), code(_URL, BLOCK_COMMENT, *QUOTES)),
    Language(
        "scss",
        (".scss", ".sass", ".less"),
        code(_URL, line_comment("(?<!:)//", "/"), BLOCK_COMMENT, *QUOTES),
        editor_ids={".sass": "sass", ".less": "less"},
    ),
)
