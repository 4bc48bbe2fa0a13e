import functools
import hashlib
import http.server
import os
import runpy
import threading
from pathlib import Path

import pandas as pd
import pooch
import pytest

from glmlite import datasets
from glmlite.errors import GlmliteError

FOLDER = datasets._FOLDER
BUNDLED = [name for name in datasets.names() if not datasets.describe(name).download]
MADE_UP = b"purchase,nTab,moCbook,iRecMer1,llDol\n0,1,50,0.5,1.5\n1,3,20,0.25,2.5\n"


@pytest.mark.parametrize("name", BUNDLED)
def test_every_column_is_described_and_is_numbers_or_a_factor(name):
    frame, described = datasets.load(name), datasets.describe(name)
    in_file = pd.read_csv(FOLDER / f"{name}.csv")
    assert list(frame) == list(in_file) == list(described.columns)
    assert frame.select_dtypes(exclude=["number", "category"]).columns.empty
    assert frame.isna().equals(in_file.isna())
    assert f"{len(frame):,}" in described.about
    assert all(word in str(described) for word in [name, described.licence, *described.columns])


def test_factors_have_rs_levels():
    assert list(datasets.load("Glass").y.cat.categories) == ["WinF", "WinNF", "Other"]
    assert list(datasets.load("Bikeshare").hr.cat.categories) == [str(hour) for hour in range(24)]
    assert list(datasets.load("Titanic").Embarked.cat.categories) == ["C", "Q", "S"]
    assert len(datasets.load("Auto")["name"].cat.categories) == 304


def test_each_load_is_fresh():
    changed = datasets.load("Portfolio")
    changed.loc[0, "X"] = 99
    assert datasets.load("Portfolio").X[0] != 99


@pytest.mark.parametrize("name", ["Defualt", "default"])
def test_a_misspelt_name_is_given_the_nearest(name):
    with pytest.raises(GlmliteError, match=f"'{name}'. Did you mean 'Default'"):
        datasets.load(name)


def test_the_script_makes_the_simulated_tabloid_data():
    made = runpy.run_path(FOLDER / "simulate_tabloid.py")["simulate"]()
    pd.testing.assert_frame_equal(made, datasets.load("Tabloid_sim").astype({"purchase": int}), check_dtype=False)
    assert list(made.mean()[1:]) == pytest.approx([1.857, 47.6, 0.0936, -1.387], rel=1e-3)


@pytest.mark.parametrize("name", sorted({*datasets.names()} - {*BUNDLED}))
def test_the_real_files_have_their_pinned_checksums(name):
    download = datasets.describe(name).download
    path = Path(os.environ.get("GLMLITE_DATA", FOLDER), Path(download["url"]).name)
    if not path.exists():
        pytest.skip(f"{name} is not at hand")
    assert hashlib.sha256(path.read_bytes()).hexdigest() == download["sha256"]
    assert f"{len(datasets.load(name)):,}" in datasets.describe(name).about


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server of a made-up Tabloid file, and a catalogue and cache that know only of it."""
    for folder in ("served", "bundled", "mine"):
        (tmp_path / folder).mkdir()
    (tmp_path / "served/Tabloid_train.csv").write_bytes(MADE_UP)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as running:
        real, entry = datasets.describe("Tabloid").download, (FOLDER / "Tabloid.toml").read_text()
        entry = entry.replace(real["url"], f"http://127.0.0.1:{running.server_port}/Tabloid_train.csv")
        entry = entry.replace(real["sha256"], hashlib.sha256(MADE_UP).hexdigest())
        (tmp_path / "bundled/Tabloid.toml").write_text(entry)
        monkeypatch.setattr(datasets, "_FOLDER", tmp_path / "bundled")
        monkeypatch.setattr(pooch, "os_cache", lambda project: tmp_path / "cache")
        monkeypatch.setenv("GLMLITE_DATA", str(tmp_path / "mine"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield running
        running.shutdown()


def stop(server):
    server.shutdown()
    server.server_close()


def test_a_download_happens_once(server):
    first = datasets.load("Tabloid")
    stop(server)
    assert list(first.purchase.cat.categories) == ["0", "1"]
    assert datasets.load("Tabloid").equals(first)


def test_local_copies_come_before_a_download(server, tmp_path):
    for folder, orders in (("mine", 7), ("bundled", 8)):
        (tmp_path / folder / "Tabloid_train.csv").write_bytes(MADE_UP.replace(b"0,1,", b"0,%d," % orders))
        assert datasets.load("Tabloid").nTab[0] == orders


def test_a_bad_checksum_is_refused_and_not_kept(server, tmp_path):
    (tmp_path / "served/Tabloid_train.csv").write_bytes(MADE_UP + b"0,0,0,0,0\n")
    with pytest.raises(GlmliteError, match="wrong checksum"):
        datasets.load("Tabloid")
    assert not list((tmp_path / "cache").iterdir())


def test_a_dead_server_gives_both_ways_out(server):
    stop(server)
    with pytest.raises(GlmliteError, match=r"Put Tabloid_train.csv .* GLMLITE_DATA .*mine.*Tabloid_sim"):
        datasets.load("Tabloid")


def test_a_local_file_of_something_else_is_named(server, tmp_path):
    (tmp_path / "mine/Tabloid_train.csv").write_text("<html>Not found</html>")
    with pytest.raises(GlmliteError, match=r"Tabloid_train.csv does not hold the Tabloid data"):
        datasets.load("Tabloid")
