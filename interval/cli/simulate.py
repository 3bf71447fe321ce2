"""`interval simulate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from interval.cli import common
from interval.cli.common import given, say

if TYPE_CHECKING:
    from interval.evaluation.simulate import Result


def simulate(
    train: Annotated[Path, Argument(metavar="TRAIN", help="A table of texts and gold labels.")],
    test: Annotated[Path, Option(help="Another such table, to score the model on.")],
    budget: Annotated[float, Option(help="How many answers to ask for.")] = 100,
    classes: common.ClassList = None,
    text_column: common.TextColumns = None,
    label_column: common.LabelColumn = None,
    tags: Annotated[
        bool | None, Option("--tags/--one-class", help="By default, tags if a text has several.")
    ] = None,
    pool_size: Annotated[int | None, Option(help="Use only the first rows of TRAIN.")] = None,
    free_labels: Annotated[int, Option(help="Labels per class, outside the budget.")] = 0,
    noise: Annotated[float, Option(help="The share of answers that are wrong.")] = 0,
    from_examples: Annotated[
        bool, Option("--from-examples", help="Judge a rule by its five examples alone.")
    ] = False,
    recipe: Annotated[str | None, Option(help="default, interval or saisho.")] = None,
    rule_cost: Annotated[float | None, Option(help="A rule's cost, if a text's is 1.")] = None,
    rules: Annotated[bool, Option(help="Whether to ask about rules.")] = True,
    beta: Annotated[int | None, Option(help="The most rules to ask about per text.")] = None,
    min_rules: Annotated[int | None, Option(help="Ask about at least this many rules.")] = None,
    student: common.StudentKind = "default",
    seed: Annotated[int, Option(help="The seed of every random choice.")] = 0,
    encoder: common.EncoderName = None,
    prompt_model: common.PromptModelName = None,
    pipeline: common.PipelineName = None,
    templates: common.TemplatePack = None,
    project: Annotated[Path | None, Option(help="Keep the project in this folder.")] = None,
    export: Annotated[Path | None, Option(help="Write the model to this folder.")] = None,
    as_json: common.AsJson = False,
) -> None:
    """Run a session answered from gold labels, and print its learning curve."""
    from interval.evaluation import simulate as simulation

    options = given(recipe=recipe, rule_cost=rule_cost, beta=beta, min_rules=min_rules)
    options |= common.given(
        templates=templates, encoder=encoder, prompt_model=prompt_model, pipeline=pipeline
    )
    with common.progress_bar("Indexing, then teaching") as advance:
        result = simulation.simulate(
            train,
            test,
            budget,
            classes=common.parse_classes(classes),
            text_column=text_column,
            label_column=label_column,
            multi_label=tags,
            seed=seed,
            free_labels=free_labels,
            noise=noise,
            from_examples=from_examples,
            student=student,
            pool_size=pool_size,
            folder=project,
            export=export,
            progress=advance,
            rules=rules,
            **options,
        )
    if as_json:
        common.say_json(result.to_json())
    else:
        _show(result)


def _show(result: "Result") -> None:
    tagged = any(score.micro_f1 != score.accuracy for _, score in result.curve)
    say("   Spent  Macro-F1  Accuracy" + "  Micro-F1" * tagged)
    for spent, s in result.curve:
        say(f"{spent:8g}{s.macro_f1:10.1f}{s.accuracy:10.1f}" + f"{s.micro_f1:10.1f}" * tagged)
    say(
        "",
        f"A simulated expert answered about {result.texts_asked} texts and {result.rules_asked} "
        f"rules, and accepted {len(result.accepted_rules)}.",
        *(f"  {rule}" for rule in result.accepted_rules),
    )
