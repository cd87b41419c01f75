import pytest

import stress

MUTATIONS = 10_000


@pytest.mark.parametrize(("first_seed", "verified"), [(0, True), (1_000_000, False)])
def test_the_opinions_agree_through_random_mutations(first_seed, verified):
    done = stress.run(first_seed, MUTATIONS, verified)
    assert MUTATIONS / 10 < done["misses"] < MUTATIONS * 9 / 10
    assert done["in mid-check"] > MUTATIONS / 100
    assert done["at a reused address"] > MUTATIONS / 100
    assert done["under a witness"] > MUTATIONS / 2
