"""The `dask` command, in a process that can connect to nothing but this machine's loopback."""

import sys


def refuse_other_hosts(event, arguments):
    if event == "socket.connect" and arguments[1][0] != "127.0.0.1":
        raise RuntimeError(f"A test must not connect to {arguments[1]}.")


if __name__ == "__main__":
    sys.addaudithook(refuse_other_hosts)
    from dask.__main__ import main

    main()
