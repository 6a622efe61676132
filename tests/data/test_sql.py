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
from helpers import review

from modelreview import InputError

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
        ("delete from loans returning *", "read"),
    ],
)
def test_a_bad_query_says_why_and_changes_nothing(query, expected, address, load, refusal):
    assert expected in refusal(None, sql=sql(query), spec=GIVEN)
    assert len(load(None, sql=sql("select p, y from loans"), spec=GIVEN)[0]) == len(ROWS)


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
