"""`interval predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from interval.cli import common
from interval.cli.batches import show_shift


def predict(
    model: Annotated[Path, Argument(help="An exported model's folder.")],
    file: Annotated[Path, Argument(help="A table, or a folder of partitions or .txt files.")],
    output: Annotated[Path, Option("--output", "-o", help="The file or folder to write.")],
    text_column: common.TextColumns = None,
    header: common.Header = None,
    encoding: common.Encoding = None,
    sheet: common.Sheet = None,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Also write every class's probability.")
    ] = False,
    shift: Annotated[
        bool, Option(help="Whether to say how the file differs from what was taught.")
    ] = True,
    engine: common.EngineName = "local",
    scheduler: common.Scheduler = None,
) -> None:
    """Copy a file with two more columns, predicted and confidence."""
    from interval.bulk import predict_file

    reading = common.given(header=header, encoding=encoding, sheet=sheet)
    with common.progress_bar("Classifying") as progress:
        how = text_column, engine, scheduler, progress, probabilities, shift
        done = predict_file(model, file, output, *how, **reading)
    common.say(f"Wrote {done.rows:,} rows to {output}.")
    if done.shift:
        show_shift(done.shift)
