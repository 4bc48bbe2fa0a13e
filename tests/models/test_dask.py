"""A Dask DataFrame gives the fit of the same rows in memory."""

import os
import pickle

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask.distributed import Client, LocalCluster
from numpy.testing import assert_allclose

from glmlite import GlmliteError, GlmliteWarning, glm, glm_nb, lm, multinom, polr
from tests.models.samples import rows

# Sorted, so that each partition lacks some level of g.
d = rows(400).sort_values("g", ignore_index=True)
d = d.assign(town=[f"t{i % 20}" for i in d.index], gappy=d.x.where(d.z > 0.1), answer=d.y.map({0: "No", 1: "Yes"}))


def partitioned(frame):
    pieces = [frame[:0], frame[:100], frame[:0], frame[100:]]
    return dd.from_map(lambda i: pieces[i], range(len(pieces)), meta=frame[:0])


def body(summary):
    """All but the Call, which names the caller's variable."""
    return str(summary).strip().split("\n\n", 1)[1]


@pytest.fixture(autouse=True)
def _one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.mark.parametrize(
    ("model", "formula", "keywords"),
    [
        (glm, "y ~ x + g", {}),
        (glm, "answer ~ poly(x, 2) + g + town", {"weights": "w"}),
        (glm, "count ~ gappy + I(2 * gappy) + g", {"family": "poisson", "offset": "z"}),
        (glm, "cbind(yes, no) ~ scale(x) + g", {"subset": 'g != "a"'}),
        (glm, "size ~ x + factor(no)", {"family": "Gamma"}),
        (glm, "I(y + (z > 0.99)) ~ x", {}),
        (glm, "y ~ x", {"method": "firth"}),
        (glm, "y ~ x", {"method": "gradient"}),
        (lm, "size ~ x * g + I(x + 1)", {"weights": "w"}),
        (multinom, "kind ~ x + g", {}),
        (multinom, "no ~ x", {"weights": "w"}),
        (glm_nb, "count ~ x", {}),
        (polr, "grade ~ x", {}),
    ],
)
def test_the_same_fit(model, formula, keywords):
    fit, expected = model(formula, partitioned(d), **keywords), model(formula, d, **keywords)
    assert body(fit.summary()) == body(expected.summary())
    assert fit.iterations == expected.iterations
    assert_allclose([fit.parameters, fit.standard_errors], [expected.parameters, expected.standard_errors], rtol=1e-7)


def test_parquet_files_whose_categories_differ(tmp_path):
    for level, piece in d.groupby("g"):
        piece.astype({"g": "category"}).to_parquet(tmp_path / f"{level}.parquet")
    fit = glm("answer ~ x + g", dd.read_parquet(tmp_path))
    pd.testing.assert_series_equal(fit.coef, glm("answer ~ x + g", d).coef)


@pytest.mark.parametrize(("model", "response", "absent"), [(glm, "y", 1), (multinom, "kind", "oak")])
def test_separation(model, response, absent):
    some = d[(d.g != "c") | (d[response] != absent)]
    with pytest.warns(GlmliteWarning, match="infinite: .*gc"):
        fit, expected = (model(f"{response} ~ x + g", data) for data in (partitioned(some), some))
    assert_allclose(fit.parameters, expected.parameters, rtol=1e-7)


def test_results_for_each_row_stay_lazy():
    data = partitioned(d)
    fit, expected = (glm("answer ~ gappy + g", rows, na_action="exclude") for rows in (data, d))

    def results(fit, rows):
        predictions = fit.predict(rows, type="class"), fit.predict(rows, se_fit=True)
        return fit.fitted, fit.linear_predictor, fit.residuals(), fit.hatvalues(), *predictions

    with dask.config.set(scheduler=lambda *_, **__: pytest.fail("computed too soon")):
        lazy = results(fit, data)
    for ours, theirs in zip(lazy, results(expected, d), strict=True):
        pd.testing.assert_frame_equal(pd.DataFrame(ours.compute()), pd.DataFrame(theirs))
    pd.testing.assert_series_equal(expected.predict(data).compute(), fit.predict(d))


@pytest.mark.parametrize(("model", "response"), [(glm, "y"), (lm, "size"), (multinom, "kind")])
def test_what_follows_a_fit(model, response):
    def results(fit):
        return fit.vcov("HC1"), fit.vcov(cluster="town"), fit.anova().table, fit.drop1().table

    fits = (model(f"{response} ~ x + g", data) for data in (partitioned(d), d))
    for ours, theirs in zip(*map(results, fits), strict=True):
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-6)


def test_a_pickle_and_an_update():
    fit = pickle.loads(pickle.dumps(glm("y ~ x", dd.from_pandas(d, npartitions=2))))
    assert_allclose(fit.update(". ~ . + z").vcov("HC3"), glm("y ~ x + z", d).vcov("HC3"))


def test_what_does_not_work_says_so():
    data = partitioned(d)
    with pytest.raises(GlmliteError, match="does not work on a Dask DataFrame"):
        glm("y ~ x", data).bootstrap(10)
    with pytest.raises(GlmliteError, match="weights must be an expression"):
        glm("y ~ x", data, weights=np.ones(len(d)))
    with pytest.raises(GlmliteError, match=r"Partition 3 .*count has -1 in row 201"):
        glm("count ~ x", partitioned(d.assign(count=d["count"].where(d.index != 300, -1))), "poisson")


def test_a_worker_that_dies_in_mid_fit_changes_nothing(tmp_path):
    def fragile(partition):
        """Ends the worker that makes the twelfth read, which comes in the midst of the iterations."""
        with (tmp_path / "reads").open("ab", buffering=0) as reads:
            reads.write(b".")
            if reads.tell() == 12:
                (tmp_path / "died").touch()
                os._exit(1)
        return partition

    data = dd.from_pandas(d, npartitions=3).map_partitions(fragile, meta=d[:0])
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with cluster, Client(cluster):
        fit = glm("y ~ x + g", data)
    assert (tmp_path / "died").exists()
    assert_allclose([fit.coef, fit.se], [glm("y ~ x + g", d).coef, glm("y ~ x + g", d).se], rtol=1e-10)
