"""The command `eval-run`. It exits with 0 if the run was written, whatever passed, or else 2."""

import argparse
import hashlib
import json
import re
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from eval_report.base.errors import InputError, Where
from eval_report.base.hashing import digest
from eval_report.base.results import Case
from eval_report.base.sentences import Phrase, Text, say
from eval_report.base.text import log_line
from eval_report.cli.console import emit
from eval_report.cli.error_lines import error_lines
from eval_report.cli.options import Option, language_of, parse_options
from eval_report.read.files.load import read_text
from eval_report.read.native import load_suite
from eval_run.calls import parsed
from eval_run.config import Target, load_config
from eval_run.grading import files_beyond_grader, grader_text, refuse_unusable_cases
from eval_run.journal import Journal, jobs_of, journal_path, setup_of
from eval_run.results import Runner
from eval_run.scorecard import scorecard, scorecard_path, summary


def main(argv: Sequence[str] | None = None) -> int:
    """Do what the arguments ask, and return the exit code."""
    if argv is None:
        argv = sys.argv[1:]
    lang = language_of(argv)
    try:
        run_suite(parse_options("eval-run", ABOUT, OPTIONS, argv, lang), lang)
    except OSError as error:
        emit(sys.stderr, error_lines(InputError(UNWRITABLE(cause=str(error))), lang))
        return 2
    except (Exception, KeyboardInterrupt) as error:
        emit(sys.stderr, error_lines(error, lang))
        return 2
    return 0


def run_suite(options: argparse.Namespace, lang: str) -> None:
    """Write the run and its scorecard, or raise. Bad input is refused before the first call."""
    suite = load_suite(options.suite)
    config = load_config(options.config)
    chosen = choose_cases(suite.cases, options)
    cases = take_shard(chosen, options.shard or (1, 1))
    refuse_unusable_cases(cases, config, options.suite)
    if not options.resume:
        refuse_to_overwrite(options.out)

    trials = options.trials or 1
    jobs = jobs_of(cases, trials, config)
    journal = Journal(options.out, setup_of(config, suite.sha256, trials, cases))
    if options.resume:
        doubted = journal.restore(jobs)
        if doubted:
            tell(FILES_UNKNOWN(n=doubted), lang)
        tell(REUSED(n=journal.count_answers(), total=len(jobs)), lang)
    with journal:
        Runner(jobs, config, journal, lang).run(workers=options.jobs or 1)

    rows = [journal.rows[job.key] for job in jobs]
    metadata = describe(config.target)
    unguarded = files_beyond_grader(config)
    if unguarded:
        metadata["grader_files"] = digest(unguarded)
    metadata |= {"partial": len(chosen) < len(suite.cases), "setup": journal.setup.now}
    run = {
        "suite": suite.version or Path(options.suite).stem,
        "run": config.run,
        "suite_sha256": suite.sha256,
        "grader": grader_text(config),
        "metadata": metadata,
        "results": rows,
    }
    card = scorecard_path(options.out)
    write_whole(card, "\n\n".join(scorecard(run, suite.cases, lang)))
    write_whole(options.out, json.dumps(run, ensure_ascii=False, indent=1))
    journal.path.unlink(missing_ok=True)
    for sentence in summary(rows, has_judge=config.judge is not None):
        tell(sentence, lang)
    if unguarded:
        tell(UNGUARDED(files=list(unguarded)), lang)
    tell(WRITTEN(out=str(options.out), card=str(card)), lang)


def choose_cases(cases: dict[str, Case], options: argparse.Namespace) -> list[Case]:
    """The cases that `--only`, `--tag` and `--limit` leave, in the suite's order."""
    chosen = list(cases.values())
    if options.only:
        listed = read_id_list(options.only, cases)
        chosen = [case for case in chosen if case.id in listed]
    if options.tag:
        chosen = [case for case in chosen if options.tag in case.slices()]
    return chosen[: options.limit]


def read_id_list(path: str, cases: dict[str, Case]) -> set[str]:
    """The IDs of a file that has one a line, bare or as a JSON string. All must be the suite's."""
    listed = set()
    errors = InputError()
    # Not splitlines(), which also cuts at characters that an ID may hold.
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        case_id = line.strip()
        if not case_id:
            continue
        if isinstance(parsed(case_id), str):
            case_id = parsed(case_id)
        if case_id not in cases:
            errors.add(NOT_IN_SUITE(id=case_id), Where(file=path, line=number))
        listed.add(case_id)
    errors.raise_if_any()
    return listed


def take_shard(cases: list[Case], shard: tuple[int, int]) -> list[Case]:
    """Cases I, I+N and so on, counting from 1. A run needs at least one."""
    first, step = shard
    taken = cases[first - 1 :: step]
    if not taken:
        raise InputError(NONE_CHOSEN())
    return taken


def refuse_to_overwrite(out: Path) -> None:
    for path in (out, journal_path(out), scorecard_path(out)):
        if path.exists():
            raise InputError(EXISTS(), Where(file=str(path)))


def write_whole(path: Path, text: str) -> None:
    """Write a file that appears complete or not at all."""
    draft = path.with_name(f".{path.name}.draft")
    # A lone surrogate has no UTF-8 form. This writes it as the escape that JSON has for it.
    draft.write_bytes(f"{text}\n".encode(errors="backslashreplace"))
    draft.replace(path)


