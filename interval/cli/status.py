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
    models = filter(None, [now.encoder, now.topic_encoder, now.prompt_model, now.pipeline])
    say(
        f"Texts    {now.texts:,} ({now.distinct:,} distinct, {now.indexed:,} indexed)",
        f"Labels   {now.labels:,}, and {now.audited:,} kept apart for the audit",
        *[f"Guesses  {now.guesses:,}"] * bool(now.guesses),
        f"Rules    {now.rules:,} in use, {now.rejected_rules:,} rejected",
        f"{'Tags' if now.multi_label else 'Classes':9}{classes or 'none yet'}",
        *[f"         {now.catch_all} is for anything else"] * bool(now.catch_all),
        f"Models   {', '.join(models)}",
        *(f"Failed   {job}: {message}" for job, message in now.failures.items()),
    )
