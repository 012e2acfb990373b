"""What version 1 of `zenify tune` stored still opens. Add a folder for a new format; never edit this one."""

import hashlib
from pathlib import Path

from tests.support import faults

V1 = Path(__file__).with_name("tune-v1")


def test_the_record_undoes_the_configuration_and_auto(box):
    box.write(box.config, "# mine\n\n[guard]\nimage_tokens = 1500\n")
    box.zenify("auto", "on", "--summary", "--budget", "120k")
    settings = hashlib.sha256(bytes(box.settings)).hexdigest()
    box.write(box.state / "tune.json", (V1 / "tune.json").read_text().replace("SETTINGS", settings))
    before = faults.disk(box.home)
    for command in (["tune", "--undo"], ["uninstall"]):
        assert "Would take back the older changes" in box.zenify(*command, "--dry-run").stdout
    assert faults.disk(box.home) == before
    box.zenify("tune", "--undo")
    assert not (box.state / "tune.json").exists()
    assert (box.config.read_text(), box.json("auto")["budget"]) == ("# mine\n", 380_000)
