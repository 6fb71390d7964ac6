"""Django's PostgreSQL backend, made to behave as SQLite does wherever the product could tell."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.backends.postgresql import base, operations, schema
from psycopg.types.string import StrDumperUnknown

# Text sorts by its bytes and has no greatest length, whatever the database was created with.
TEXT = dict.fromkeys(("CharField", "SlugField", "TextField"), "text")
TURN = "SELECT pg_advisory_xact_lock{}(0, 0)"


class _WithoutNul(StrDumperUnknown):
    """PostgreSQL refuses that character, even in a search."""

    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", "\N{REPLACEMENT CHARACTER}"))


class SchemaEditor(schema.DatabaseSchemaEditor):
    def column_sql(self, model: Any, field: Any, include_default: bool = False) -> Any:
        definition, params = super().column_sql(model, field, include_default)
        return definition and re.sub(r"^text\b", 'text COLLATE "C"', definition), params

    def _create_like_index_sql(self, model: Any, field: Any) -> None:
        """In that order, the plain index serves LIKE too."""


class Operations(operations.DatabaseOperations):
    def lookup_cast(self, lookup_type: str, internal_type: str | None = None) -> str:
        """A column has to lose its case by the same rules as what is searched for."""
        cast = super().lookup_cast(lookup_type, internal_type)
        return cast.replace("UPPER(%s::text)", 'UPPER(%s::text COLLATE "default")')


class DatabaseWrapper(base.DatabaseWrapper):
    data_types = base.DatabaseWrapper.data_types | TEXT
    SchemaEditorClass, ops_class = SchemaEditor, Operations
    _opening = TURN.format("")

    def get_new_connection(self, conn_params: Any) -> Any:
        opened = super().get_new_connection(conn_params)
        opened.adapters.register_dumper(str, _WithoutNul)
        return opened

    def set_autocommit(self, autocommit: bool, *args: Any, **kwargs: Any) -> None:
        """`atomic` turns it off to begin a transaction."""
        super().set_autocommit(autocommit, *args, **kwargs)
        if not autocommit:
            with self.wrap_database_errors:
                self.connection.execute(self._opening)

    @contextmanager
    def writing(self, durable: bool, beside_others: bool) -> Iterator[None]:
        turn = TURN.format("_shared" * beside_others)
        haste = "" if durable else ", set_config('synchronous_commit', 'off', true)"
        with self.opening_with(turn + haste), transaction.atomic(self.alias):
            yield

    @contextmanager
    def opening_with(self, statement: str) -> Iterator[None]:
        """What a transaction that begins meanwhile does first."""
        usual, self._opening = self._opening, statement
        try:
            yield
        finally:
            self._opening = usual
