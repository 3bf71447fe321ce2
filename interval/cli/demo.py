"""`interval demo`."""

import csv
from pathlib import Path
from typing import Annotated

from typer import Option

from interval.cli import common
from interval.cli.serve import PORT, Port, announcer
from interval.packs import SAMPLES

FOLDER = Path("interval-demo")


def demo(
    port: Port = PORT,
    browser: Annotated[bool, Option(help="Whether to open the web form.")] = True,
    classes: Annotated[bool, Option(help="Without them, start by finding some.")] = True,
) -> None:
    """Teach a classifier of sample support tickets, in ./interval-demo."""
    from interval.project import Project, contents
    from interval.web import listening

    with listening.bind("127.0.0.1", port) as listener:
        if contents(FOLDER) == "project":
            common.say(f"Carrying on with ./{FOLDER}. Delete that folder to start afresh.")
        else:
            # The texts alone: the file's labels are the expert's to give.
            with (SAMPLES / "tickets.csv").open(encoding="utf-8", newline="") as file:
                texts = [row["text"] for row in csv.DictReader(file)]
            named = SAMPLES / "classes.json" if classes else None
            Project.create(FOLDER, texts, named, batch="Sample tickets").close()
            common.say(f"Made ./{FOLDER} from {len(texts)} model-written support tickets.")
        listening.run(FOLDER, listener, [], announcer(browser))
