"""`interval classes`."""

from typing import Annotated

from typer import Argument, Option, Typer

from interval.cli.common import ProjectFolder, open_project

app = Typer(help="Add, rename and merge classes. No answer is lost.", no_args_is_help=True)
Description = Annotated[str | None, Option(help="One line on what the class's texts are like.")]


@app.command()
def add(project: ProjectFolder, name: str, description: Description = None) -> None:
    """Add a class."""
    with open_project(project) as opened:
        opened.add_class(name, description or "")


@app.command()
def rename(
    project: ProjectFolder, name: str, new_name: str, description: Description = None
) -> None:
    """Rename a class, or describe it anew."""
    with open_project(project) as opened:
        opened.rename_class(name, new_name, description)


@app.command()
def merge(project: ProjectFolder, name: str, into: str) -> None:
    """Make one class part of another."""
    with open_project(project) as opened:
        opened.merge_classes(name, into)


@app.command("catch-all")
def catch_all(
    project: ProjectFolder,
    name: Annotated[str | None, Argument(help="Leave it out if there is no such class.")] = None,
) -> None:
    """Say which class is for anything else."""
    with open_project(project) as opened:
        opened.set_catch_all(name)


@app.command()
def example(project: ProjectFolder, name: str, text: str) -> None:
    """Give an example of a class, to help find more."""
    with open_project(project) as opened:
        opened.add_example(text, name)
