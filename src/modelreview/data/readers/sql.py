"""Rows from a database. Its address appears in no message, and no error that may hold it is chained."""

import os
import re
from pathlib import Path
from typing import Any

from modelreview.core.errors import InputError, import_extra
from modelreview.data.readers.frames import Frame, from_columns, from_values
from modelreview.data.readers.source import ReadRequest
from modelreview.data.readers.sql_statement import AS_MOMENTS, compare_moments, read_only_statement
from modelreview.spec.data import Sql

_CONNECT_SECONDS = 20
_READ_ONLY = {
    "sqlite": ["PRAGMA query_only = ON"],
    # The first of these holds where the address asks for autocommit.
    "postgresql": ["SET default_transaction_read_only = on", "SET TRANSACTION READ ONLY"],
    **{dialect: ["SET SESSION TRANSACTION READ ONLY"] for dialect in ("mysql", "mariadb")},
    "oracle": ["SET TRANSACTION READ ONLY"],
}


def open_query(sql: Sql, request: ReadRequest) -> Frame:
    sqlalchemy = import_extra("sqlalchemy", "sql", request.key)
    engine = _engine(sqlalchemy, sql, request)
    try:
        statement = read_only_statement(sql.query, engine.dialect.name, (*request.key, "query"))
        try:
            connection = engine.connect()
        except Exception as error:  # drivers raise what they like, and quote the address
            raise InputError.at(
                (*request.key, "url_env"),
                f"cannot connect to the database that {sql.url_env} names ({type(error).__name__}). Check that the "
                "server is up, and the host, the user, the password and the database's name in that variable.",
            ) from None
        with connection:
            header, columns = _fetch(sqlalchemy, connection, statement, request)
    finally:
        engine.dispose()
    return from_columns(request, "the SQL query", header, [from_values(column) for column in columns], "SQL")


def _engine(sqlalchemy: Any, sql: Sql, request: ReadRequest) -> Any:
    key = (*request.key, "url_env")
    if not re.fullmatch(r"\w+", sql.url_env):
        raise InputError.at(key, "give the name of an environment variable that holds the address, not the address.")
    address = os.environ.get(sql.url_env, "").strip()
    if not address:
        raise InputError.at(
            key, f"the environment variable {sql.url_env} is not set. Put the database's address in it."
        )
    try:
        url = sqlalchemy.make_url(re.sub("^postgres:", "postgresql:", address))
        backend = url.get_backend_name()
        if url.get_driver_name().startswith("psycopg") and "connect_timeout" not in url.query:
            url = url.update_query_dict({"connect_timeout": str(_CONNECT_SECONDS)})
        engine = sqlalchemy.create_engine(url, hide_parameters=True)
    except ImportError as error:
        driver = "psycopg[binary]" if error.name == "psycopg" else error.name
        raise InputError.at(key, f'this database needs a driver. Run: pip install "{driver}"') from None
    except Exception:  # each dialect has its own, and may quote the address
        message = f"{sql.url_env} does not hold an address that SQLAlchemy knows: dialect://user:password@host/name."
        raise InputError.at(key, message) from None
    # SQLite would make an empty database of a mistyped path.
    is_path = backend == "sqlite" and url.database not in (None, "", ":memory:") and "uri" not in url.query
    if is_path and not Path(url.database).is_file():
        raise InputError.at(key, f"the SQLite file that {sql.url_env} names does not exist. Check its path.")
    return engine


def _fetch(sqlalchemy: Any, connection: Any, query: str, request: ReadRequest) -> tuple[list[str], list[Any]]:
    statement = sqlalchemy.text(query)
    if "as_of" in statement.compile().params:
        statement = statement.bindparams(sqlalchemy.bindparam("as_of", request.as_of, type_=sqlalchemy.Date))
    try:
        for setting in _READ_ONLY.get(connection.dialect.name, ()):
            connection.exec_driver_sql(setting)
        if connection.dialect.name == "sqlite":
            connection.connection.driver_connection.create_collation(AS_MOMENTS, compare_moments)
        result = connection.execute(statement)
        header = list(map(str, result.keys()))
        columns: list[list[Any]] = [[] for _ in header]
        for rows in result.partitions(50_000):
            for column, values in zip(columns, zip(*rows, strict=True), strict=True):
                column.extend(values)
    except sqlalchemy.exc.SQLAlchemyError as error:
        cause = str(getattr(error, "orig", None) or error).partition("\n")[0]
        url = connection.engine.url
        for secret in filter(None, (url.password, url.host, url.username, url.database, url.port)):
            cause = re.sub(rf"(?<!\w){re.escape(str(secret))}(?!\w)", "***", cause)
        raise InputError.at((*request.key, "query"), f"the query failed: {cause.rstrip('.')}.") from None
    return header, columns
