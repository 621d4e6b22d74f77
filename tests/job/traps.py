"""Parsers of a user's own. `Traps` does to its worker what a page's text tells it to."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

from pagebeam import Metadata, Page


class Traps:
    def parse_metadata(self, body, url=None):
        if "CRASH" in body:
            os.kill(os.getpid(), signal.SIGSEGV)
        if "HANG" in body:
            re.fullmatch("(a+)+b", "a" * 64)  # native code that keeps the GIL
        if "HOG" in body:
            held = b"x" * (700 << 20)
            time.sleep(len(held))
        if "LOAD" in body and not vars(self):
            self.model = time.sleep(1.5)
        if spawn := re.search("SPAWN (.+?) ", body):
            helper = subprocess.Popen(["sleep", "90"])
            Path(spawn[1]).write_text(str(helper.pid))
            helper.wait()
        if "RAISE" in body:
            raise KeyError("no such thing")
        if gate := re.search("WAIT (.+?) ", body):
            Path(f"{gate[1]}.{os.getpid()}").touch()
            while not os.path.exists(gate[1]):
                time.sleep(0.01)
        if "PRINT" in body:
            print("a stray line")
        title = re.search("<title>(.*?)</title>", body)[1]
        return Metadata(title=title, published="soon" if "MISFIT" in body else None)


class Shouting:
    def parse(self, body, url=None):
        return Page(title="loud", content=body.upper())
