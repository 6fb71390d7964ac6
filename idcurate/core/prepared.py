"""ORM queries that are compiled once. On the busiest endpoints, building one costs far more than
running it.

A function builds the queryset, and is called once with stand-ins for its positional arguments.
Those are integers, strings, datetimes or lists of integers, and it only passes them on to the ORM.
It may look at keyword arguments, and at whether an argument is None: each combination of those is
compiled by itself.
"""

import random
import uuid
from collections.abc import Callable, Hashable, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache, wraps
from itertools import chain, count
from operator import attrgetter
from typing import Any, ParamSpec, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import DateTimeField, Model, QuerySet
from django.db.models.sql import Query, UpdateQuery

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
Update = tuple[QuerySet[Any], Mapping[str, Any]]

KEPT_OF_EACH = 256


def prepared(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """For tuples from `values_list`, or whole instances with no related ones."""
    bind = _binder(lambda *values, **shape: build(*values, **shape).query)

    @wraps(build)
    def select(*values: Arguments.args, **shape: Arguments.kwargs) -> list[Row]:
        statement, flat = bind(values, shape)
        return statement.select(flat)

    return select


def prepared_update(build: Callable[Arguments, Update]) -> Callable[Arguments, int]:
    """`build` gives the rows and their new values. A call returns how many there were."""

    def query_of(*values: Any, **shape: Any) -> Query:
        rows, changes = build(*values, **shape)
        query: Any = rows.query.chain(UpdateQuery)
        query.add_update_values(changes)
        return query  # type: ignore[no-any-return]

    bind = _binder(query_of)

    @wraps(build)
    def update(*values: Arguments.args, **shape: Arguments.kwargs) -> int:
        statement, flat = bind(values, shape)
        return statement.update(flat)

    return update


def insert(rows: Sequence[Model]) -> None:
    """`bulk_create` for a few hundred rows at most, of a model whose fields need no conversion
    except for times. It skips the ORM's work on each value.
    """
    if not rows:
        return
    options, quoted = rows[0]._meta, connection.ops.quote_name
    fields = [field for field in options.concrete_fields if not field.primary_key]
    columns = [
        [connection.ops.adapt_datetimefield_value(field.pre_save(row, True)) for row in rows]
        if isinstance(field, DateTimeField)
        else map(attrgetter(field.attname), rows)
        for field in fields
    ]
    names = ", ".join(quoted(str(field.column)) for field in fields)
    places = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(rows))
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {quoted(options.db_table)} ({names}) VALUES {places} RETURNING id",
            list(chain.from_iterable(zip(*columns, strict=True))),
        )
        for row, [pk] in zip(rows, sorted(cursor.fetchall()), strict=True):
            row.pk, row._state.adding = pk, False


class _Statement:
    def __init__(self, query: Query, stand_ins: list[Any]) -> None:
        self._compiler: Any = query.get_compiler(DEFAULT_DB_ALIAS)
        try:
            self._sql, self._params = self._compiler.as_sql()
        except EmptyResultSet:
            self._sql = ""
            return
        places = {stand_in: place for place, stand_in in enumerate(stand_ins)}
        self._places = [places.get(param) for param in self._params]
        if len({*self._places, None}) <= len(stand_ins):
            raise TypeError("An argument of a prepared query did not reach it unchanged.")
        columns = [column for column, *_ in self._compiler.select or ()]
        self._converters = self._compiler.get_converters(columns)
        self._model: Any = query.model if query.default_cols else None

    def select(self, values: Sequence[Any]) -> list[Any]:
        if not self._sql:
            return []
        with connection.cursor() as cursor:
            cursor.execute(self._sql, self._filled(values))
            rows = self._compiler.apply_converters(cursor.fetchall(), self._converters)
        if self._model:
            return [self._model.from_db(DEFAULT_DB_ALIAS, (), row) for row in rows]
        return list(map(tuple, rows))

    def update(self, values: Sequence[Any]) -> int:
        if not self._sql:
            return 0
        with connection.cursor() as cursor:
            cursor.execute(self._sql, self._filled(values))
            return int(cursor.rowcount)

    def _filled(self, values: Sequence[Any]) -> list[Any]:
        pairs = zip(self._places, self._params, strict=True)
        return [param if place is None else values[place] for place, param in pairs]


def _binder(query_of: Callable[..., Query]) -> Callable[..., tuple[_Statement, list[Any]]]:
    @lru_cache(KEPT_OF_EACH)
    def compiled(kinds: tuple[Hashable, ...], **shape: Hashable) -> _Statement:
        stand_ins = _stand_ins(kinds)
        return _Statement(query_of(*stand_ins, **shape), _flat(stand_ins))

    def bind(values: Sequence[Any], shape: Mapping[str, Any]) -> tuple[_Statement, list[Any]]:
        padded = [_padded(value) if isinstance(value, list) else value for value in values]
        kinds: Any = tuple(
            len(value) if isinstance(value, list) else type(value) for value in padded
        )
        return compiled(kinds, **shape), _flat(padded)

    return bind


def _padded(ids: list[int]) -> list[int]:
    """To a power of two, so that few lengths are compiled."""
    return ids + ids[-1:] * ((1 << (len(ids) - 1).bit_length()) - len(ids))


def _stand_ins(kinds: Sequence[Hashable]) -> list[Any]:
    """Drawn at random, so that no constant of the query is taken for one."""
    numbers = count(random.SystemRandom().randrange(2**30, 2**31 - 2**20))
    makers: dict[Any, Callable[[], Any]] = {
        int: numbers.__next__,
        str: lambda: uuid.uuid4().hex,
        datetime: lambda: datetime.fromtimestamp(next(numbers), UTC),
        type(None): lambda: None,
    }
    return [
        [next(numbers) for _ in range(kind)] if isinstance(kind, int) else makers[kind]()
        for kind in kinds
    ]


def _flat(values: Sequence[Any]) -> list[Any]:
    """As the database gets them."""
    flat = []
    for value in values:
        if isinstance(value, list):
            flat += value
        elif isinstance(value, datetime):
            flat.append(connection.ops.adapt_datetimefield_value(value))
        elif value is not None:
            flat.append(value)
    return flat
