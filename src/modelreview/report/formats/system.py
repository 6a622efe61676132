"""What the PDF needs from the machine, Pango and fonts, and how to install them."""

import contextlib
import ctypes
import importlib
import io
import platform
import sys
import unicodedata

from modelreview.core.errors import ReviewError
from modelreview.core.wording import listing

_PANGO = {
    "debian": "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora": "sudo dnf install pango",
    "rhel": "sudo dnf install pango",
    "suse": "sudo zypper install pango",
    "arch": "sudo pacman -S pango",
    "alpine": "apk add pango",
    # Homebrew's folder is not among those that macOS searches, unless Python itself came from Homebrew.
    "darwin": "brew install pango\nIf it is installed, let Python find it: "
    'export DYLD_FALLBACK_LIBRARY_PATH="$(brew --prefix)/lib"',
    "win32": "pacman -S mingw-w64-ucrt-x86_64-pango (in an MSYS2 shell)",
}
_EAST_ASIAN = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "BOPOMOFO", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH")


def check_pango() -> None:
    # Loading the library takes a moment, and importing WeasyPrint half a second, so that comes second.
    with contextlib.suppress(OSError):
        ctypes.CDLL("libpangoft2-1.0.dylib" if sys.platform == "darwin" else "libpangoft2-1.0.so.0")
        return
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            importlib.import_module("weasyprint")
    except OSError as error:
        raise no_pango() from error


def no_pango() -> ReviewError:
    systems: list[str] = [sys.platform]
    with contextlib.suppress(OSError):
        release = platform.freedesktop_os_release()
        systems += [release["ID"], *release.get("ID_LIKE", "").split()]
    line = next((_PANGO[name] for name in systems if name in _PANGO), "install pango with your package manager")
    return ReviewError(
        f"The PDF needs the Pango library, which could not be loaded. To install it: {line}\n"
        "Or do without the PDF: add --format html"
    )


def missing_glyphs_message(characters: str) -> str:
    shown = listing(f"{character} (U+{ord(character):04X})" for character in characters)
    fonts = listing(sorted(set(map(_font_for, characters))))
    return (
        f"No installed font has a glyph for {shown}, so the PDF shows □ there. "
        f"Install the font {fonts}, then run `modelreview render` on this run."
    )


def _font_for(character: str) -> str:
    name = unicodedata.name(character, "")
    if name.startswith(_EAST_ASIAN):
        return "Noto Sans CJK (on Debian and Ubuntu: fonts-noto-cjk)"
    if 0x1F000 <= ord(character) <= 0x1FAFF or 0x2600 <= ord(character) <= 0x27BF:
        return "Noto Color Emoji (on Debian and Ubuntu: fonts-noto-color-emoji)"
    script = name.split()[0].title() if name and unicodedata.category(character)[0] in "LM" else "Symbols"
    return f"Noto Sans {script} (on Debian and Ubuntu: fonts-noto-core)"
