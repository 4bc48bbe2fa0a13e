import pytest


@pytest.mark.filterwarnings("ignore")
def test_the_peers_fit_the_same_model():
    pytest.importorskip("glum")
    pytest.importorskip("pyfixest")
    from tests.benchmarks.fits import FITS

    workload = next(workload for workload in FITS if "weights and offset" in workload.name)
    data = workload.data(0.02)
    ours = workload.ours(data)()
    for name, peer in workload.python.items():
        assert peer(data)() == pytest.approx(ours, rel=0.05), name
