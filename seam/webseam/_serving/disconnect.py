"""Ending the work for a client that has hung up, which no ASGI server does itself."""

import asyncio

from starlette.types import ASGIApp, Message, Receive, Scope, Send


async def run_while_client_waits(
    app: ASGIApp, scope: Scope, receive: Receive, send: Send
) -> None:
    """Let an application answer a request, but cancel it if the client leaves first."""
    messages: asyncio.Queue[Message] = asyncio.Queue(maxsize=1)
    has_answered = asyncio.Event()

    async def send_answer(message: Message) -> None:
        has_answered.set()
        await send(message)

    async def answer() -> None:
        await app(scope, messages.get, send_answer)

    async def listen() -> None:
        while True:
            message = await receive()
            # A disconnect also follows each response. The application may then still be
            # tidying up, and is left to finish.
            if message["type"] == "http.disconnect" and not has_answered.is_set():
                answering.cancel()
                return
            await messages.put(message)

    answering = asyncio.create_task(answer())
    listening = asyncio.create_task(listen())
    try:
        await asyncio.wait([answering])
    finally:
        listening.cancel()
        answering.cancel()
    if not answering.cancelled():
        answering.result()  # This raises whatever the application raised.
