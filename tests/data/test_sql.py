"""Queries, on SQLite and on a PostgreSQL server that these tests start."""

import os
import shutil
import subprocess
import tempfile
import traceback
from datetime import date, datetime
from pathlib import Path

import pytest
import sqlalchemy
from helpers import ROOT, review
from ruamel.yaml import YAML

from modelreview import InputError
from modelreview.data import counts
from modelreview.data.readers.sql_statement import read_only_statement

USER, PASSWORD = "auditor", "hunter2-x9"
QUERY = "select id, amount, issued, vip, p, y from loans where issued <= :as_of order by id"
ROWS = [
    {"id": n, "amount": None if n == 1 else n + 0.125, "issued": date(2025, n % 12 + 1, 1), "p": n % 7 / 7, "y": n % 2}
    for n in range(48)
]
GIVEN = {"models": {"m": {"probability": "p"}}}


def fill(address):
    engine = sqlalchemy.create_engine(address)
    with engine.begin() as connection:
        columns = "id integer, amount numeric(9, 3), issued date, vip boolean, p double precision, y integer"
        connection.execute(sqlalchemy.text(f"create table loans ({columns})"))
        insert = sqlalchemy.text("insert into loans values (:id, :amount, :issued, :id < 9, :p, :y)")
        connection.execute(insert.bindparams(sqlalchemy.bindparam("issued", type_=sqlalchemy.Date)), ROWS)
    engine.dispose()
    return address


@pytest.fixture(scope="module")
def sqlite(tmp_path_factory):
    return fill(f"sqlite:///{tmp_path_factory.mktemp('sqlite')}/ledger.db")


@pytest.fixture(scope="module")
def postgresql():
    """It listens only on a socket in its own folder. The server will not run as root, so root runs it as nobody."""
    folders = [os.environ["PATH"], *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))]
    initdb = shutil.which("initdb", path=os.pathsep.join(folders))
    if initdb is None:
        pytest.skip("PostgreSQL is not installed")
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:  # pytest's own are closed to other users, and too long for a socket
        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text(PASSWORD)

        def call(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", "cluster", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL, timeout=120)

        call("initdb", "-U", USER, "--auth=scram-sha-256", "--pwfile=password", "--no-sync", "--no-locale", "-EUTF8")
        call("pg_ctl", "-w", "-l", "log", "-o", f"-c listen_addresses= -c fsync=off -k {folder}", "start")
        try:
            yield fill(f"postgresql+psycopg://{USER}:{PASSWORD}@/postgres?host={folder}")
        finally:
            call("pg_ctl", "-w", "-m", "immediate", "stop")


@pytest.fixture(params=["sqlite", "postgresql"])
def address(request, monkeypatch):
    address = request.getfixturevalue(request.param)
    monkeypatch.setenv("LOANS_DB", address)
    return address


def sql(query=QUERY):
    return {"url_env": "LOANS_DB", "query": query}


def test_as_of_is_bound_and_values_keep_their_types(address, load):
    dataset = load(None, sql=sql(), spec=GIVEN, as_of=date(2025, 3, 1), categorical=["vip"])[0]
    expected = [row for row in ROWS if row["issued"].month <= 3]
    assert dataset.table["amount"].to_list() == [row["amount"] for row in expected]
    assert dataset.table["issued"].to_list() == [datetime(2025, row["issued"].month, 1) for row in expected]
    assert dataset.outputs["m"].score.tolist() == [row["p"] for row in expected]
    assert dataset.target.tolist() == [row["y"] for row in expected]


def test_a_run_holds_no_part_of_the_address(address, tmp_path):
    data = {"sql": sql("select id, amount, p from loans order by id"), "target": "y"}
    data["labels"] = {"key": "id", "sql": sql("select id, y from loans where issued <= :as_of")}
    spec = {"task": "classification", "data": data, "reference": {"sql": sql()}, **GIVEN}
    result, folder = review(spec, out=tmp_path, as_of="2025-06-30")
    assert (result["data"]["rows"], result["data"]["unlabelled"]) == (24, 24)
    for path in folder.iterdir():
        assert not any(secret.encode() in path.read_bytes() for secret in (PASSWORD, "ledger.db", "sqlite:", "psycopg"))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("select * from lons", "lons"),
        ("select * from loans where id > :since", "since"),
        ("select * from loans where id < 0", "no rows"),
        ("delete from loans returning *", "only reads"),
        ("select * from loans; commit; delete from loans; commit", "several statements"),
        ("select ';' from loans -- it's\n; commit; delete from loans; commit", "several statements"),
        ("select 1 /* /* */ ' */; commit; delete from loans; commit; -- '", "several statements"),
        ("select E'\\''; commit; delete from loans; commit; -- '", "several statements"),
        ("with gone as (delete from loans returning *) select * from gone", "the query failed"),
        ("with one as (select 1) delete from loans returning *", "read"),
        ("select * into copied from loans", "the query failed"),
    ],
)
def test_a_bad_query_says_why_and_changes_nothing(query, expected, address, load, refusal):
    assert expected in refusal(None, sql=sql(query), spec=GIVEN)
    assert len(load(None, sql=sql("select p, y from loans"), spec=GIVEN)[0]) == len(ROWS)


