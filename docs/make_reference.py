"""Writes api.md and commands.md from the docstrings and the commands' own help. Needs the eval and video extras."""

import argparse
import inspect
from pathlib import Path

import lipshade
from lipshade.cli import make_parser, options

NOTE = "`python docs/make_reference.py` writes this page."
MODULES = {"datasets": "scenes.md#datasets", "evaluation": "evaluation.md#compare"}  # and where each is explained
# The rest of a Face is for lipshade's own stages.
METHODS = {
    "Face": ["from_image", "all", "from_landmarks", "with_matte"],
    "Light": ["from_envmap"],
    "Mouths": ["from_faces", "replace", "to", "paste"],
    "Tracker": ["update", "update_all"],
    "datasets.Dataset": ["pictures"],
}
BY_HAND = {
    "FINISHES": "Each [finish](guide.md#lipstick), with the attributes that it presets.",
    "baselines": "`BASELINES` holds [other ways to put lipstick on](evaluation.md#baselines), to compare with.",
    "evaluation.Comparison": "What `compare` returns, and `write_report` takes.",
    "evaluation.TestSet": "What `paired_set`, `weakly_paired_set` and `unpaired_set` return, and `compare` takes.",
}


def described(name, value):
    if name == "Face":
        return inspect.cleandoc(value.__doc__) + " The [guide](guide.md#face) lists its attributes."
    given = [x for x in inspect.signature(value).parameters.values() if x.name != "self"]
    bare = [x.replace(annotation=x.empty, default=x.default if len(repr(x.default)) < 30 else ...) for x in given]
    return f"`{name}{inspect.Signature(bare)}`\n\n{inspect.cleandoc(value.__doc__ or '')}".replace(
        "Ellipsis", "..."
    ).strip()


def entry(name, value, level):
    methods = [described(f"{name}.{x}", getattr(value, x)) for x in METHODS.get(name, [])]
    return [f"{'#' * level} {name}", BY_HAND.get(name) or described(name, value), *methods]


def api():
    parts = ["# API", f"Everything here is `lipshade.NAME`. The [guide](guide.md) shows it in use. {NOTE}"]
    errors = ["| Error | Means |", "|---|---|"]
    for name in sorted(lipshade.__all__, key=str.lower):
        value = getattr(lipshade, name)
        if name.endswith("Error"):
            errors.append(f"| `{name}` | {value.__doc__} |")
        else:
            parts += entry(name, value, 2)
    for name, page in MODULES.items():
        module = getattr(lipshade, name)
        parts += [f"## {name}", f"{module.__doc__} The [manual]({page}) explains them."]
        for member in sorted(module.__all__, key=str.lower):
            parts += entry(f"{name}.{member}", getattr(module, member), 3)
    return "\n\n".join([*parts, "## Errors", "\n".join(errors)]) + "\n"


def table(actions):
    rows = ["| Argument | Meaning |", "|---|---|"]
    for action in actions:
        name = ", ".join(f"`{x}`" for x in action.option_strings or [action.dest.upper()])
        choices = f"One of {', '.join(action.choices)}." if action.choices else ""
        meaning = " ".join(filter(None, [choices, (action.help or "") % vars(action)]))
        rows.append(f"| {name}{' (required)' * bool(action.required and action.option_strings)} | {meaning} |")
    return rows


def sections(parser, shared):
    for chooser in (x for x in parser._actions if isinstance(x, argparse._SubParsersAction)):
        summaries = {x.dest: x.help for x in chooser._choices_actions}
        for name, command in chooser.choices.items():
            own = [x for x in command._actions if x.dest != "help" and not isinstance(x, argparse._SubParsersAction)]
            wears = set(shared) <= {x.dest for x in own}
            summary = summaries[name][0].upper() + summaries[name][1:].rstrip(".") + "."
            yield from ["", f"## {command.prog}", "", summary + " It takes [a lipstick](#a-lipstick)." * wears]
            if own := [x for x in own if not (wears and x.dest in shared)]:
                yield from ["", *table(own)]
            yield from sections(command, shared)


def commands():
    options.add_lipstick(lipstick := argparse.ArgumentParser(add_help=False))
    statuses = (
        "The exit status is 1 for a refusal, 2 for a mistyped option, 3 if part of a job failed, and 130 for Ctrl-C."
    )
    lines = ["# Commands", "", f"{statuses} {NOTE}", "", "## A lipstick", "", *table(lipstick._actions)]
    return "\n".join([*lines, *sections(make_parser(), [x.dest for x in lipstick._actions])]) + "\n"


PAGES = {"api.md": api, "commands.md": commands}

if __name__ == "__main__":
    for page, make in PAGES.items():
        Path(__file__).with_name(page).write_text(make(), encoding="utf-8", newline="\n")
