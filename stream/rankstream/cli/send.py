import time

from rankstream.cli.compiling import announce_compiling
from rankstream.cli.flags import NO_CONNECTION_FLAGS, NO_READING_FLAGS, Connection, Reading, Url
from rankstream.cli.terminal import counted, say


def send(
    files: list[str],
    /,
    *,
    url: Url = None,
    reading: Reading = NO_READING_FLAGS,
    connection: Connection = NO_CONNECTION_FLAGS,
) -> None:
    """Send the events in files to a running system. Nothing is sent unless every file is sound.

    Args:
        files: CSV, TSV, JSON, JSON Lines, Parquet, PGN or xlsx, gzipped or not. - is standard input.
    """
    announce_compiling()
    import asyncio

    from rankstream.cli.intake import Intake
    from rankstream.embedded import Rater
    from rankstream.kafka.sending import sender

    settings, now = connection.settings(), time.time_ns() // 1000
    # A trial run through an engine of our own finds what a worker would refuse, such as one id on two events.
    intake = Intake(Rater(settings), reading, keep=True, settings=settings)
    intake.take(files, now, occasion=now)
    say(intake.summary())

    async def deliver() -> None:
        if url:
            from rankstream.api.client import Client

            for events in intake.kept:
                await Client(url, settings.http).send(events)
        else:
            async with sender(settings.kafka) as write:
                for events in intake.kept:
                    await write(events, now)

    asyncio.run(deliver())
    say(f"{counted(sum(map(len, intake.kept)), 'event')} sent to {url or settings.kafka.brokers}")
