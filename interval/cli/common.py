"""Arguments and output that several commands share."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from interval.project import Project

ProjectFolder = Annotated[Path, Argument(metavar="PROJECT", help="The project's folder.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
ClassList = Annotated[
    str | None,
    Option(help="Names separated by commas, or a JSON file of names and their descriptions."),
]
TextColumns = Annotated[
    list[str] | None,
    Option("--text-column", help="The column of texts. Repeat it to join several."),
]
LabelColumn = Annotated[
    list[str] | None,
    Option(
        "--label-column", help="The column of labels. Repeat it if each tag has one of 0 and 1."
    ),
]
BlankIsNone = Annotated[
    bool | None,
    Option("--blank-is-none/--blank-is-unlabelled", help="What a blank cell among tags means."),
]
GuessColumn = Annotated[
    str | None, Option(help="A column of guesses from an old system or a language model.")
]
Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")
]
Encoding = Annotated[str | None, Option(help="The file's encoding, such as cp1252.")]
Sheet = Annotated[str | None, Option(help="The workbook's sheet.")]
EncoderName = Annotated[str | None, Option(help="The sentence encoder: a hub name or a folder.")]
TopicEncoderName = Annotated[
    str | None, Option(help="The teacher's second encoder: a hub name, a folder or 'none'.")
]
PromptModelName = Annotated[
    str | None, Option(help="The masked language model: a hub name, a folder or 'none'.")
]
PipelineName = Annotated[str | None, Option(help="An installed spaCy pipeline, or 'none'.")]
TemplatePack = Annotated[Path | None, Option(help="A TOML file of prompt templates to add.")]
BatchName = Annotated[str | None, Option("--batch", help="Only the texts of this batch.")]
StudentKind = Annotated[str, Option(help="default, tiny or finetune.")]
EngineName = Annotated[str, Option(help="local or dask.")]
Scheduler = Annotated[str | None, Option(help="A Dask scheduler's address.")]


def open_project(folder: Path, live: bool = False) -> "Project":
    from interval.project import Project

    return Project.open(folder, live)


def printable(text: object) -> str:
    """One line that cannot move the cursor, recolour the terminal or reverse what follows."""
    line = re.sub(r"[\t\n\r]+", " ", str(text))
    controls = "[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]"
    return re.sub(controls, lambda found: ascii(found[0])[1:-1], line)


def say(*lines: object) -> None:
    for line in lines:
        print(printable(line), flush=True)


def bracketed(segments: list[tuple[str, bool]]) -> str:
    """A text with its marked parts in square brackets."""
    return "".join(f"[{text}]" if marked else text for text, marked in segments)


def say_table(rows: Sequence[Sequence[object]]) -> None:
    """The first row names the columns."""
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    say("", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))


def say_json(value: Any) -> None:
    print(json.dumps(value, indent=1))


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set, so that the library's defaults hold for the rest."""
    return {name: value for name, value in options.items() if value is not None}


def parse_classes(text: str | None) -> Path | list[str] | None:
    if text is None:
        return None
    return Path(text) if text.lower().endswith(".json") else text.split(",")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[..., None] | None]:
    """Yields a function that takes the amount done and, if known, the total. Without a terminal it
    yields None, and the library says in a line what it waits for."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=None)
        yield (
            None
            if bar.disable
            else lambda n, total=None: bar.update(task, completed=n, total=total)
        )
