"""Claims in a file of their own."""

from datetime import date

import polars as pl
import pytest

from reportgen import InputError
from reportgen.cli import packs
from reportgen.unmatched import unmatched_claims
from tests.books import AMOUNTS, assessed, book, changed, merged, refusal, rounded, saved, set_aside, spec

BOOK = book(1000).with_columns(amount=pl.col("claims") * 1000.0)
POLICIES = BOOK.drop("claims", "amount")
CLAIMS = (
    BOOK.filter(pl.col("claims") > 0)
    .select("policy", "period", number=pl.int_ranges("claims"))
    .explode("number")
    .with_row_index("claim")
    .with_columns(cost=1000.0, peril=pl.lit("Damage"), loss=pl.col("period") + "-06-15")
)
RENEWING = pl.col("policy").str.slice(-3)
"""Makes the same policies appear in both years."""


def data(**claims):
    return {"columns": {"claim_count": None}, "claims": {"match_on": "policy", "amount": "cost"} | claims}


def figures(results):
    return rounded(results.models[0])


@pytest.fixture(scope="module")
def joined():
    return figures(assessed(BOOK, data=AMOUNTS))


def test_matching_on_keys(joined):
    results = assessed(POLICIES, claims=CLAIMS, data=data())
    assert figures(results) == joined
    assert results.reconciliation.claims_file.matched == CLAIMS.height


def test_keys_named_and_spelt_differently(joined, tmp_path):
    CLAIMS.rename({"policy": "ref"}).with_columns(pl.col("ref").cast(float)).write_csv(tmp_path / "claims.csv")
    assert figures(assessed(POLICIES, data=data(file=tmp_path / "claims.csv", named={"policy": "ref"}))) == joined


def test_a_match_that_would_multiply_is_refused_until_a_period_or_a_date_settles_it(joined):
    policies, claims = POLICIES.with_columns(RENEWING), CLAIMS.with_columns(RENEWING)
    assert "would multiply" in refusal(policies, claims=claims, data=data())
    for settled in (data(match_on=["policy", "period"]), data(loss_date="loss", claim_id="claim")):
        assert figures(assessed(policies, claims=claims, data=settled)) == joined


def test_transactions_make_one_claim_which_is_capped_whole(joined):
    payments = pl.concat(CLAIMS.with_columns(cost=cost) for cost in (700.0, 500.0, -200.0))
    assert figures(assessed(POLICIES, claims=payments, data=data(claim_id="claim"))) == joined
    model = {"target": "severity", "predicted": "severity", "large_loss_cap": 800}
    capped = assessed(POLICIES, model, claims=payments, data=data(claim_id="claim")).models[0]
    assert capped.ae.actual == 800 * CLAIMS.filter(period="2023").height


def test_other_perils_are_left_out_and_counted(joined):
    claims = pl.concat([CLAIMS, CLAIMS.head(40).with_columns(peril=pl.lit("Glass"))])
    results = assessed(POLICIES, claims=claims, data=data(peril={"column": "peril", "keep": "damage"}))
    assert figures(results) == joined
    assert set_aside(results)["other_perils"].claim_count == 40
    assert "Did you mean 'Damage'" in refusal(
        POLICIES, claims=claims, data=data(peril={"column": "peril", "keep": "Damge"})
    )


def test_a_few_unmatched_claims_are_shown_and_many_stop_the_build():
    def with_strays(count):
        return pl.concat([CLAIMS, CLAIMS.head(count).with_columns(policy="X" + pl.col("policy"))])

    results = assessed(POLICIES, claims=with_strays(2), data=data())
    line = set_aside(results)["unmatched_claims"]
    assert (line.claim_count, line.claim_amount, results.reconciliation.status) == (2, 2000, "amber")
    assert f"row {CLAIMS.height + 1}" in refusal(POLICIES, claims=with_strays(60), data=data())


def test_a_claims_file_appended_twice_is_refused():
    assert "appended twice" in refusal(POLICIES, claims=pl.concat([CLAIMS, CLAIMS]), data=data())


