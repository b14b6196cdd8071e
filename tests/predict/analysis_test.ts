import assert from "node:assert/strict";
import { proposedPredictions } from "../../lib/source/program/predictions.ts";
import { analysisOf, cellsOf } from "../program/support.ts";

const OPENING = `import pandas as pd
from imblearn.over_sampling import SMOTE
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelEncoder, OneHotEncoder, StandardScaler, scale
df = pd.read_csv('a.csv')
X, y = df.drop(columns='y'), df.y
s, m = StandardScaler(), Ridge()`;
const SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y)";

Deno.test("leakage is found where something is fitted on rows that later test", async () => {
  const leaks = [
    `X = s.fit_transform(X) | ${SPLIT}`,
    `s.fit(X) | X = s.transform(X) | ${SPLIT}`,
    `X[['a']] = s.fit_transform(X[['a']]) | ${SPLIT}`,
    `X = scale(X) | ${SPLIT}`,
    `X, y = SMOTE().fit_resample(X, y) | ${SPLIT}`,
    `def prepare(table):\n    return StandardScaler().fit_transform(table) | X = prepare(X) | ${SPLIT}`,
    `X = make_column_transformer((StandardScaler(), ['a'])).fit_transform(X) | ${SPLIT}`,
    "X = s.fit_transform(X) | cross_val_score(m, X, y)",
    `${SPLIT} | m.fit(X, y) | m.score(X_test, y_test)`,
    `${SPLIT} | best = Ridge().fit(X, y) | best.predict(X_test)`,
    `${SPLIT} | s.fit(X) | a, b = s.transform(X_train), s.transform(X_test)`,
    `${SPLIT} | a = s.fit_transform(X_train) | b = s.fit_transform(X_test)`,
  ];
  const sound = [
    `${SPLIT} | X_train = s.fit_transform(X_train) | X_test = s.transform(X_test) | m.fit(X_train, y_train).score(X_test, y_test)`,
    `X['a'] = LabelEncoder().fit_transform(X.a) | ${SPLIT}`,
    `X = make_column_transformer((OneHotEncoder(), ['a'])).fit_transform(X) | ${SPLIT}`,
    `plotted = s.fit_transform(X) | ${SPLIT} | m.fit(X_train, y_train).predict(X_test)`,
    `s.fit(pd.read_csv('last_year.csv')) | X = s.transform(X) | ${SPLIT}`,
    `${SPLIT} | m.fit(X_train, y_train) | m.score(X_test, y_test) | m.fit(X, y)`,
    `m.fit(X, y) | ${SPLIT} | m.fit(X_train, y_train) | m.score(X_test, y_test)`,
    `${SPLIT} | m.fit(X_train, y_train, eval_set=[(X_test, y_test)]) | m.predict(X_test)`,
    `${SPLIT} | a = s.fit_transform(X_train) | cross_val_score(m, a, y_train)`,
    "cross_val_score(make_pipeline(s, m), X, y)",
  ];
  for (const code of [...leaks, ...sound]) {
    const { findings } = await analysisOf([OPENING, ...cellsOf(code)]);
    assert.equal(findings.some(({ kind }) => kind === "leakage"), leaks.includes(code), code);
  }
});

Deno.test("the last predictions for rows that were not trained on are proposed", async () => {
  const proposals = {
    "out = m.predict(X_test) | fitted = m.predict(X_train) | score = r2_score(y_test, out)": "out",
    "raw = m.predict(X_test) | y_pred = raw.round() | table = pd.DataFrame({'y': y_pred})": "y_pred",
    "def go():\n    return m.predict(X_test) | predictions = go()": "predictions",
    "score = m.score(X_test, y_test)": undefined,
  };
  for (const [code, name] of Object.entries(proposals)) {
    const { graph } = await analysisOf([OPENING, SPLIT, "m.fit(X_train, y_train)", ...cellsOf(code)]);
    assert.equal(proposedPredictions(graph), name, code);
  }
});