def test_a_connection_in_autocommit_is_read_only_too(postgresql, refusal, monkeypatch):
    monkeypatch.setenv("LOANS_DB", f"{postgresql}&autocommit=true")
    assert "read-only" in refusal(None, sql=sql("with gone as (delete from loans returning *) select * from gone"))


def test_other_databases_are_not_sent_words_that_write():
    with pytest.raises(InputError, match="'delete' could write"):
        read_only_statement("select 1 delete from loans commit", "mssql", ())
    assert read_only_statement("select truncate(p, 2), 'drop' from loans;", "mysql", ()).endswith("loans")


def test_colons_and_semicolons_in_literals_are_text(address, load):
    query = "select p, y, ' :as_of; 10 :30 5% :x' as note from loans /* :no; */ where issued <= :as_of; -- all"
    assert load(None, sql=sql(query), spec=GIVEN)[0].table["note"][0] == ":as_of; 10 :30 5% :x"


@pytest.mark.parametrize("clock", ["", " 00:00:00", "T00:00:00", " 00:00:00.000000"])
def test_as_of_keeps_the_last_day_however_dates_are_stored(clock, address, load):
    moment = f"(issued || '{clock}')" if address.startswith("sqlite") else "issued::timestamp"
    for sign, rows in (("<=", 12), ("<", 8), ("=", 4), (">=", 40), (">", 36)):
        query = f"select p, y from loans where {moment} {sign} :as_of"
        assert len(load(None, sql=sql(query), spec=GIVEN, as_of=date(2025, 3, 1))[0]) == rows


def test_the_documented_group_by_gives_the_full_tables_figures(postgresql, monkeypatch, tmp_path):
    monkeypatch.setenv("LOANS_DB", postgresql)
    engine = sqlalchemy.create_engine(postgresql)
    with engine.begin() as connection:
        connection.exec_driver_sql(
            "select setseed(0); create table scored_loans as select region, p_default, (random() < p_default)::int "
            "as defaulted from (select 'r' || mod(n, 3) as region, round(random()::numeric ^ 2, 2) as p_default "
            "from generate_series(1, 20000) as n) as drawn"
        )
    engine.dispose()
    page = (ROOT / "docs" / "data.md").read_text(encoding="utf-8")
    grouped = YAML(typ="safe").load(next(block for block in page.split("```") if "group by" in block)[len("yaml") :])
    full = {**grouped, "data": {"sql": sql("select * from scored_loans"), "target": "defaulted"}}

    def figures(spec):
        result = review(spec, out=tmp_path)[0]
        model = result["models"][result["selected"]]
        assert result["data"]["rows"] == result["method"]["parts"]["test"]["rows"] == 20_000
        return model["test"], model["slices"]["region"]["r1"]

    def assert_alike(found, expected):
        for name, figure in expected.items():
            slack = 0.1 * (figure["high"] - figure["low"])  # resamples differ
            assert found[name]["value"] == pytest.approx(figure["value"], rel=1e-9), name
            assert [found[name][end] for end in ("low", "high")] == pytest.approx(
                [figure["low"], figure["high"]], abs=slack
            ), name

    overall, region = figures(full)
    for most in (counts.MOST_EXPANDED, 0):
        monkeypatch.setattr(counts, "MOST_EXPANDED", most)
        found, found_region = figures(grouped)
        assert found_region["rows"] == region["rows"]
        assert_alike(found, overall)
        assert_alike(found_region["metrics"], region["metrics"])


def test_no_error_shows_the_address(postgresql, load, monkeypatch, tmp_path):
    wrong = [
        postgresql.replace(PASSWORD, f"{PASSWORD}-old"),
        postgresql.replace("/postgres?", "/ledger?"),
        postgresql.partition("?")[0] + f"?host={tmp_path}",
        postgresql.replace("postgresql+psycopg", "nosuchbase"),
        f"{USER} {PASSWORD}",
        f"sqlite:///{tmp_path}/ledger.db",
    ]
    for address in wrong:
        monkeypatch.setenv("LOANS_DB", address)
        with pytest.raises(InputError, match="LOANS_DB") as caught:
            load(None, sql=sql())
        told = "".join(traceback.format_exception(caught.value, limit=0))
        assert not any(secret in told for secret in (USER, PASSWORD, "ledger", str(tmp_path)))
    assert not list(tmp_path.iterdir())


def test_the_variable_must_be_set_and_be_a_name(refusal, monkeypatch):
    monkeypatch.delenv("LOANS_DB", raising=False)
    assert "LOANS_DB is not set" in refusal(None, sql=sql())
    assert "ledger" not in refusal(None, sql=sql() | {"url_env": "sqlite:///ledger.db"})
