"""Answers requests on standard input, one line of JSON each, until that closes.

A request has a "task". All but "time" also have the "folder" to work in, a "file", a "function" in it, and "includes",
the further folders to import from. The module that does a task describes the rest. An answer with an "error" is
described in failures.py.
"""

import faulthandler
import gc
import importlib
import json
import os
import select
import sys
import threading

TASKS = {
    "compile": ("triton_compile", "compile_variant"),
    "propose": ("proposing", "propose"),
    "load": ("calls", "load_reference"),
    "call": ("calls", "call_reference"),
    "time": ("calls", "time_again"),
    "fill": ("calls", "fill_inputs"),
}


def end_with_parent(channel: int) -> None:
    closed = select.poll()
    closed.register(channel, select.POLLRDHUP)
    closed.poll()
    os._exit(0)


def serve() -> None:
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(os.path.realpath(__file__))]
    sys.path.append(os.path.dirname(os.path.dirname(__file__)))
    failures = importlib.import_module("tutti_helper.failures")

    # Users' code prints, and may start programs, so the channel moves away from the standard streams.
    channel = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    gc.set_threshold(100_000)  # Imports make many objects that all stay, and collecting as usual slows them.
    faulthandler.enable(all_threads=False)
    threading.Thread(target=end_with_parent, args=[channel], daemon=True).start()
    with open(channel, "rb", closefd=False) as requests, open(channel, "wb", closefd=False) as answers:
        for line in requests:
            request = json.loads(line)
            try:
                os.chdir(request.get("folder", "."))
                module, function = TASKS[request["task"]]
                answer = getattr(importlib.import_module("tutti_helper." + module), function)(request)
            except BaseException as error:  # noqa: BLE001 - A script may also call sys.exit().
                answer = {"error": failures.describe(error, request.get("file", ""))}
            answers.write(json.dumps(answer).encode() + b"\n")
            answers.flush()


if __name__ == "__main__":
    serve()
    os._exit(0)
