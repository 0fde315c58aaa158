"""What the user decides about an import. Every choice has a default that needs no flag."""

from dataclasses import dataclass, field, replace

from annotation.formats import encodings
from annotation.formats.columns import industry_code
from annotation.formats.rows import Layout
from annotation.models import Project
from foundation.errors import Refused

INTEREST_LENGTH = 200


@dataclass(frozen=True)
class Options:
    industry: str = ""  # for titles whose row names none
    interest: str = ""  # for pages whose file names none
    interests: dict[str, str] = field(default_factory=dict)  # file -> the interest of its pages
    columns: dict[str, str] = field(default_factory=dict)  # field -> column, or "" for none
    labels: dict[str, str] = field(default_factory=dict)  # foreign name -> type, or "" to drop
    encoding: str = ""  # of text files of titles
    has_header: bool = True
    clicks_only: bool = False  # set quantities, and add no title
    all_types: bool = False  # the labellers looked for every type, also those never used

    @property
    def layout(self) -> Layout:
        return Layout(self.columns, self.has_header)


def checked(project: Project, options: Options) -> Options:
    industry = options.industry.strip()
    if industry:
        industry = Industries(project).code(industry)
    if options.interest and project.has_titles:
        raise Refused(f"An interest belongs to pages, but “{project.name}” holds titles.")
    if industry and not project.has_titles:
        raise Refused(f"An industry belongs to titles, but “{project.name}” holds pages.")
    encoding = options.encoding.strip()
    if encoding and not project.has_titles:
        raise Refused("An encoding is for files of titles. A page is read in the one it declares.")
    codes = {code.casefold(): code for code in project.term_types.values_list("code", flat=True)}
    labels = {}
    for name, code in options.labels.items():
        if code and code.casefold() not in codes:
            raise Refused(f"The type “{code}” is unknown. Use one of {', '.join(codes.values())}.")
        labels[name] = code and codes[code.casefold()]
    return replace(
        options,
        industry=industry,
        interest=clean_interest(options.interest),
        interests={file: clean_interest(each) for file, each in options.interests.items()},
        labels=labels,
        encoding=encoding and encodings.named(encoding),
    )


def clean_interest(interest: str) -> str:
    """Letter case and spacing make no difference."""
    interest = " ".join(interest.lower().split())
    if len(interest) > INTEREST_LENGTH or not interest.isprintable():
        raise Refused(f"An interest is plain text of at most {INTEREST_LENGTH} characters.")
    return interest


class Industries:
    """A project's industries, by code or by name in any case."""

    def __init__(self, project: Project) -> None:
        names = dict(project.industries.values_list("code", "name"))
        self.codes = list(names)
        self._by_word = {name.casefold(): code for code, name in names.items()}
        self._by_word |= {code.casefold(): code for code in names}

    def code(self, word: str) -> str:
        found = self._by_word.get(word.casefold()) or self._by_word.get(industry_code(word).lower())
        if not found:
            raise Refused(f"The industry “{word}” is unknown. Use one of {', '.join(self.codes)}.")
        return found
