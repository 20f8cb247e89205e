"""A real Spark cluster, of two executors on this machine, gives the bytes that one process does."""

import json
import sys
from datetime import UTC, date, datetime

import numpy as np
import polars as pl
import pytest

import reportgen
from reportgen.book.extract.fields import Field
from reportgen.book.extract.spark import spark_digest
from reportgen.unmatched import unmatched_claims
from tests.books import AMOUNTS, BRIEF, assessed, book, changed, merged, refusal, spec
from tests.late_claims import late_book, late_spec, paid_in_two
from tests.scoring.tariffs import PRICE, written

sql = pytest.importorskip("pyspark.sql")
# pyspark leaves its sockets for the collector to close.
pytestmark = [
    pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore:::pyspark.*"),
    pytest.mark.xdist_group("spark"),
]
c = pl.col


@pytest.fixture(scope="module")
def session():
    from pyspark.find_spark_home import _find_spark_home

    environment = {
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_HOME": _find_spark_home(),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.13",
        # In so short a run, Java's optimiser costs more than it saves.
        "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }
    settings = {
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "3",
        "spark.sql.adaptive.enabled": "false",
        "spark.executor.memory": "512m",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        with sql.SparkSession.builder.master("local-cluster[2,1,512]").config(map=settings).getOrCreate() as session:
            yield session


@pytest.fixture
def spread(session, monkeypatch):
    """Makes a Spark frame whose rows cannot be brought to the driver whole."""

    def make(frame):
        spark = session.createDataFrame(frame.to_arrow()).repartition(2)
        for name in ("toArrow", "toPandas", "toLocalIterator"):
            monkeypatch.setattr(type(spark), name, lambda *_: pytest.fail("a frame was collected"))
        return spark

    return make


def test_there_are_two_executors(session):
    hosts = session.sparkContext.parallelize(range(8), 8).map(lambda _: __import__("os").getcwd()).collect()
    assert len(set(hosts)) == 2


def test_a_pack_and_its_hash(session, spread, tmp_path):
    frame = book(periods=("2021", "2022", "2023"))
    frame = frame.with_columns(c("policy").str.slice(-3), rival=c("predicted").sqrt() / 2)
    model, settings = (
        {"challenger": "rival"},
        {"data": merged(AMOUNTS, {"columns": {"policy_id": "policy"}}), "look": BRIEF},
    )
    results = reportgen.build(spec(model, **settings), tmp_path / "pack", spread(frame), formats="html")
    assert results.to_json() == assessed(frame, model, **settings).to_json()
    (hashed,) = json.loads((tmp_path / "pack/manifest.json").read_bytes())["inputs"]
    assert (hashed["kind"], len(hashed["sha256"])) == ("spark", 64)
    assert reportgen.reproduce(tmp_path / "pack", tmp_path, policies=spread(frame.reverse())) == []


def test_a_hash_tells_rows_apart_but_not_their_order(session):
    def hash_of(*rows):
        small = session.createDataFrame(rows, "a string, b string, at timestamp")
        return spark_digest(small, {name: Field(name, "category") for name in small.columns})

    at = datetime(2024, 1, 1, tzinfo=UTC)
    one, two = ("x", None, at), ("y", "z", at)
    others = [(one, two), (one, one, one, two), ((None, "x", at), two), (("x", "", at), two)]
    hashes = [hash_of(*rows) for rows in (*others, (("x", None, at.replace(microsecond=1)), two))]
    assert len(set(hashes)) == 5
    session.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    assert hash_of(two, one) == hashes[0]
    session.conf.unset("spark.sql.session.timeZone")


def test_every_target_of_claims_with_causes_and_fair_outcomes(spread, tmp_path):
    is_segment = (c("period") >= "2023") & (c("region") == "NA") & (c("age") >= 50)
    policies, claims = late_book(3000, truth=PRICE * pl.when(is_segment).then(6.0).otherwise(1.0))
    policies = policies.with_columns(predicted=PRICE, cost=PRICE * c("severity"), ratio=0.5 + c("age") / 500)
    policies = policies.with_columns(premium=c("cost") * c("exposure") / c("ratio"), sex=c("age") % 2)
    kinds = pl.Series(["Glass", "Theft", "Glass", "Fire"]).gather(np.arange(claims.height) % 4)
    claims = changed(claims.with_columns(c("claim").cast(int), peril=kinds), [5], policy="9999999")
    claims = changed(claims, [20, 30, 40], claim=-1)
    # The claims' system has dropped the ids' leading zeros.
    claims = paid_in_two(changed(claims, [9], peril=None)).with_columns(c("policy").cast(pl.Int64))
    dates = {"transaction_date": "paid", "claim_id": "claim", "amount": "amount", "peril": "peril"}
    models = [
        {"id": "all", "target": "frequency", "predicted": "predicted", "score_with": str(written(tmp_path / "t.csv"))},
        {"id": "size", "target": "severity", "predicted": "severity", "peril": "Glass", "large_loss_cap": 6000},
        {"id": "cost", "target": "burning_cost", "predicted": "cost"},
        {"id": "ratio", "target": "loss_ratio", "predicted": "ratio"},
    ]
    settings = late_spec(
        dates=dates,
        models=models,
        as_at=date(2024, 3, 31),
        data={"columns": {"policy_id": "policy", "premium": "premium"}},
        periods={"reference": {"from": "2022Q1", "to": "2022Q4"}},
        fairness={"groups": "sex"},
    )
    results = reportgen.assess(settings, spread(policies), spread(claims))
    assert results.to_json() == reportgen.assess(settings, policies, claims).to_json()
    model, match = results.models[0], results.reconciliation.claims_file
    assert model.causes and model.fairness and model.implementation.rows and model.reported_share < 1
    assert (match.unmatched, match.shared_ids) == (1, 1)


def test_both_targets_of_demand(spread):
    frame = book(periods=("2021", "2022", "2023")).with_columns(kept=c("claims") == 0, bought=c("claims") > 0)
    frame = frame.with_columns(stays=(-c("predicted")).exp(), buys=1 - (-c("predicted")).exp())
    models = [
        {"id": "retention", "target": "retention", "predicted": "stays"},
        {"id": "conversion", "target": "conversion", "predicted": "buys", "columns": {"outcome": "bought"}},
    ]
    columns = {"outcome": "kept", "exposure": None, "claim_count": None}
    settings = {"models": models, "data": {"columns": columns}, "fairness": {"groups": "region"}}
    assert assessed(spread(frame), **settings).to_json() == assessed(frame, **settings).to_json()


def test_faults_are_named_as_on_one_machine(spread):
    policies, claims = book(), book().filter(c("claims") > 0).select("policy", "amount")
    assert "exposure_unit: days" in refusal(spread(policies.with_columns(c("exposure") * 365)))
    lost = spread(changed(claims, range(3), policy="X"))
    data = {"columns": {"claim_count": None}, "claims": {"match_on": "policy", "amount": "amount"}}
    listed = unmatched_claims(spec(data=data), spread(policies), lost)
    assert listed.select("policy", "why_unmatched").rows() == [("X", "no policy has its keys")] * 3
    doubtful = spread(changed(policies, [7], period="03/04/2023"))
    assert "could be day-first or month-first" in refusal(doubtful, data={"columns": {"policy_id": "policy"}})


def test_a_column_that_begins_empty(session, monkeypatch):
    monkeypatch.setattr("reportgen.book.extract.spark.BATCH_ROWS", 500)
    late = changed(book(), range(900), age=None)
    as_text = session.createDataFrame(late.cast({"age": pl.String}).to_arrow()).coalesce(1)
    assert assessed(as_text).to_json() == assessed(late).to_json()
