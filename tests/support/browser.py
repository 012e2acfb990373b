"""Headless Chromium in the sandbox, on a local file and with no name resolution."""

import base64
import io
import json
import os
import subprocess
from contextlib import contextmanager

from PIL import Image

from tests.support import machine, waiting

FLAGS = ("--headless", "--no-sandbox", "--disable-gpu", "--hide-scrollbars", "--disable-background-networking")
NO_NETWORK = "--host-resolver-rules=MAP * ~NOTFOUND"
KEY_CODES = {"Tab": 9, "Enter": 13}


def screenshot(box, page, width, height):
    file = box.tmp / "screenshot.png"
    flags = (f"--screenshot={file}", f"--window-size={width},{height}", "--blink-settings=preferredColorScheme=1")
    done = box.run(machine.program("chromium"), *FLAGS, NO_NETWORK, *flags, page.as_uri())
    assert done.returncode == 0, done.stderr
    with Image.open(file) as image:
        return image.convert("RGB")


@contextmanager
def started(box):
    """A Chromium to open tabs in. The DevTools protocol runs over descriptors 3 and 4, so no port is opened."""
    command = [machine.program("chromium"), *FLAGS, NO_NETWORK, "--remote-debugging-pipe"]
    piped = ["sh", "-c", f'exec "$@" 3<&0 4>&1 <{os.devnull} >{os.devnull} 2>&1', "sh", *command]
    with subprocess.Popen(piped, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=box.env) as process:
        yield process  # it exits when its input closes


class Tab:
    def __init__(self, process):
        self.process, self.session = process, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")

    def _send(self, method, **parameters):
        self.process.stdin.write(json.dumps({"id": 1, "method": method, "params": parameters, **self.session}).encode())
        self.process.stdin.write(b"\0")
        self.process.stdin.flush()

    def _receive(self):
        """It reads no further than the message's end, since the next tab shares the pipe."""
        message = b""
        while not message.endswith(b"\0"):
            arrived = self.process.stdout.peek()
            assert arrived, "Chromium has exited"
            message += self.process.stdout.read(arrived.find(b"\0") + 1 or len(arrived))
        return json.loads(message[:-1])

    def call(self, method, **parameters):
        self._send(method, **parameters)
        answer = next(message for message in iter(self._receive, None) if "id" in message)
        assert "result" in answer, answer
        return answer["result"]

    def open(self, page, width):
        """Under 600 pixels it is a phone."""
        self.call(
            "Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=width < 600
        )
        self.call("Emulation.setTouchEmulationEnabled", enabled=width < 600)
        self.call("Page.navigate", url=page.as_uri())
        waiting.until(lambda: self.ask("document.readyState + location.href") == f"complete{page.as_uri()}")

    def ask(self, expression):
        """In it, `all(selector)` is a list of elements."""
        program = f"(all => {expression})(selector => [...document.querySelectorAll(selector)])"
        answer = self.call("Runtime.evaluate", expression=program, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def touch(self, selector):
        element = f"all({selector!r})[0]"
        area = self.ask(f"({element}.scrollIntoView({{block: 'center'}}), {element}.getBoundingClientRect().toJSON())")
        point = {"x": area["x"] + area["width"] / 2, "y": area["y"] + area["height"] / 2}
        self.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[point])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def picture(self):
        return Image.open(io.BytesIO(base64.b64decode(self.call("Page.captureScreenshot")["data"])))

    def press(self, key):
        typed = {"text": "\r"} if key == "Enter" else {}
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=KEY_CODES[key], **typed)
        self.call("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=KEY_CODES[key])
