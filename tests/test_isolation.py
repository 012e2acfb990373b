import os
import subprocess

import pytest

from tests.support import machine


def test_opening_a_file_of_the_real_client_fails_the_test_before_it_happens():
    with pytest.raises(pytest.fail.Exception, match="real HOME"):
        os.listdir(os.path.join(machine.OUTER["HOME"], ".claude-that-does-not-exist"))


@pytest.mark.parametrize("environment", [{}, {"HOME": machine.OUTER["HOME"]}])
def test_a_process_without_a_temporary_home_fails_the_test(environment):
    with pytest.raises(pytest.fail.Exception, match="real HOME"):
        subprocess.run(["true"], env=environment)


def test_the_environment_is_cleared(box):
    assert os.environ.keys() - {"PYTEST_CURRENT_TEST"} == box.env.keys()
