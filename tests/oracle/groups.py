"""A book whose groups lean on two factors, and its figures from row-level fits.

`python tests/oracle/groups.py` needs statsmodels, and prints the figures that test_fairness.py holds.
"""

import numpy as np

SIZE = 30_000


def columns():
    """Two years of `SIZE` policies. The model is the best that leaves out the group, less its effect of `use`."""
    random, size = np.random.default_rng(7), 2 * SIZE
    job, area, use = random.integers(0, 4, size), random.integers(0, 3, size), random.integers(0, 3, size)
    area = np.where(random.random(size) < 0.3, job % 3, area)
    chance = np.array([0.15, 0.3, 0.6, 0.8])[job] + 0.1 * (area - 1)
    is_b, exposure = random.random(size) < chance, random.uniform(0.2, 1, size).round(3)
    risk = 0.25 * np.array([1, 1.3, 0.8, 1.5])[job] * np.array([0.8, 1, 1.4])[area]
    return {
        "period": np.repeat(["2022", "2023"], SIZE),
        "job": np.char.add("J", job.astype(str)),
        "area": np.char.add("A", area.astype(str)),
        "use": np.char.add("U", use.astype(str)),
        "group": np.where(is_b, "B", "A"),
        "exposure": exposure,
        "predicted": risk * (1 + 0.5 * chance),
        "claims": random.poisson(exposure * risk * 1.5**is_b * 1.1**use),
    }


def main():
    import pandas as pd
    import statsmodels.api as sm
    import statsmodels.formula.api as smf

    rows = pd.DataFrame(columns()).query("period == '2023'")
    weight, is_b, factors = rows["exposure"], rows["group"] == "B", "job + area + use"

    def poisson(terms, offset):
        return smf.glm(f"claims ~ {terms}", rows, family=sm.families.Poisson(), offset=np.log(offset)).fit()

    def mean(values, wanted=slice(None)):
        return np.average(values[wanted], weights=weight[wanted])

    alone = poisson("group", weight * rows["predicted"])
    print("against the rest", np.exp([alone.params.iloc[1], *alone.conf_int().iloc[1]]))
    unaware, full, share = poisson(factors, weight), poisson(f"{factors} + group", weight), mean(is_b)
    averaged = (1 - share) * full.predict(rows.assign(group="A")) + share * full.predict(rows.assign(group="B"))
    print("own effect", np.exp(full.params["group[T.B]"]))
    print("proxy effect", mean((unaware.predict(rows) / averaged - 1) ** 2) ** 0.5)
    print("explained", smf.wls(f"np.log(predicted) ~ {factors}", rows, weights=weight).fit().rsquared)
    price = smf.wls(f"np.log(predicted) ~ {factors} + group", rows, weights=weight).fit()
    for name in ("job", "area"):
        effect = rows[name].map(lambda level, name=name: price.params.get(f"{name}[T.{level}]", 0))
        print(name, mean(effect, is_b) - mean(effect, ~is_b))


if __name__ == "__main__":
    main()
