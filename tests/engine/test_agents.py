"""Holds each real agent to the same behaviour in a real container."""

import pytest

from tests.agents import contract
from tests.engine.private import USER_IMAGE

pytestmark = [pytest.mark.engine, pytest.mark.flow]


@pytest.mark.parametrize("agent", contract.AGENTS)
def test_it_works_with_the_projects_setup_alone(machine, podman, agent):
    contract.works_with_the_projects_setup_alone(
        machine, agent, backend="container", image=USER_IMAGE
    )
