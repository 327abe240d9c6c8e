"""A language server that misbehaves after the handshake. Arguments: the behaviour, and a FIFO that it keeps open."""

import json
import os
import signal
import subprocess
import sys


def read_message():
    header = sys.stdin.buffer.readline()
    if not header:
        sys.exit()
    sys.stdin.buffer.readline()
    return json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))


def write_bytes(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def write_message(**message):
    body = json.dumps(message, ensure_ascii=False).encode()
    write_bytes(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))


def echo_requests(request):
    while True:
        write_message(id=request["id"], result=request["params"])
        request = read_message()


def reverse_responses(first_request):
    second_request = read_message()
    write_message(method="window/logMessage", params={})
    write_message(id=first_request["id"], method="workspace/configuration", params={"items": [{}, {}]})
    configuration = read_message()["result"]
    write_message(id=second_request["id"], error={"code": -32601, "message": "unknown method"})
    write_message(id=first_request["id"], result=configuration)


BEHAVIORS = {
    "echo": echo_requests,
    "reverse": reverse_responses,
    "exit": lambda _: sys.exit(1),
    "hang": lambda _: None,
    "invalid-header": lambda _: write_bytes(b"Traceback\r\n\r\n"),
    "no-header": lambda _: write_bytes(b"x" * 5000),
    "invalid-json": lambda _: write_bytes(b"Content-Length: 2\r\n\r\n{\xff"),
    "invalid-message": lambda _: write_bytes(b"Content-Length: 2\r\n\r\n[]"),
    "invalid-result": lambda request: write_message(id=request["id"], result=[{"uri": 1}]),
    "SIGINT": lambda _: os.kill(os.getppid(), signal.SIGINT),
    "SIGTERM": lambda _: os.kill(os.getppid(), signal.SIGTERM),
}

if __name__ == "__main__":
    fifo_fd = os.open(sys.argv[2], os.O_WRONLY)
    subprocess.Popen(["/bin/sleep", "60"], stdin=subprocess.DEVNULL, stdout=fifo_fd)
    write_message(id=read_message()["id"], result={"capabilities": {"positionEncoding": "utf-8"}})
    while "id" not in (first_request := read_message()):
        pass
    BEHAVIORS[sys.argv[1]](first_request)
    signal.pause()
