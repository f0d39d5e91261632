"""What is pushed to a page, with no server."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from types import SimpleNamespace

from benchmarks.feeds import header_of
from gnnviz.serving.feeds import Connection, Feed
from gnnviz.serving.jobs import Job, Size


class Counting(Feed):
    def __init__(self, cookie="ann", place=0):
        super().__init__(SimpleNamespace(place=lambda job: place), cookie)
        self.seconds, self.looks = 0.001, 0

    def look(self):
        self.looks += 1
        return {}, b"%d" % self.looks


class Tab:
    def __init__(self, cookie="ann"):
        self.heard = asyncio.Queue()
        self.connection = Connection(cookie, self.heard.put)

    async def ask(self, feed, seen):
        await self.connection.ask(f"{feed.ticket} {seen}")
        return header_of(await asyncio.wait_for(self.heard.get(), 20))


def in_a_loop(test):
    @wraps(test)
    def run():  # on a thread, since Playwright may have a loop running on this one
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, test()).result()

    return run


@in_a_loop
async def test_a_frame_is_drawn_only_when_the_last_has_been_taken():
    feed, tab = Counting(), Tab()
    assert (await tab.ask(feed, 0))[1] == b"1"
    await asyncio.sleep(0.25)
    assert (feed.looks, tab.heard.qsize()) == (1, 0)
    assert (await tab.ask(feed, 1))[1] == b"2"


@in_a_loop
async def test_a_client_that_never_reads_gets_nothing_queued():
    feed, sent = Counting(), []

    async def stuck(message):
        sent.append(message)
        await asyncio.Event().wait()

    async def ask_on():
        for seen in range(1000):
            await connection.ask(f"{feed.ticket} {seen}")
            await asyncio.sleep(0.001)

    connection, asking = Connection("ann", stuck), asyncio.create_task(ask_on())
    while not sent:
        await asyncio.sleep(0.01)
    await asyncio.sleep(0.25)
    assert (len(sent), feed.looks, asking.done()) == (1, 1, False)


@in_a_loop
async def test_what_was_lost_with_a_connection_is_sent_on_the_next():
    feed, first, second = Counting(), Tab(), Tab()
    lost = await first.ask(feed, 0)
    await first.connection.ask(f"{feed.ticket} 1")
    first.connection.close()
    assert await second.ask(feed, 0) == lost
    assert (await second.ask(feed, 1))[0]["count"] == 2


@in_a_loop
async def test_only_its_own_visitor_reads_a_feed_and_only_while_it_is_open():
    feed, closed, ann = Counting(), Counting(), Tab()
    closed.close()
    for cookie in ("ben", None):
        await Connection(cookie, ann.heard.put).ask(f"{feed.ticket} 0")
    for request in ("", f"{feed.number} 0", f"{feed.ticket} ²", f"{closed.ticket} 0"):
        await ann.connection.ask(request)
    await asyncio.sleep(0.1)
    assert (feed.looks, closed.looks, ann.heard.qsize()) == (0, 0, 0)
    assert (await ann.ask(feed, 0))[1] == b"1"


@in_a_loop
async def test_a_page_is_told_its_place_in_the_queue_and_then_to_run_again():
    feed, tab, job = Counting(place=3), Tab(), Job(None, (), Size.LONG)
    feed.seconds, feed.page_jobs = None, [job]
    feed._began -= 2
    assert (await tab.ask(feed, 0))[0]["place"] == 3
    asyncio.get_running_loop().call_later(0.02, job.set_result, None)
    assert (await tab.ask(feed, 1))[0]["again"]
    assert feed.looks == 0
