"""`interval demo`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from interval.cli import common
from interval.cli.serve import PORT, Port, announcer

FOLDER = Path("interval-demo")


def demo(
    port: Port = PORT,
    browser: Annotated[bool, Option(help="Whether to open the web form.")] = True,
) -> None:
    """Teach a classifier of sample support tickets, in ./interval-demo."""
    from interval import files
    from interval.packs import SAMPLES
    from interval.project import Project
    from interval.store import FILE
    from interval.web import listening

    with listening.bind("127.0.0.1", port) as listener:
        if (FOLDER / FILE).is_file():
            common.say(f"Carrying on with ./{FOLDER}. Delete that folder to start afresh.")
        else:
            # The texts alone: the file's labels are the expert's to give.
            texts = files.read_table(SAMPLES / "tickets.csv").column("text")
            classes = common.parse_classes(str(SAMPLES / "classes.json"))
            Project.create(FOLDER, texts, classes).close()
            common.say(f"Made ./{FOLDER} from {len(texts)} model-written support tickets.")
        listening.run(FOLDER, listener, [], announcer(browser))
