"""`interval status`."""

from dataclasses import asdict

from interval.cli import common
from interval.cli.common import say


def status(project: common.ProjectFolder, as_json: common.AsJson = False) -> None:
    """Show a project's progress."""
    with common.open_project(project) as opened:
        now = opened.status()
    if as_json:
        common.say_json(asdict(now))
        return
    classes = ", ".join(f"{name} ({count:,})" for name, count in now.labels_by_class.items())
    say(
        f"Texts    {now.texts:,} ({now.distinct:,} distinct, {now.indexed:,} indexed)",
        f"Labels   {now.labels:,}, and {now.audited:,} kept apart for the audit",
        f"Rules    {now.rules:,} in use, {now.rejected_rules:,} rejected",
        f"Classes  {classes or 'none yet'}",
        f"Models   {', '.join(filter(None, [now.encoder, now.prompt_model, now.pipeline]))}",
        *(f"Failed   {job}: {message}" for job, message in now.failures.items()),
    )
