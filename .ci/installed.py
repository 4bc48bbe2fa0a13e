"""Check that an installed glmlite is whole: typed, and with every bundled data set but no other."""

import sys
from pathlib import Path

import glmlite
from glmlite import datasets

package = Path(glmlite.__file__).parent
assert package.is_relative_to(sys.prefix), f"{package} is not an installed copy"
assert (package / "py.typed").is_file()
bundled = [name for name in datasets.names() if not datasets.describe(name).download]
assert sorted(path.stem for path in package.rglob("*.csv")) == bundled
assert all(len(datasets.load(name)) for name in bundled)
print(f"glmlite is installed, with {len(bundled)} data sets")
