"""Putting a refusal into words for a user of eval-gate, who cannot give the gate any flag."""

from collections.abc import Iterator, Sequence
from itertools import starmap

from eval_gate.base.task import Setup, Task
from eval_report.base.flags import Flag
from eval_report.base.sentences import Text, say
from eval_report.base.toml import toml_field, toml_value
from eval_report.cli.arguments import fields_from, read_assignment
from eval_report.cli.error_lines import error_lines


def refusal_lines(task: Task, error: BaseException) -> list[str]:
    """Return a refusal's lines, with settings in place of flags and no temporary path."""
    in_rules: list[Flag] = []

    def spell(flags: Sequence[Flag]) -> str:
        keys = [flag for flag in flags if belongs_in_rules(task.setup, flag)]
        in_rules.extend(keys)
        others = [as_input(task.setup, flag) for flag in flags if flag not in keys]
        return " ".join([*as_rules(keys), *others])

    lines = error_lines(error, task.lang, spell=spell, name_files=task.scratch.without_own_paths)
    return [*lines, say(SETTINGS_GO_IN_RULES, task.lang)] if in_rules else lines


SETTINGS_GO_IN_RULES = Text(
    en="Such settings go in the rules file.", zh="以上设置请写在规则文件中。"
)


def belongs_in_rules(setup: Setup, flag: Flag) -> bool:
    """Whether to advise a key of the rules. The inputs `scorer` and `pass-at` would override it."""
    if flag.name in ("--scorer", "--pass-at"):
        return setup.scorer is None and setup.pass_at is None
    return flag.name == "--field"


def as_rules(flags: list[Flag]) -> Iterator[str]:
    """Yield the tables and keys of a rules file that say the same as these flags."""
    field_values = [flag.value for flag in flags if flag.name == "--field"]
    if field_values:
        fields = fields_from(list(filter(None, map(read_assignment, field_values))))
        yield f"[fields] {', '.join(starmap(toml_field, fields.items()))}".rstrip()
    for name, value in flags:
        if name == "--scorer":
            yield f"[scores.{toml_value(value or 'NAME')}]"
        elif name == "--pass-at":
            yield f"pass_at = {value}" if value else "pass_at"


def as_input(setup: Setup, flag: Flag) -> str:
    """Return the action's input that says the same as a flag."""
    if flag.name == "--suite" and setup.command:
        return "[run] suite"
    name = flag.name.removeprefix("--")
    return f"{name}: {flag.value}" if flag.value else name
