import pytest
from distributed import Client, LocalCluster


@pytest.fixture(scope="module")
def cluster():
    local = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",  # the scheduler's status routes listen even without one
        scheduler_kwargs={"dashboard": False},
    )
    with local, Client(local) as client:
        yield client
