import random

import pandas as pd

from glmlite.formula.collation import collation_key


def test_text_sorts_as_in_r(r):
    rng = random.Random(3)
    alphabet = "aAbBeEsSzZ019 _-.,/(<+$€éÉèåäöøßñç"
    words = sorted({"".join(rng.choices(alphabet, k=rng.randint(1, 4))) for _ in range(400)})
    words += [
        "cote",
        "côte",
        "coté",
        "Cote",
        "New York",
        "Newark",
        "<25",
        ">35",
        "25-29",
        "я",
        "µ",
        "年",
        "Æble",
        "Łódź",
    ]
    order = r("order(d$word)", d=pd.DataFrame({"word": words}))
    assert sorted(words, key=collation_key) == [words[int(i) - 1] for i in order]
