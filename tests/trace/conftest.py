# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Machines of plain files, for the poll feed. It traces nothing, so it may run on the host."""

import shutil

import pytest

from support.kbase_mock import Kbase, Machine, Tools


@pytest.fixture(scope="session")
def mock_tools(gpu_top):
    tools = Tools(gpu_top)
    yield tools
    shutil.rmtree(tools.folder)


@pytest.fixture
def machine(mock_tools):
    return Machine(mock_tools)


@pytest.fixture
def kbase(mock_tools):
    """Makes a machine whose /dev/mali0 answers with these lines of a transcript."""
    made = []
    yield lambda lines: made.append(Kbase(mock_tools, lines)) or made[-1]
    for each in made:
        each.close()
