"""The files of a paper, from its tables, figures and methods."""

from collections.abc import Sequence
from importlib.metadata import version
from importlib.resources import files
from typing import NamedTuple

from rsalab_reports.charts.drawing import svg_file
from rsalab_reports.charts.pdf import pdf_file
from rsalab_reports.paper.figures import Figure
from rsalab_reports.paper.tables import Table, table_floats
from rsalab_reports.paper.text import latex

MAIN = "main.tex"

_MOST_WAITING_FLOATS = 40  # LaTeX holds 52
_OPENING = r"""\documentclass[twocolumn]{article}
\usepackage[textwidth=500pt,textheight=660pt,columnsep=18pt,centering]{geometry}
\input{preamble}
% Floats are most of this document, so let them fill its columns.
\setcounter{topnumber}{9}\setcounter{bottomnumber}{9}\setcounter{totalnumber}{9}
\renewcommand{\floatpagefraction}{0.7}
\makeatletter\setlength{\@fptop}{0pt}\makeatother
\raggedbottom
\begin{document}"""
_ENTRY = """@misc{{rsalab,
  author = {{{{The rsalab developers}}}},
  title = {{{{rsalab}}: repeatable benchmarks of {{RSA}} variants across operating systems}},
  howpublished = {{Software, version {version}}},
  year = {{{year}}}
}}
"""


class Section(NamedTuple):
    title: str
    items: Sequence[Table | Figure]


def document_files(methods: str, sections: Sequence[Section], year: int) -> dict[str, bytes]:
    """By their paths in the paper's folder."""
    texts = {
        "preamble.tex": (files("rsalab_reports.paper") / "preamble.tex").read_text("utf-8"),
        "methods.tex": methods,
        "rsalab.bib": _ENTRY.format(version=latex(version("rsalab")), year=year),
    }
    pdfs = {}
    main = [_OPENING, r"\section*{Methods}", r"\input{methods}"]
    main += [r"\bibliographystyle{plain}", r"\bibliography{rsalab}"]
    for section in sections:
        main += ["", r"\clearpage", rf"\section*{{\raggedright {latex(section.title, 10)}}}"]
        waiting = 0
        for item in section.items:
            if isinstance(item, Table):
                path, floats = f"tables/{item.name}", table_floats(item)
            else:
                path, floats = f"figures/{item.name}", [_figure_float(item)]
                pdfs[f"{path}.pdf"], texts[f"{path}.svg"] = (
                    pdf_file(item.canvas),
                    svg_file(item.canvas),
                )
            if waiting + len(floats) > _MOST_WAITING_FLOATS:
                main.append(r"\clearpage")
                waiting = 0
            waiting += len(floats)
            texts[f"{path}.tex"] = "\n".join(
                text + ("" if number % _MOST_WAITING_FLOATS else "\\clearpage\n")
                for number, text in enumerate(floats, 1)
            )
            main.append(rf"\input{{{path}}}")
    texts[MAIN] = "\n".join([*main, r"\end{document}", ""])
    return {name: text.encode() for name, text in texts.items()} | pdfs


def _figure_float(figure: Figure) -> str:
    lines = [
        r"\begin{figure}[!htbp]",
        rf"\includegraphics[width=\linewidth]{{\rsalabfolder/figures/{figure.name}.pdf}}",
        rf"\caption{{{latex(figure.caption)}}}",
        rf"\label{{fig:{figure.name}}}",
        r"\end{figure}",
    ]
    return "\n".join(lines) + "\n"
