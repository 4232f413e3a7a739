import os

import pytest
from support import ggufs, standins
from support.hubs import flip_a_byte, throttle
from support.stores import SMALL

from gguf_planner.core.units import MIB, format_size
from gguf_planner.ui.downloads.strip import DownloadsStrip, speed, time_left
from gguf_planner.ui.source.repository import RepositoryPanel

CONTENT = ggufs.header([ggufs.key("general.architecture", ggufs.STRING, ggufs.text("llama"))]) + bytes(8 * MIB)


@pytest.fixture
def ready(hubs, launch):
    hubs.put("owner/repo/Tiny-Q4_K_M.gguf", CONTENT)
    driver = launch("owner/repo")
    return driver, driver.window.findChild(DownloadsStrip)


def start(driver, strip):
    assert not strip.isVisible()
    driver.press("Ctrl+D")
    driver.until(lambda: strip.rows and strip.isVisible())
    return next(iter(strip.rows.values()))


def test_a_download_is_paused_resumed_opened_and_dismissed(hubs, ready):
    driver, strip = ready
    hubs.fail("/cdn/", throttle(0.1))
    row = start(driver, strip)
    driver.until(lambda: "/s" in row.status.text() and "left" in row.status.text())
    row.pause.click()
    driver.until(lambda: row.resume.isVisible())
    assert row.status.text().startswith("Paused")
    assert 0 < row.bar.value() < row.bar.maximum()
    hubs.faults.clear()
    row.resume.click()
    driver.until(lambda: row.job.state == "done" and driver.state.downloaded)
    [path] = row.job.paths
    driver.click("Plan", strip)
    assert driver.settle().state.subject.source == str(path)
    row.cancel.click()
    driver.until(lambda: not strip.isVisible())
    assert path.read_bytes() == CONTENT


def test_cancelling_leaves_nothing(hubs, ready, home):
    driver, strip = ready
    hubs.fail("/cdn/", throttle(0.1))
    row = start(driver, strip)
    driver.until(lambda: row.job.done)
    row.cancel.click()
    # os.walk, unlike rglob, passes over a folder that is deleted under it
    driver.until(lambda: not strip.isVisible() and not any(".incomplete" in str(each) for each in os.walk(home)))
    assert not list(home.rglob("*.gguf"))


def test_a_failure_shows_its_remedy_and_is_retried(hubs, ready):
    driver, strip = ready
    hubs.fail("/cdn/", flip_a_byte)
    row = start(driver, strip)
    driver.until(lambda: row.job.error)
    assert row.job.error.next_step in driver.text(strip)
    hubs.faults.clear()
    driver.click("Retry", strip)
    driver.until(lambda: row.job.state == "done")
    assert not row.problem.isVisible()


def test_times_and_speeds_read_well(qapp):
    seconds = (0.2, 57, 3590, 5400, 400_000)
    assert [*map(time_left, seconds)] == ["1 s left", "1 min left", "1 h 0 min left", "1 h 30 min left", "5 days left"]
    assert [*map(speed, (2048, 1.5 * MIB, 43 * MIB))] == ["2 KiB/s", "1.5 MiB/s", "43 MiB/s"]


def test_downloads_size_counts_the_plans_draft(hubs, launch):
    files = [standins.write(SMALL, hubs.root / f"owner/{name}/{name}-F16.gguf") for name in ("large", "small")]
    driver = launch("owner/large", "-hfd owner/small")
    button = driver.window.findChild(RepositoryPanel).download
    driver.until(lambda: button.text().strip() == f"Download {format_size(sum(f.stat().st_size for f in files))}")