def test_cover_is_split_over_periods_and_each_claim_goes_by_its_date():
    policies = pl.DataFrame(
        {
            "policy": ["A", "B", "C"],
            "start": [date(2022, 7, 1), date(2022, 1, 1), date(2023, 12, 1)],
            "end": [date(2023, 6, 30), date(2022, 12, 31), date(2024, 11, 30)],
            "predicted": 0.5,
        }
    )
    days = [date(2022, 12, 31), date(2023, 1, 1), date(2023, 6, 30), date(2024, 2, 1)]
    claims = pl.DataFrame({"policy": ["A", "A", "A", "C"], "loss": days, "cost": [1.0, 10, 100, 1000]})
    columns = {"period": None, "exposure": None, "cover_start": "start", "cover_end": "end"}
    results = assessed(
        policies, claims=claims, data=merged(data(loss_date="loss"), {"columns": columns, "features": []})
    )
    assert [(p.exposure, p.claim_count, p.claim_amount) for p in results.reconciliation.periods] == [
        (round((184 + 365) / 365.25, 4), 1, 1),
        (round((181 + 31) / 365.25, 4), 2, 110),
    ]
    assert set_aside(results)["later"].claim_amount == 1000


def test_a_reversed_and_reissued_policy_holds_its_claim_once(joined):
    claimed = POLICIES.filter(pl.col("policy").is_in(CLAIMS["policy"].implode())).head(30)
    policies = pl.concat([POLICIES, claimed.with_columns(-pl.col("exposure")), claimed])
    assert figures(assessed(policies, claims=CLAIMS, data=data())) == joined


YEARS = book(2000, [str(year) for year in range(2004, 2024)])
EACH = YEARS.filter(pl.col("claims") > 0).select("policy", "period", loss=pl.col("period") + "-06-15", cost="amount")
IS_LATEST = (pl.col("period") == "2023") & (pl.col("policy").cast(int) % 6 == 0)


@pytest.mark.parametrize("loss_date", ["loss", None])
def test_unmatched_claims_that_are_few_in_all_may_be_too_many_for_one_period(loss_date):
    claims = EACH.with_columns(policy=pl.when(IS_LATEST).then("X" + pl.col("policy")).otherwise("policy"))
    assert EACH.filter(IS_LATEST).height < 0.01 * claims.height
    message = refusal(YEARS, claims=claims, data=data(loss_date=loss_date))
    assert ("In 2023," if loss_date else "Were they all of one period,") in message


@pytest.mark.parametrize("named", [{}, {"amount": None}, {"claim_id": "policy"}])
def test_one_periods_claims_appended_twice_are_refused(named):
    message = refusal(YEARS, claims=pl.concat([EACH, EACH.filter(period="2023")]), data=data(**named))
    assert "In 2023," in message
    assert "appended twice" in message


def test_repeated_transactions_are_harmless_where_only_claims_are_counted():
    results = assessed(POLICIES, claims=pl.concat([CLAIMS, CLAIMS]), data=data(claim_id="claim", amount=None))
    assert results.reconciliation.used.claim_count == CLAIMS.height


def test_a_claim_with_no_peril_is_unusable_and_not_of_another_peril():
    named = data(peril={"column": "peril", "keep": "Damage"})
    line = set_aside(assessed(POLICIES, claims=changed(CLAIMS, [0], peril=" "), data=named))["no_peril"]
    assert (line.claim_count, line.unusable) == (1, True)
    assert "have no peril" in refusal(POLICIES, claims=changed(CLAIMS, range(50), peril=None), data=named)


@pytest.mark.parametrize(
    ("named", "booked"), [({}, "06-15"), ({"loss_date": "loss"}, "06-15"), ({"loss_date": "loss"}, "09-01")]
)
def test_without_a_claim_id_a_reversal_goes_with_the_row_that_it_cancels(joined, named, booked):
    wrong = CLAIMS.gather_every(10).with_columns(cost=pl.col("claim") % 2 * 250.0 + 1000)
    undone = wrong.with_columns(-pl.col("cost"), loss=pl.col("period") + f"-{booked}")
    # Equal amounts on one day would look like a file appended twice.
    data_ = data(**named) | {"skip_checks": "repeated_rows"}
    results = assessed(POLICIES, claims=pl.concat([undone, CLAIMS, wrong]), data=data_)
    assert rounded(results.models[0].ae) == joined["ae"]
    found = results.reconciliation.claims_file
    assert (found.transactions, found.reversals) == (CLAIMS.height + 2 * wrong.height, wrong.height)
    assert found.claims == found.matched == CLAIMS.height


