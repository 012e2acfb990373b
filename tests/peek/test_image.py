"""Images: the copy shows what the original shows, passes the guard, and is private."""

import io
import os
import random
import resource
import shutil
import stat
import struct
import time
import zlib
from pathlib import Path

import pytest
from PIL import Image

from tests.support import machine, peeking
from zenify.peek import copies

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)


def saved(image, format_name, **options):
    image.save(buffer := io.BytesIO(), format_name, **options)
    return buffer.getvalue()


def halves(left=RED, right=BLUE, mode="RGB"):
    image = Image.new(mode, (80, 40), right)
    image.paste(Image.new(mode, (40, 40), left))
    return image


def copy_of(box, path, *options, **more):
    output = box.zenify("peek", path, *options, **more).stdout
    return Path(output.splitlines()[2]), output


def colours(path, *points):
    with Image.open(path) as image:
        return [pytest.approx(image.getpixel(point), abs=12) for point in points]


def test_the_copy_is_smaller_private_and_all_that_is_written(box):
    original = box.write("a.png", peeking.noise_png(2_100, 700))
    copy, output = copy_of(box, original)
    assert "PNG, 2100x700, ~2k tokens" in output
    assert box.guard(original, env={"XDG_STATE_HOME": str(box.root / "state")})
    assert box.guard(copy) is None
    assert [stat.S_IMODE(path.stat().st_mode) for path in (copy.parent, copy)] == [0o700, 0o600]
    assert [*box.home.rglob("*"), *box.workspace.rglob("*"), *box.tmp.rglob("*")] == [original, copy.parent, copy]


@pytest.mark.parametrize("place", ["user", "workspace"])
def test_the_copy_passes_a_configured_limit(box, place):
    box.write(box.config if place == "user" else ".zenify.toml", "[guard]\nimage_bytes = 5000\ntext_bytes = 'bad'\n")
    copy, _ = copy_of(box, box.write("a.png", peeking.noise_png()), cwd=box.home)
    assert 2_000 < copy.stat().st_size <= 5_000
    assert box.guard(copy) is None


def test_exif_rotation_applies_before_the_crop(box):
    exif = Image.Exif()
    exif[0x0112] = 6
    path = box.write("a.JPG", saved(halves(), "jpeg", exif=exif))
    copy, output = copy_of(box, path)
    assert "JPEG, 40x80" in output
    assert colours(copy, (20, 10), (20, 70)) == [RED, BLUE]
    copy, output = copy_of(box, path, "--crop", "10,56,999,999")
    assert "the 30x24 at 10,56" in output
    assert colours(copy, (5, 5)) == [BLUE]


@pytest.mark.parametrize(
    ("content", "left", "right"),
    [
        (saved(halves().convert("CMYK"), "jpeg"), RED, BLUE),
        (saved(halves((*RED, 255), (0, 0, 0, 0), "RGBA"), "webp", lossless=True), RED, WHITE),
        (saved(halves((*WHITE, 255), (0, 0, 0, 0), "RGBA"), "png"), WHITE, (128, 128, 128)),
        (saved(halves(), "png", transparency=BLUE), RED, WHITE),
        (saved(halves(0x4040, 0xFFFF, "I;16"), "png"), (64, 64, 64), WHITE),
        (saved(halves(), "gif", save_all=True, append_images=[halves(BLUE, RED)]), RED, BLUE),
    ],
    ids=["CMYK", "transparent", "white on transparent", "colour key", "16-bit", "animated"],
)
def test_the_copy_looks_like_the_original(box, content, left, right):
    copy, output = copy_of(box, box.write("no-suffix", content))
    assert colours(copy, (10, 20), (70, 20)) == [left, right]
    assert ("2 frames" in output) == content.startswith(b"GIF")


def bomb():
    png = saved(Image.new("1", (1, 1)), "png")
    header = b"IHDR" + struct.pack(">II", 50_000, 50_000) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


@pytest.mark.parametrize(
    ("content", "options", "env", "said"),
    [
        (bomb(), [], {}, "decompression bomb"),
        (peeking.noise_png()[:9_000], [], {}, "damaged"),
        (random.Random(1).randbytes(99), [], {}, "is not a PNG"),
        (saved(halves(), "png"), ["--crop", "80,0,5,5"], {}, "outside the 80x40 image"),
        (saved(halves(), "png"), [], {"ZENIFY_GUARD_IMAGE_BYTES": "9"}, "raise it"),
    ],
    ids=["bomb", "cut short", "no image", "crop", "limit"],
)
def test_a_bad_image_gets_one_line(box, content, options, env, said):
    done = box.zenify("peek", box.write("a.png", content), *options, env=env, code=1)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert said in done.stderr


def test_a_write_that_fails_leaves_nothing(box):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000, 1_000))

    done = box.zenify("peek", box.write("a.png", peeking.noise_png()), preexec_fn=fill_disk, code=1)
    assert "File too large" in done.stderr
    assert not list(box.tmp.glob("*/*"))


def test_real_images(box):
    paths = [path for path in (machine.corpus() / "media").iterdir() if path.suffix != ".pdf"]
    assert paths
    assert all(box.guard(copy_of(box, path)[0]) is None for path in paths)


def test_copies_share_one_private_folder_that_is_cleaned(box, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(box.tmp))
    path = box.write("a.png", peeking.noise_png())
    first, part = copy_of(box, path)[0], copy_of(box, path, "--crop", "0,0,9,9")[0]
    assert (first.parent, first.exists(), first.parent.stat().st_mode & 0o777) == (part.parent, True, 0o700)
    os.utime(part, (0, time.time() - 25 * 3600))
    assert copy_of(box, path)[0] == first
    assert list(first.parent.iterdir()) == [first]
    for number in range(copies.KEPT + 5):
        latest = copies.save(b"%d" % number, "png")
    assert (len(os.listdir(first.parent)), os.path.exists(latest)) == (copies.KEPT, True)


def test_a_folder_of_that_name_that_is_not_ours_alone_is_left_alone(box):
    path = box.write("a.png", peeking.noise_png())
    usual, kept = copy_of(box, path)[0].parent, box.write("elsewhere/copy-old.png", "")
    os.utime(kept, (0, 0))
    shutil.rmtree(usual)
    usual.symlink_to(kept.parent)
    assert copy_of(box, path)[0].parent != usual
    assert list(kept.parent.iterdir()) == [kept]
