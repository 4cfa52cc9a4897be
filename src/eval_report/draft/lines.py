"""The lines of a draft, which are TOML or comments in the user's language."""

from collections.abc import Iterable

from eval_report.base.sentences import Phrase, say
from eval_report.base.text import log_line

Section = list[str | Phrase]  # a string is a line of TOML, and a phrase is a comment


def sections_as_text(sections: Iterable[Section], lang: str) -> str:
    """Write the sections that are not empty, with a blank line between them."""

    def written(line: str | Phrase) -> str:
        return line if isinstance(line, str) else log_line(f"# {say(line, lang)}")

    paragraphs = ["\n".join(map(written, section)) for section in sections if section]
    return "\n\n".join(paragraphs) + "\n"
