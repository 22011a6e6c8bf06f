"""Runs a program on a PTY of its own, and logs every byte that is typed into it.

The program never has to wait for its output to be read.

Usage: tap.py LOG PROGRAM [ARGUMENT...]
"""

import os
import pty
import queue
import sys
import threading


def buffer_output() -> None:
    """Put a queue with no bound between this process and its terminal."""
    terminal, (source, sink) = open(os.dup(1), "wb"), os.pipe()  # noqa: SIM115
    os.dup2(sink, 1)
    chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def fill() -> None:
        while True:
            chunks.put(os.read(source, 65536))

    def drain() -> None:
        while True:
            terminal.write(chunks.get())
            terminal.flush()

    for work in (fill, drain):
        threading.Thread(target=work, daemon=True).start()


def main() -> int:
    """Relay until the program ends."""
    log, *command = sys.argv[1:]
    if not os.isatty(0):
        os.execvp(command[0], command)
    columns, rows = os.get_terminal_size(0)
    sized = ["sh", "-c", f'stty rows {rows} cols {columns} && exec "$@"', "sh", *command]
    buffer_output()
    with open(log, "ab", buffering=0) as typed:

        def read(fd: int) -> bytes:
            data = os.read(fd, 65536)
            typed.write(data)
            return data

        return os.waitstatus_to_exitcode(pty.spawn(sized, stdin_read=read))


if __name__ == "__main__":
    sys.exit(main())
