"""Tries the packages that cases_test.ts wrote, all in one Python. Prints what went wrong with each, as JSON."""

import contextlib
import importlib
import io
import json
import os
import pickle
import sys
import traceback
import warnings

import joblib
import numpy as np
import pandas as pd
from worker.predictor import bundle, proof

warnings.simplefilter("ignore")


def customers(count, seed, shift=0):
    chance = np.random.default_rng(seed)
    rows = pd.DataFrame({
        "id": range(seed * 1000, seed * 1000 + count),
        "name": [f"{title}. {'x' * size}" for title, size in zip(chance.choice(["Mr", "Mrs", "Dr"], count), chance.integers(1, 9, count))],
        "age": np.where(chance.random(count) < 0.15, np.nan, chance.integers(18, 70, count) + shift),
        "income": chance.lognormal(3 + shift / 40, 0.6, count).round(2),
        "plan": chance.choice(["basic", "plus", "pro"][bool(shift) :], count),
        "city": chance.choice(["Lyon", "Oslo", None], count, p=[0.5, 0.4, 0.1]),
        "visits": chance.integers(0, 10, count),
        "joined": (pd.Timestamp("2024-01-01") + pd.to_timedelta(chance.integers(0, 700, count), unit="D")).astype(str),
    })  # fmt: skip
    spend = (rows.income + 2 * rows.visits + chance.random(count) * 20).round(2)
    return rows.assign(spend=spend, churn=(chance.random(count) < 0.1 + rows.income / 60).astype(int))


def problem_of(case):
    theirs = {"__name__": "__main__"}
    with contextlib.redirect_stdout(io.StringIO()):
        exec(case["notebook"], theirs)
        ours = vars(importlib.import_module(f"{case['package']}.pipeline").run())
    np.testing.assert_array_equal(ours["scores"], theirs["scores"], "training itself has changed")
    saved = bundle.save_bundle(ours, "scores", ".")
    if "problem" in saved:
        return saved["problem"]
    with open("rows.pickle", "rb") as file:
        rows, expected, singles, _ = pickle.load(file)
    predictor = joblib.load("predictor.joblib")
    try:
        proof.Proof(predictor, rows, expected, os.path.abspath("src")).run(singles[:4])
    except proof.Unproven as unproven:
        return f"{unproven.problem}: {unproven.line}"
    rows = pd.read_csv("new.csv").drop(columns=list(predictor.stand_ins) or ["spend", "churn"])
    got = predictor.predict(rows.set_axis([f"row {n}" for n in rows.index]))
    got.index = [int(label[4:]) for label in got.index]
    if "want" in case:
        want = eval(case["want"], {**theirs, "rows": rows, "raw": pd.read_csv("train.csv")})
        assert list(got.index) == list(getattr(want, "index", rows.index)), "other rows were scored"
        np.testing.assert_allclose(got, want, rtol=1e-9)
    if "unseen" in case:
        try:
            predictor.predict(rows.assign(plan="gold"))
        except ValueError as error:
            assert case["unseen"] in str(error), error
        else:
            raise AssertionError("an unseen category was scored")
    return None


def main():
    customers(150, 1).to_csv("train.csv", index=False)
    customers(60, 3).drop(columns=["spend", "churn"]).to_csv("test.csv", index=False)
    customers(30, 2, shift=15).to_csv("new.csv", index=False)
    pd.DataFrame({"plan": ["basic", "plus", "pro"], "price": [5, 9, 20]}).to_csv("plans.csv", index=False)
    sys.path.insert(0, os.path.abspath("src"))
    importlib.invalidate_caches()
    found = {}
    with open("cases.json") as file:
        for case in json.load(file):
            try:
                found[case["name"]] = problem_of(case)
            except Exception:
                found[case["name"]] = "ERROR " + traceback.format_exc()[-1500:]
    print(json.dumps(found))


main()