def test_a_negative_row_that_cancels_nothing_on_its_own_policy_is_a_claim():
    lone = pl.concat([CLAIMS.head(5).with_columns(cost=-400.0), changed(CLAIMS.head(1), [0], cost=-1000.0)])
    lone = changed(lone, [5], policy=BOOK.filter(claims=0)["policy"][0])
    found = assessed(POLICIES, claims=pl.concat([CLAIMS, lone]), data=data()).reconciliation
    assert (found.used.claim_count, found.claims_file.reversals) == (CLAIMS.height + 6, 0)


def test_an_impossible_amount_is_a_claim_of_unknown_cost():
    found = assessed(POLICIES, claims=changed(CLAIMS, [0], cost=1e13), data=data()).reconciliation
    assert (found.used.claim_count, found.impossible_amounts) == (CLAIMS.height, 1)
    assert found.read.claim_amount == 1000 * (CLAIMS.height - 1)


def test_one_claim_id_on_two_policies_is_counted():
    claims = changed(CLAIMS, [CLAIMS.height - 1], claim=0)
    found = assessed(POLICIES, claims=claims, data=data(claim_id="claim")).reconciliation.claims_file
    assert (found.shared_ids, found.matched) == (1, CLAIMS.height)


LATE = CLAIMS.filter(period="2022").head(40).with_columns(period=pl.lit("2023"), loss=pl.lit("2023-03-01"))
WITH_LATE = pl.concat([CLAIMS, LATE]).with_columns(claim=pl.int_range(pl.len()))


@pytest.mark.parametrize("named", [{"loss_date": "loss"}, {"match_on": ["policy", "period"]}])
def test_unmatched_claims_are_traced_to_the_year_before(named):
    message = refusal(POLICIES, claims=WITH_LATE, data=data(claim_id="claim", **named))
    assert "They all fall in 2023. For all of them the policy is in the year before, 2022," in message
    assert "--unmatched" in message
    assert "set_aside_reason" in message


def test_unmatched_claims_whose_policies_are_unknown_say_so():
    claims = pl.concat([CLAIMS, LATE.with_columns(policy="X" + pl.col("policy"))])
    assert "For all of them the policy is nowhere" in refusal(POLICIES, claims=claims, data=data())


def test_a_larger_loss_is_accepted_with_a_reason_that_reaches_page_one():
    named = data(claim_id="claim", loss_date="loss") | {"max_set_aside": 0.3}
    assert "needs a 'set_aside_reason'" in refusal(POLICIES, claims=WITH_LATE, data=named)
    results = assessed(POLICIES, claims=WITH_LATE, data=named | {"set_aside_reason": "Run-off is priced apart."})
    share = 40 / (40 + CLAIMS.filter(period="2023").height)
    assert results.reconciliation.accepted_loss.share == pytest.approx(share)
    cautions = " ".join(results.models[0].rationale.cautions).replace("\u00a0", " ")
    assert f"leave out {share:.1%} of the claims in 2023. The spec accepts this: “Run-off is priced apart.”" in cautions


def test_the_full_list_is_written_outside_the_pack_even_when_the_build_stops(tmp_path):
    changed(WITH_LATE, [WITH_LATE.height - 1], policy="=1+1").write_csv(tmp_path / "claims.csv")
    path = saved(tmp_path, POLICIES, spec(data=data(file="claims.csv", claim_id="claim", loss_date="loss")))
    found = unmatched_claims(path)
    assert found["policy"].to_list() == [*LATE["policy"][:-1], "=1+1"]
    assert found.row(0)[:4] == (
        f"claims.csv, row {CLAIMS.height + 2}", "its policy is there for other dates", "2023", "2022",
    )  # fmt: skip

    def build(name):
        with pytest.raises(InputError) as error:
            packs.build.callback(path, tmp_path / "pack", None, None, ("html",), (), tmp_path / name, None)
        return str(error.value)

    for _ in range(2):
        assert "are unmatched" in build("lost.csv")
    assert pl.read_csv(tmp_path / "lost.csv", infer_schema=False)["policy"].to_list()[38:] == [
        LATE["policy"][38],
        "'=1+1",
    ]
    assert "outside the pack" in build("pack/lost.csv")
    assert "not an earlier list" in build("claims.csv")
