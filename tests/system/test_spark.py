"""A real local Spark gives the bytes that one machine does."""

import json
import sys
from datetime import UTC, datetime

import polars as pl
import pytest

import reportgen
from reportgen.book.extract.fields import Field
from reportgen.book.extract.spark import spark_digest
from tests.books import AMOUNTS, BRIEF, assessed, book, changed, merged, refusal, spec

sql = pytest.importorskip("pyspark.sql")
# pyspark leaves its sockets for the collector to close.
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore:::pyspark.*")


def test_spark(tmp_path, monkeypatch):
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    settings = {"spark.ui.enabled": "false", "spark.sql.shuffle.partitions": "3"}
    with sql.SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:

        def spread(frame):
            return session.createDataFrame(frame.to_arrow()).repartition(3)

        frame = book().with_columns(pl.col("policy").str.slice(-3), rival=pl.col("predicted").sqrt() / 2)
        model, data = {"challenger": "rival"}, merged(AMOUNTS, {"columns": {"policy_id": "policy"}})
        own = {"data": data, "look": BRIEF, "fairness": {"groups": "region"}}
        results = reportgen.build(spec(model, **own), tmp_path / "pack", spread(frame))
        assert results.to_json() == assessed(frame, model, **own).to_json()

        (hashed,) = json.loads((tmp_path / "pack/manifest.json").read_bytes())["inputs"]
        assert (hashed["kind"], len(hashed["sha256"])) == ("spark", 64)
        shuffled = session.createDataFrame(frame.reverse().to_arrow()).repartition(2)
        assert reportgen.reproduce(tmp_path / "pack", tmp_path, policies=shuffled) == []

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

        policies, claims = book(), book().filter(pl.col("claims") > 0).select("policy", "amount")
        data = {"columns": {"claim_count": None}, "claims": {"match_on": "policy", "amount": "amount"}}
        on_spark = assessed(spread(policies), claims=spread(claims), data=data)
        assert on_spark.to_json() == assessed(policies, claims=claims, data=data).to_json()

        assert "exposure_unit: days" in refusal(spread(policies.with_columns(pl.col("exposure") * 365)))

        monkeypatch.setattr("reportgen.book.extract.spark.BATCH_ROWS", 500)
        late = changed(policies, range(900), age=None)
        as_text = session.createDataFrame(late.cast({"age": pl.String}).to_arrow()).coalesce(1)
        assert assessed(as_text).to_json() == assessed(late).to_json()
