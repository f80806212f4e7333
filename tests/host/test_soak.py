from tests.bench.soak import soak
from tests.bench.soak_faults import KINDS
from tests.support.world import posix_only


@posix_only
def test_a_short_soak_run(world):
    outcomes, faults, _ = soak(world, 3000)
    assert outcomes.total() == 3000
    assert outcomes["ok"] > 1500
    assert outcomes["answered"] > 20
    assert set(faults) == {*KINDS, "outage"}
