"""Headless Chromium in the sandbox, on a local file and with no name resolution."""

from PIL import Image

from tests.support import machine

FLAGS = ("--headless", "--no-sandbox", "--disable-gpu", "--hide-scrollbars", "--disable-background-networking")
NO_NETWORK = "--host-resolver-rules=MAP * ~NOTFOUND"


def chromium(box, page, *flags):
    done = box.run(machine.program("chromium"), *FLAGS, NO_NETWORK, *flags, page.as_uri())
    assert done.returncode == 0, done.stderr
    return done.stdout


def screenshot(box, page, width, height, dark=False):
    file = box.tmp / "screenshot.png"
    scheme = f"--blink-settings=preferredColorScheme={0 if dark else 1}"
    chromium(box, page, f"--screenshot={file}", f"--window-size={width},{height}", scheme)
    with Image.open(file) as image:
        return image.convert("RGB")
