"""Writes a document as a LaTeX article, as a fragment to include in one, or as Beamer slides."""

import re
from collections.abc import Callable, Iterator, Sequence

from pyverify.statements.catalogue import claim_titles
from pyverify.statements.writing.blocks import (
    Block,
    Definitions,
    Heading,
    Item,
    Paragraph,
    Subheading,
    labels,
    split_references,
)
from pyverify.statements.writing.prose import Prose

# They may be defined again and again, so that a document can include several fragments.
_MACROS = r"""% A displayed formula, scaled down if it is wider than the line.
\providecommand{\pvformula}[1]{\par\nopagebreak\smallskip\sbox0{$\displaystyle #1$}%
  \noindent\makebox[\linewidth]{%
    \ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}\par\smallskip}
\providecommand{\pvnote}[1]{\par\nopagebreak{\raggedleft\footnotesize\itshape #1\par}}
% A paragraph with a number or a symbol in a margin of the given width.
\providecommand{\pvitem}[3][2.2em]{\begin{list}{#2}{\leftmargin=#1\labelwidth=#1\labelsep=.5em
  \advance\labelwidth-.5em\topsep=.25em\partopsep=0pt\parsep=0pt}\item #3\end{list}}"""

_ARTICLE = r"""\documentclass[11pt]{article}
\usepackage{amsmath,graphicx}
\usepackage[margin=1in]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{.4em}
\setlength{\emergencystretch}{3em}"""

_LINKS = r"\usepackage[colorlinks,linkcolor=blue,bookmarks=false]{hyperref}"

_SLIDES = r"""\documentclass[aspectratio=169,10pt]{beamer}
\usefonttheme[onlymath]{serif}
\setbeamertemplate{navigation symbols}{}
\setbeamertemplate{footline}[frame number]
\setbeamertemplate{frametitle continuation}{}
\addtobeamertemplate{frametitle}{}{\vspace{.5em}}
\setlength{\parskip}{.4em}
\setlength{\emergencystretch}{3em}"""

Reference = Callable[[str, str], str]
"""Writes a reference, given the label and the title of a section that the document has."""


def _prose(text: Prose, present: set[str], link: Reference) -> str:
    def reference(claim_id: str) -> str:
        title = f"``{claim_titles()[claim_id].latex}''"
        return link(f"pv:{claim_id}", title) if claim_id in present else title

    pieces = split_references(text)
    return "".join(reference(p) if isinstance(p, str) else p.latex for p in pieces)


def _lines(block: Block, present: set[str], link: Reference) -> Iterator[str]:
    match block:
        case Heading(title, label):
            yield rf"\section{'' if label else '*'}{{{title.latex}}}"
            if label:
                yield rf"\label{{pv:{label}}}"
        case Subheading(title):
            yield rf"\subsection*{{{title.latex}}}"
        case Paragraph(text, lead, is_aside):
            words = (lead and rf"\textbf{{{lead}}} ") + _prose(text, present, link)
            yield (rf"{{\footnotesize {words}\par}}" if is_aside else words) + "\n"
        case Definitions(entries):
            for symbol, meaning in entries:
                yield rf"\pvitem[5em]{{{symbol.latex}}}{{{meaning.latex}}}"
        case Item(number, text, formulas, note):
            parts = [_prose(text, present, link)]
            parts += [rf"  \pvformula{{{formula.latex}}}" for formula in formulas]
            if note:
                parts.append(rf"  \pvnote{{{Prose(note).latex}}}")
            yield rf"\pvitem{{{number and f'{number}.'}}}{{" + "\n".join(parts) + "}"


def _body(blocks: Sequence[Block]) -> list[str]:
    def link(label: str, title: str) -> str:
        return rf"Section~\ref{{{label}}}, {title}"

    present = labels(blocks)
    return [line for block in blocks for line in _lines(block, present, link)]


def _whole(preamble: Sequence[str], body: Sequence[str]) -> str:
    return "\n".join([*preamble, _MACROS, r"\begin{document}", *body, r"\end{document}"]) + "\n"


def article(title: Prose, blocks: Sequence[Block]) -> str:
    preamble = [_ARTICLE, _LINKS] if any(labels(blocks)) else [_ARTICLE]
    heading = rf"{{\LARGE\bfseries\raggedright {title.latex}\par}}\medskip"
    return _whole(preamble, [heading, *_body(blocks)])


def fragment(title: Prose, blocks: Sequence[Block]) -> str:
    needs = r"% To \input into a document that loads amsmath and graphicx."
    heading = [] if labels(blocks) else [rf"\section{{{title.latex}}}"]
    return "\n".join([needs, _MACROS, *heading, *_body(blocks)]) + "\n"


def slides(title: Prose, blocks: Sequence[Block]) -> str:
    """Each heading starts a frame, which Beamer breaks between the steps."""

    def link(label: str, name: str) -> str:
        return rf"\hyperlink{{{label}}}{{\structure{{{name}}}}}"

    frames: list[tuple[str, list[str]]] = [(title.latex, [])]
    section, present = title.latex, labels(blocks)
    for block in blocks:
        if isinstance(block, Heading):
            section = block.title.latex
            target = rf"\hypertarget{{pv:{block.label}}}{{}}%" if block.label else "%"
            frames.append((section, [target]))
        elif isinstance(block, Subheading):
            frames.append((rf"{section}}}{{{block.title.latex}", []))
        else:
            # A step is a box, so that it is never cut.
            boxed = r"\begin{{minipage}}[b]{{\linewidth}}{}\end{{minipage}}\par\smallskip"
            frames[-1][1].extend(map(boxed.format, _lines(block, present, link)))
    body = [r"\frame{\titlepage}"]
    for heading, lines in (frame for frame in frames if frame[1]):
        body += [rf"\begin{{frame}}[t,allowframebreaks]{{{heading}}}", *lines, r"\end{frame}"]
    plain = re.sub(r"[$\\{}^]", "", title.latex)
    named = rf"\title{{\texorpdfstring{{{title.latex}}}{{{plain}}}}}\date{{}}"
    return _whole([_SLIDES, named], body)
