"""Token estimates, for where no measured count exists."""

NEW_TOKENIZER_SINCE = (4, 7)
CHARS_PER_TOKEN = 2.2  # measured on real tool results; the customary four is 30-45% low
OLD_CHARS_PER_TOKEN = 2.8
# The tokens of one character, up to each last character: accented Latin, which splits its word; Greek, Cyrillic, Hebrew
# and Arabic; Indic scripts and Thai; Vietnamese letters; Chinese, Japanese and Korean; emoji.
SCRIPT_TOKENS = (("\u036f", 1.5), ("\u07ff", 0.55), ("\u1dff", 1), ("\u1eff", 1.5), ("\uffff", 1), ("\U0010ffff", 2))
IMAGE_SIDE_PIXELS = 2000  # the host scales larger images down to this
IMAGE_PATCH_PIXELS = 28
MAX_IMAGE_TOKENS = 4784
OLD_MAX_IMAGE_TOKENS = 1568
PDF_PAGE_TOKENS = 1260  # an A4 page at the 100 dpi the host renders


def version_of(model: str) -> tuple[int, ...]:
    """The short numbers in a model's name, after any provider's prefix and before any suffix."""
    name = model.lower().rpartition("claude")[2].partition("[")[0].partition("@")[0].partition(":")[0]
    return tuple([int(part) for part in name.replace(".", "-").split("-") if part.isdecimal() and len(part) < 3])


def is_old(model: str) -> bool:
    return () < version_of(model) < NEW_TOKENIZER_SINCE


def chars_per_token(model: str = "") -> float:
    return OLD_CHARS_PER_TOKEN if is_old(model) else CHARS_PER_TOKEN


def of_text(characters: int, model: str = "") -> int:
    return round(characters / chars_per_token(model))


def plain_chars(words: str, model: str = "") -> int:
    """How many ASCII characters take as many tokens as `words`, whatever its script."""
    if words.isascii():
        return len(words)
    others = [character for character in words if character > "\x7f"]
    costs = [next(cost for last, cost in SCRIPT_TOKENS if character <= last) for character in others]
    return len(words) - len(others) + round(sum(costs) * chars_per_token(model))


def of_words(words: str, model: str = "") -> int:
    return of_text(plain_chars(words, model), model)


def of_image(dimensions: tuple[int, int] | None, model: str = "") -> int:
    """An image whose dimensions are unknown costs the most an image can."""
    most = OLD_MAX_IMAGE_TOKENS if is_old(model) else MAX_IMAGE_TOKENS
    if dimensions is None:
        return most
    scale = IMAGE_SIDE_PIXELS / max(*dimensions, IMAGE_SIDE_PIXELS)
    across, down = (-(-round(side * scale) // IMAGE_PATCH_PIXELS) for side in dimensions)
    return min(across * down, most)
