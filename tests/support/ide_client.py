#!/usr/bin/env python3
"""ide_client.py SOCKET TARGET FIFO: a guest of the IDE bridge.

Each line written to FIFO is one message, sent in fragments if it holds tabs. It prints each message
that it gets, and "closed" at the end.
"""
import asyncio
import sys

import websockets
from websockets.legacy.client import unix_connect


async def send_lines(bridge, fifo):
    lines = asyncio.StreamReader(limit=2**26)
    await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(lines), fifo)
    async for line in lines:
        fragments = line.decode().rstrip("\n").split("\t")
        await bridge.send(fragments if len(fragments) > 1 else fragments[0])


async def main(socket, target, fifo):
    async with unix_connect(socket, f"ws://127.0.0.1:3131{target}", subprotocols=["mcp"],
                            max_size=None, ping_interval=0.5, ping_timeout=None) as bridge:
        sending = asyncio.create_task(send_lines(bridge, open(fifo, "r+b", buffering=0)))
        try:
            async for message in bridge:
                print(message, flush=True)
        except websockets.ConnectionClosed:
            pass
        sending.cancel()
    print('"closed"')


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
