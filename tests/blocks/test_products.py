import numpy as np
import pytest

from glmlite.blocks import products


@pytest.mark.parametrize("avx2", [False, True])
@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("width", [1, 8, 9, 24, 25])
def test_every_route_gives_the_same_gram(monkeypatch, avx2, signed, width):
    monkeypatch.setattr(products, "blas_is_avx2", lambda: avx2)
    random = np.random.default_rng(width)
    columns, weights = random.normal(size=(width, 5_003)), random.uniform(-1 if signed else 0, 1, 5_003)
    expected = np.einsum("in,n,jn->ij", columns, weights, columns)
    np.testing.assert_allclose(products.dense_gram(columns, weights, signed=signed), expected, atol=1e-9)
