from itertools import pairwise

import numpy as np
import pytest

from danet.analysis.alterations import ALTERATIONS
from danet.analysis.thinning import Thinning, keep_share, thinning_keys
from danet.data.scan import Scan
from tests.analysis import samples

BOX = np.random.default_rng(1).uniform(0, (6, 6, 3), (200_000, 3))


def altered(name, scan):
    alteration = ALTERATIONS[name]
    return alteration.change(scan.subset(alteration.keep(scan)))


@pytest.mark.parametrize("thinning", Thinning)
def test_each_share_is_exact_and_lies_within_the_last(thinning):
    keys = thinning_keys(BOX, thinning)
    kept = [keep_share(keys, share) for share in (1, 1 / 2, 1 / 64, 1e-9)]
    assert [len(each) for each in kept] == [200_000, 100_000, 3125, 1]
    assert all(np.isin(fewer, more).all() for more, fewer in pairwise(kept))


def test_uniform_thinning_favours_no_place():
    kept = BOX[keep_share(thinning_keys(BOX, Thinning.UNIFORM), 1 / 4)]
    np.testing.assert_allclose(np.histogramdd(kept, 2)[0], len(kept) / 8, rtol=0.05)


def test_density_falls_with_the_square_of_the_range():
    kept = ALTERATIONS["range_falloff"].keep(Scan(BOX.astype(np.float32)))
    ranges = np.linalg.norm(BOX - (0.03, 0.03, 1.5), axis=1)
    is_kept = np.isin(np.arange(len(BOX)), kept)
    assert is_kept[ranges < 0.98].all()
    for middle in (2, 3, 4):
        assert is_kept[abs(ranges - middle) < 0.2].mean() == pytest.approx(middle**-2, rel=0.1)


def test_each_alteration_does_what_it_says():
    scan = Scan(
        samples.room().positions, labels=samples.room().labels, colors=samples.room().colors
    )
    x, y, z = scan.positions.T
    in_millimetres = altered("millimetres_y_up", scan).positions
    np.testing.assert_allclose(in_millimetres, 1000 * np.c_[x, z, -y], atol=0.01)

    surveyed = altered("surveyed", scan)
    turned = (x + 1j * y) * np.exp(1j * np.radians(37))
    np.testing.assert_allclose(surveyed.positions, np.c_[turned.real, turned.imag, z], atol=1e-5)
    assert surveyed.xyz[:, :2].min() > 500_000

    rotation = np.linalg.lstsq(scan.positions, altered("tilted", scan).positions)[0]
    assert np.degrees(np.arccos(rotation[2, 2])) == pytest.approx(3, abs=0.01)

    np.testing.assert_array_equal(altered("no_ceiling", scan).labels, scan.labels[scan.labels != 0])
    assert len(altered("one_eighth", scan)) == len(scan) // 8
    assert altered("no_colour", scan).colors is None
