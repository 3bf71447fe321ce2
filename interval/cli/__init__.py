"""The `interval` command. Each command parses, calls the library and formats, in its own file."""

import sys
import warnings

import typer

from interval.cli import (
    batches,
    checking,
    classes,
    decide,
    demo,
    export,
    maintain,
    new,
    predict,
    rules,
    serve,
    simulate,
    status,
    teach,
    topics,
)
from interval.cli.common import printable
from interval.errors import IntervalError

app = typer.Typer(
    help="Teach a text classifier with a few minutes of an expert's time.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    demo.demo,
    new.new,
    new.add,
    batches.batches,
    batches.remove,
    topics.topics,
    serve.serve,
    teach.teach,
    status.status,
    checking.audit,
    checking.evaluate,
    checking.compare,
    decide.decide,
    export.export,
    predict.predict,
    simulate.simulate,
    maintain.index,
    maintain.configure,
    maintain.backup,
):
    app.command()(command)
app.add_typer(rules.app, name="rules")
app.add_typer(classes.app, name="classes")


def main() -> None:
    """Run a command. A user's mistake is one line on standard error."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    warnings.formatwarning = lambda message, *_, **__: f"Note: {printable(message)}\n"
    try:
        sys.exit(app(prog_name="interval", standalone_mode=False))
    except IntervalError as error:
        _fail(str(error), 1)
    except (typer.Abort, KeyboardInterrupt):
        sys.exit(130)
    except OSError as error:
        _fail(f"{error}. Check the path, its permissions and the free disk space.", 1)
    except Exception as error:
        if not hasattr(error, "format_message"):  # how the argument parser's errors are known
            raise
        if "Usage:" in (message := error.format_message()):
            sys.exit(message)
        _fail(f"{message.rstrip('.')}. See --help.", 2)


def _fail(message: str, code: int) -> None:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(code)
