"""`interval evaluate`, `audit` and `compare`: how good a model is."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from interval.cli import common
from interval.cli.common import given, say
from interval.errors import IntervalError
from interval.task import in_words

if TYPE_CHECKING:
    from interval.evaluation.report import Evaluation
    from interval.project import AuditReport

_SHOWN, _MATRIX_CLASSES = 10, 12


def evaluate(
    model: Annotated[Path, Argument(metavar="MODEL_OR_PROJECT", help="The folder of either.")],
    file: Annotated[Path, Argument(help="A table of texts with their true labels.")],
    text_column: common.TextColumns = None,
    label_column: common.LabelColumn = None,
    header: common.Header = None,
    encoding: common.Encoding = None,
    sheet: common.Sheet = None,
    blank_is_none: common.BlankIsNone = None,
    student: Annotated[str | None, Option(help="A project's default, tiny or finetune.")] = None,
    mistakes: Annotated[Path | None, Option(help="A file for all the mistakes.")] = None,
    as_json: common.AsJson = False,
) -> None:
    """Score a model against a labelled file, leaving out the texts that it was taught."""
    from interval.evaluation import report

    if mistakes and mistakes.resolve() == file.resolve():
        raise IntervalError("The mistakes would replace the labelled file. Choose another name.")
    options = given(header=header, encoding=encoding, sheet=sheet, blank_is_none=blank_is_none)
    result = report.evaluate(model, file, text_column, label_column, student=student, **options)
    if mistakes:
        result.save_mistakes(mistakes)
    if as_json:
        common.say_json(asdict(result))
        return
    low, high = result.accuracy_interval
    exact = "Exactly their tags" if result.multi_label else "Accuracy"
    say(
        f"Scored {result.scored:,} rows. Left out: {result.taught or 0:,} that the model was "
        f"taught, and {result.unlabelled:,} without a label.",
        *(f"Note: {note}" for note in result.notes),
        f"{exact} {result.accuracy:.1f} (95% interval {low:.1f}–{high:.1f}). Macro-F1 "
        f"{result.macro_f1:.1f}." + f" Micro-F1 {result.micro_f1:.1f}." * result.multi_label,
    )
    rows = [
        [n, c.recall.total, c.precision, c.recall, f"{c.f1:.1f}"] for n, c in result.classes.items()
    ]
    common.say_table([["Class", "Texts", "Precision", "Recall", "F1"], *rows])
    _show_confusion(result)
    say("", f"Mistakes: {len(result.mistakes):,}" + ", the surest first" * bool(result.mistakes))
    for each in result.mistakes[:_SHOWN]:
        said = f"{in_words(each.label)}, taken for {in_words(each.predicted)}"
        say(f"  row {each.row}: {said} ({each.confidence:.0%}): {each.text[:150]}")


def _show_confusion(result: "Evaluation") -> None:
    names, cells = [*result.classes, *[""] * result.multi_label], result.confusion
    if len(names) > _MATRIX_CLASSES:  # a whole matrix would not fit
        pairs = [(n, a, b) for a, row in cells.items() for b, n in row.items() if a != b]
        top = [
            [a or "no tag", b or "no tag", n] for n, a, b in sorted(pairs, reverse=True)[:_SHOWN]
        ]
        common.say_table([["Label", "Taken for", "Texts"], *top])
        return
    rows = [
        [f"{at} {a or 'no tag'}", *(cells.get(a, {}).get(b, ".") for b in names)]
        for at, a in enumerate(names, 1)
    ]
    common.say_table([["Label, and what it got", *range(1, len(names) + 1)], *rows])


def audit(
    project: common.ProjectFolder, batch: common.BatchName = None, as_json: common.AsJson = False
) -> None:
    """Show the audit's result, and which texts it stands for. 'teach --audit' adds to it."""
    with common.open_project(project) as opened:
        report = opened.audit(batch=batch)
    common.say_json(asdict(report)) if as_json else show_audit(report)


def show_audit(report: "AuditReport") -> None:
    say(f"Accuracy: {report.accuracy}", report.scope)
    for name, recall in report.recall.items():
        if recall.total or report.precision[name].total:
            say(f"{name}: precision {report.precision[name]}; recall {recall}")


def compare(
    project: common.ProjectFolder,
    earlier: Annotated[Path, Argument(metavar="MODEL", help="An export's folder or zip file.")],
    student: common.StudentKind = "default",
    as_json: common.AsJson = False,
) -> None:
    """Compare the project's model with an earlier export, before replacing that."""
    from interval import review

    with common.open_project(project) as opened:
        result = review.compare(opened, earlier, student)
    if as_json:
        common.say_json(asdict(result))
        return
    say(result)
    if result.audit:
        say(f"Earlier model: {result.audit.old}", f"New model: {result.audit.new}")
    for each in result.changes[:_SHOWN]:
        say("", f"{len(each.text_ids):,} from {in_words(each.old)} to {in_words(each.new)}")
        say(*(f"{e.text_id:>8}  {common.bracketed(e.excerpt)}" for e in each.examples))
