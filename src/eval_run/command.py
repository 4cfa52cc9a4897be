"""The command `eval-run`. It exits with 0 if the run was written, whatever passed, or else 2."""

import argparse
import hashlib
import json
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from eval_report.base.errors import InputError, Where
from eval_report.base.hashing import digest
from eval_report.base.sentences import Phrase, Text, say
from eval_report.base.text import log_line
from eval_report.cli.console import emit
from eval_report.cli.error_lines import error_lines
from eval_report.cli.options import language_of
from eval_report.read.native import load_suite
from eval_run.config.load import load_config
from eval_run.config.records import Config
from eval_run.csv_cells import with_cells_read
from eval_run.journal import Journal, journal_path
from eval_run.options import read_options
from eval_run.paths import path_from_flag
from eval_run.preflight import refuse_unusable_cases
from eval_run.rows import Row
from eval_run.scorecard import scorecard, scorecard_path, summary
from eval_run.selection import select_cases, take_shard
from eval_run.stored import SetupHashes, files_outside_grader_text, grader_text, setup_hashes
from eval_run.trials import Trial, list_trials
from eval_run.workers import Workers


def run_as_program() -> None:
    """Run as a process of our own, in which SIGTERM stops the run as Ctrl-C does."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())


def main(argv: Sequence[str] | None = None) -> int:
    """Do what the arguments ask, and return the exit code."""
    if argv is None:
        argv = sys.argv[1:]
    lang = language_of(argv)
    try:
        run_suite(read_options(argv, lang), lang)
    except OSError as error:
        emit(sys.stderr, error_lines(InputError(RUN_NOT_SAVED(cause=str(error))), lang))
        return 2
    except (Exception, KeyboardInterrupt) as error:
        emit(sys.stderr, error_lines(error, lang))
        return 2
    return 0


RUN_NOT_SAVED = Text(en="The run could not be saved: {cause}.", zh="无法保存运行结果：{cause}。")


def run_suite(options: argparse.Namespace, lang: str) -> None:
    """Write the run and its scorecard, or raise. Bad input is refused before the first call."""
    suite = load_suite(path_from_flag(options.suite))
    config = load_config(path_from_flag(options.config))
    selected = select_cases(suite.cases, options)
    cases = take_shard(selected, options.shard or (1, 1))
    if suite.source and suite.source.format == "csv":
        cases = with_cells_read(cases, config, options.suite)
        if cases[0].metadata:
            print_sentence(COLUMNS_ARE_METADATA(names=list(cases[0].metadata)), lang)
    refuse_unusable_cases(cases, config, options.suite)
    if not options.resume:
        refuse_to_overwrite(options.out)

    repeats = options.trials or 1
    trials = list_trials(cases, repeats, config)
    setup = setup_hashes(config, suite.sha256, repeats, cases)
    journal = Journal(options.out, setup)
    if options.resume:
        resume(journal, trials, lang)
    with journal:
        Workers(trials, config, journal, lang).run(count=options.jobs or 1)

    rows = [journal.rows[trial.key] for trial in trials]
    run = {
        "suite": suite.version or Path(options.suite).stem,
        "run": config.run,
        "suite_sha256": suite.sha256,
        "grader": grader_text(config),
        "metadata": run_metadata(config, setup, is_partial=len(selected) < len(suite.cases)),
        "results": rows,
    }
    write_atomically(scorecard_path(options.out), "\n\n".join(scorecard(run, suite.cases, lang)))
    write_atomically(options.out, json.dumps(run, ensure_ascii=False, indent=1))
    journal.path.unlink(missing_ok=True)
    print_summary(rows, config, options.out, lang)


COLUMNS_ARE_METADATA = Text(
    en="These columns are metadata, which no built-in check reads: {names}.",
    zh="这些列只作为 metadata 保留，内置检查不会读取：{names}。",
)


def refuse_to_overwrite(out: Path) -> None:
    for path in (out, journal_path(out), scorecard_path(out)):
        if path.exists():
            raise InputError(FILE_EXISTS(), Where(file=str(path)))


FILE_EXISTS = Text(
    en="The file already exists.\nAdd `--resume` to go on with that run, or use a new `--out`.",
    zh="文件已存在。\n加上 `--resume` 可继续该次运行，或换一个 `--out`。",
)


def resume(journal: Journal, trials: list[Trial], lang: str) -> None:
    """Load the results of the run that is being resumed, and say how many can be reused."""
    outdated = journal.restore(trials)
    if outdated:
        print_sentence(FILES_WERE_NOT_RECORDED(n=outdated), lang)
    print_sentence(ANSWERS_REUSED(n=journal.count_answers(), total=len(trials)), lang)


FILES_WERE_NOT_RECORDED = Text(
    en="Trials to run again, since an older eval-run made them and did not record the command's "
    "files: {n}.",
    zh="有 {n} 条结果来自旧版 eval-run，当时未记录命令的文件，无法确认其未被修改，将重新生成。",
)
ANSWERS_REUSED = Text(en="Reused answers: {n}/{total}.", zh="沿用已有回答 {n}/{total}。")


def run_metadata(config: Config, setup: SetupHashes, is_partial: bool) -> dict[str, Any]:
    """Describe how the run was made. The server's address and the key are left out."""
    target = config.target
    system_sha256 = target.system
    if target.system:
        system_sha256 = hashlib.sha256(target.system.encode()).hexdigest()
    metadata = {
        "model": target.settings.get("model"),
        "params": target.settings.get("params", {}),
        "system_sha256": system_sha256,
    }
    uncovered = files_outside_grader_text(config)
    if uncovered:
        metadata["grader_files"] = digest(uncovered)
    return metadata | {"partial": is_partial, "setup": setup.current}


def write_atomically(path: Path, text: str) -> None:
    """Write a file so that it appears complete or not at all."""
    draft = path.with_name(f".{path.name}.draft")
    # A lone surrogate has no UTF-8 form. This writes it as the escape that JSON has for it.
    draft.write_bytes(f"{text}\n".encode(errors="backslashreplace"))
    draft.replace(path)


def print_summary(rows: list[Row], config: Config, out: Path, lang: str) -> None:
    for sentence in summary(rows, has_judge=config.judge is not None):
        print_sentence(sentence, lang)
    uncovered = files_outside_grader_text(config)
    if uncovered:
        print_sentence(FILES_NOT_COVERED(files=list(uncovered)), lang)
    print_sentence(FILES_WRITTEN(out=str(out), card=str(scorecard_path(out))), lang)


FILES_NOT_COVERED = Text(
    en="The run's `grader` does not cover {files}. Add each to its table's `depends`, and record "
    "the baseline again.",
    zh="运行结果的 `grader` 未涵盖 {files}。请将其加入所在表的 `depends`，并重新记录基线。",
)
FILES_WRITTEN = Text(en="Wrote {out} and {card}.", zh="已写入 {out} 和 {card}。")


def print_sentence(sentence: Phrase, lang: str) -> None:
    emit(sys.stdout, [log_line(say(sentence, lang))])
