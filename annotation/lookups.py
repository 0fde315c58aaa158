"""Conditions that the ORM lacks, each written for SQLite and for PostgreSQL."""

import json
from typing import Any

from django.db.models import BooleanField, F, Func
from django.db.models.expressions import Combinable

Sql = tuple[str, tuple[Any, ...]]


def _glob(words: str) -> str:
    """A GLOB pattern for `words` in any letter case, which SQLite knows for A to Z only."""
    parts = []
    for char in words:
        forms = {char, char.lower(), char.upper(), char.upper().lower()}
        same = sorted(
            form for form in forms if len(form) == 1 and form.casefold() == char.casefold()
        )
        parts.append(f"[{''.join(same)}]" if len(same) > 1 or char in "*?[" else char)
    return "".join(parts)


def unindexed(name: str) -> Combinable:
    """A number column that the database cannot look up by index, where that would be the slow way.

    SQLite keeps no statistics unless told to, and takes any index for a selective one. So
    does PostgreSQL for a value that is newer than its statistics, such as a new annotator's id.
    """
    return F(name) + 0


class Condition(Func):
    output_field = BooleanField()

    def operands(self, compiler: Any) -> list[str]:
        """The SQL of each operand. They are columns, so they have no parameters."""
        return [compiler.compile(operand)[0] for operand in self.get_source_expressions()]


class HasWords(Condition):
    """The text holds these characters, in any letter case."""

    def __init__(self, text: str, words: str) -> None:
        super().__init__(text)
        self.words = words

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Sql:
        (text,) = self.operands(compiler)
        if self.words.isascii():  # LIKE is several times quicker than a GLOB with classes
            pattern = f"%{connection.ops.prep_for_like_query(self.words)}%"
            return f"{text} LIKE %s ESCAPE '\\'", (pattern,)
        return f"{text} GLOB %s", (f"*{_glob(self.words)}*",)

    def as_postgresql(self, compiler: Any, connection: Any, **extra: Any) -> Sql:
        (text,) = self.operands(compiler)
        return f"strpos(lower({text}), lower(%s)) > 0", (self.words,)


class HasSpan(Condition):
    """A label has a span of the type `code` and, given the `text`, one that reads `term`."""

    def __init__(
        self, value: str | Combinable, code: str = "", text: str = "", term: str = ""
    ) -> None:
        super().__init__(value, *([text] if term else []))
        self.code, self.term = code, term

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Sql:
        value, *text = self.operands(compiler)
        # Looking for the code in the raw JSON first spares most rows the parsing. That alone
        # would also find a pre-label's runners-up.
        mentioned, code = f"instr({value}, %s)", f'{self.code}"'
        if not self.term:
            among_spans = f"instr(json_extract({value}, '$.spans'), %s)"
            return f"({mentioned} AND {among_spans})", (code, f'"label":"{code}')
        start, end, label = (
            f"json_extract(span.value, '$.{k}')" for k in ("start", "end", "label")
        )
        tests = {f"{label} = %s": self.code} if self.code else {}
        tests[f"substr({text[0]}, {start} + 1, {end} - {start}) GLOB %s"] = _glob(self.term)
        spans = f"SELECT 1 FROM json_each({value}, '$.spans') span WHERE {' AND '.join(tests)}"
        return f"({mentioned} AND EXISTS({spans}))", (code, *tests.values())

    def as_postgresql(self, compiler: Any, connection: Any, **extra: Any) -> Sql:
        value, *text = self.operands(compiler)
        if not self.term:
            return f"{value} @> %s::jsonb", (json.dumps({"spans": [{"label": self.code}]}),)
        start, end = "(span ->> 'start')::int", "(span ->> 'end')::int"
        tests = {"span ->> 'label' = %s": self.code} if self.code else {}
        tests[f"lower(substr({text[0]}, {start} + 1, {end} - {start})) = lower(%s)"] = self.term
        spans = f"SELECT 1 FROM jsonb_array_elements({value} -> 'spans') span"
        return f"EXISTS({spans} WHERE {' AND '.join(tests)})", tuple(tests.values())