def tell(sentence: Phrase, lang: str) -> None:
    emit(sys.stdout, [log_line(say(sentence, lang))])


def describe(target: Target) -> dict[str, Any]:
    """What decides a target's answers, with no address and no key."""
    system_sha256 = target.system
    if target.system:
        system_sha256 = hashlib.sha256(target.system.encode()).hexdigest()
    return {
        "model": target.settings.get("model"),
        "params": target.settings.get("params", {}),
        "system_sha256": system_sha256,
    }


# === The flags ===


def count_up_to(most: int) -> Callable[[str], int | None]:
    def read(word: str) -> int | None:
        if word.isdecimal() and 1 <= int(word) <= most:
            return int(word)
        return None

    return read


def read_shard(word: str) -> tuple[int, int] | None:
    found = re.fullmatch(r"(\d+)/(\d+)", word)
    if found and 1 <= int(found[1]) <= int(found[2]):
        return int(found[1]), int(found[2])
    return None


def read_out_path(word: str) -> Path | None:
    """A run's path, which must leave the ending `.md` to its scorecard."""
    path = Path(word)
    if path.name and path.suffix.lower() != ".md":
        return path
    return None


OPTIONS = {
    "--suite": Option(value="FILE", help=Text(en="the cases", zh="用例集"), required=True),
    "--config": Option(
        value="FILE",
        help=Text(en="the target and the grading, in TOML", zh="被测对象与评分方式（TOML）"),
        required=True,
    ),
    "--out": Option(
        value="FILE",
        help=Text(
            en="the run to write; a .md scorecard goes beside it",
            zh="要写入的结果文件，旁边会生成 .md 成绩单",
        ),
        read=read_out_path,
        required=True,
    ),
    "--trials": Option(
        value="N",
        help=Text(en="repeats of each case (default: 1)", zh="每个用例的试验次数（默认 1）"),
        read=count_up_to(1_000),  # the most that the gate reads
    ),
    "--only": Option(
        value="FILE",
        help=Text(
            en="only the IDs in this file, one a line, such as the gate's suspects.txt",
            zh="只运行该文件列出的用例（每行一个 ID），如门禁生成的 suspects.txt",
        ),
    ),
    "--tag": Option(
        value="NAME",
        help=Text(en="only the cases with this tag or slice", zh="只运行带有该标签或切片的用例"),
    ),
    "--limit": Option(
        value="N",
        help=Text(en="only the first N cases", zh="只运行前 N 个用例"),
        read=count_up_to(sys.maxsize),
    ),
    "--shard": Option(
        value="I/N",
        help=Text(
            en="only cases I, I+N and so on, from 1",
            zh="只运行第 I、I+N…个用例（从 1 起）",
        ),
        read=read_shard,
    ),
    "--jobs": Option(
        value="N",
        help=Text(en="calls at a time (default: 1)", zh="并发调用数（默认 1）"),
        read=count_up_to(1_000),
    ),
    "--resume": Option(
        value="",
        help=Text(
            en="go on with a run, reusing the answers that it has",
            zh="继续之前的运行，沿用已有的回答",
        ),
    ),
    "--lang": Option(
        value="en|zh",
        help=Text(en="the language (default: en)", zh="语言（默认 en）"),
        read={"en": "en", "zh": "zh"}.get,
    ),
}


# === Sentences ===

ABOUT = Text(
    en="Run a suite against a model, and grade the answers.",
    zh="用模型运行用例集，并给回答评分。",
)
EXISTS = Text(
    en="The file already exists.\nAdd `--resume` to go on with that run, or use a new `--out`.",
    zh="文件已存在。\n加上 `--resume` 可继续该次运行，或换一个 `--out`。",
)
NONE_CHOSEN = Text(
    en="No case is left to run.\nCheck `--only`, `--tag` and `--shard`.",
    zh="没有可运行的用例。\n请检查 `--only`、`--tag` 和 `--shard`。",
)
NOT_IN_SUITE = Text(
    en="The suite has no case {id}.\nWrite one of its IDs on each line.",
    zh="用例集中没有用例 {id}。\n请每行写一个用例集中已有的 ID。",
)
UNWRITABLE = Text(en="The run could not be saved: {cause}.", zh="无法保存运行结果：{cause}。")
UNGUARDED = Text(
    en="The run's `grader` does not cover {files}. Add each to its table's `depends`, and record "
    "the baseline again.",
    zh="运行结果的 `grader` 未涵盖 {files}。请将其加入所在表的 `depends`，并重新记录基线。",
)
FILES_UNKNOWN = Text(
    en="Results to redo, since the runner that made them did not record a command's files: {n}.",
    zh="有 {n} 条结果来自旧版运行器，当时未记录命令的文件，无法确认其未被修改，将重新生成。",
)
REUSED = Text(en="Reused answers: {n}/{total}.", zh="沿用已有回答 {n}/{total}。")
WRITTEN = Text(en="Wrote {out} and {card}.", zh="已写入 {out} 和 {card}。")


def run_as_program() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())
